"""Any action, with equal chance: the baseline."""

from igarape.kinds.reinforcement.agents import Recipe, Trained
from igarape.kinds.reinforcement.predictor import Agent

RECIPE = Recipe(
    train=lambda parameters, lesson: Trained(Agent(lesson.world.space, lesson.world.actions)),
    automatic=lambda world: False,
)
