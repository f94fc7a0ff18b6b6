"""Learning to act in a simulation: a maze, the prisoner's dilemma or one of Gymnasium's environments."""

from igarape.core.kind import Kind
from igarape.core.text import text
from igarape.kinds.reinforcement.settings import ReinforcementStudy

KIND = Kind(
    name="reinforcement",
    title=text("Reinforcement learning"),
    study=ReinforcementStudy,
    judged_by=text(
        "Agents are compared by their returns on the same fresh episodes. One that does not fit the present "
        "environment is not compared."
    ),
    limits=(
        text("The agent knows only this simulation. Other rules, rewards or opponents need a new training."),
        text("It seeks the reward as written, which may differ from what was meant."),
        text("Its values are estimates, and are least sure in the states that it seldom met."),
    ),
    stages=("train", "evaluate", "log"),
    row_wise=False,
)
