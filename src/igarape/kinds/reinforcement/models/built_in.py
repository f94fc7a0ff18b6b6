"""Q-learning, value iteration, a deep Q-network and random play."""

from typing import Any

from igarape.kinds.reinforcement import parameters
from igarape.kinds.reinforcement.models import AgentModel


class QLearning(AgentModel, parameters.QLearningParameters):
    """Tabular Q-learning, for a finite set of states."""

    name = "q_learning"

    def obstacle(self, world: Any) -> str | None:
        return None if world.space.count else "its table cannot hold measured states"

    def train(self, lesson: Any) -> Any:
        from igarape.kinds.reinforcement.agents.q_learning import train

        return train(self, lesson)


class ValueIteration(AgentModel):
    """The best policy, worked out from the rules where the environment discloses them."""

    name = "value_iteration"

    def obstacle(self, world: Any) -> str | None:
        return None if world.rules else "this environment does not disclose its rules"

    def train(self, lesson: Any) -> Any:
        from igarape.kinds.reinforcement.agents.value_iteration import train

        return train(lesson)


class Dqn(AgentModel, parameters.DqnParameters):
    """A deep Q-network, for any states."""

    name = "dqn"

    def suits(self, world: Any) -> bool:
        return not world.space.count

    def train(self, lesson: Any) -> Any:
        from igarape.kinds.reinforcement.agents.dqn import train

        return train(self, lesson)


class RandomAgent(AgentModel):
    """Any action, with equal chance."""

    name = "random"

    def suits(self, world: Any) -> bool:
        return False

    def train(self, lesson: Any) -> Any:
        from igarape.kinds.reinforcement.practice import Agent, Trained

        return Trained(Agent(lesson.world.space, lesson.world.actions))
