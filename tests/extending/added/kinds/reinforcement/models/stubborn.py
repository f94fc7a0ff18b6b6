from igarape.kinds.reinforcement.models import AgentModel


class Stubborn(AgentModel):
    """Always the last action."""

    name = "added"

    def train(self, lesson):
        import numpy as np

        from igarape.kinds.reinforcement.practice import Trained
        from igarape.kinds.reinforcement.predictor import Agent, QTable

        space, actions = lesson.world.space, lesson.world.actions
        return Trained(Agent(space, actions, QTable(np.tile(np.arange(len(actions)), (space.count, 1)))))
