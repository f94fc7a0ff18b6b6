"""Q-learning, value iteration, a deep Q-network and random play."""

from typing import Any

from igarape.core.text import Text, text
from igarape.kinds.reinforcement import parameters
from igarape.kinds.reinforcement.models import AgentModel


class QLearning(AgentModel, parameters.QLearningParameters):
    """Tabular Q-learning, for a finite set of states."""

    name = "q_learning"
    called = text("Q-learning")
    works = text(
        "The agent learnt by trial and error a table of how much each action is worth in each situation, and "
        "takes the best."
    )

    def obstacle(self, world: Any) -> Text | None:
        return None if world.space.count else text("its table cannot hold measured states")

    def train(self, lesson: Any) -> Any:
        from igarape.kinds.reinforcement.agents.q_learning import train

        return train(self, lesson)


class ValueIteration(AgentModel):
    """The best policy, worked out from the rules where the environment discloses them."""

    name = "value_iteration"
    called = text("value iteration")
    works = text(
        "The agent was given the rules, worked out from them how much each action is worth in each situation,"
        " and takes the best."
    )

    def obstacle(self, world: Any) -> Text | None:
        return None if world.rules else text("this environment does not disclose its rules")

    def train(self, lesson: Any) -> Any:
        from igarape.kinds.reinforcement.agents.value_iteration import train

        return train(lesson)


class Dqn(AgentModel, parameters.DqnParameters):
    """A deep Q-network, for any states."""

    name = "dqn"
    called = text("deep Q-network")
    works = text(
        "The agent is a small neural network that learnt by trial and error how much each action is worth, "
        "and takes the best."
    )

    def suits(self, world: Any) -> bool:
        return not world.space.count

    def train(self, lesson: Any) -> Any:
        from igarape.kinds.reinforcement.agents.dqn import train

        return train(self, lesson)


class RandomAgent(AgentModel):
    """Any action, with equal chance."""

    name = "random"
    called = text("random play")
    works = text("The agent learns nothing, and picks each action at random.")

    def suits(self, world: Any) -> bool:
        return False

    def train(self, lesson: Any) -> Any:
        from igarape.kinds.reinforcement.practice import Agent, Trained

        return Trained(Agent(lesson.world.space, lesson.world.actions))
