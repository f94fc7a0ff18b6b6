"""The agents. Each is an `AgentModel` with a `name`. `world` is a `world.World`."""

from typing import Any

from igarape.core.text import Label
from igarape.ml.registry import Model


class AgentModel(Model):
    def train(self, lesson: Any) -> Any:
        """Take a `practice.Lesson`, and return a `practice.Trained`."""
        raise NotImplementedError

    def obstacle(self, world: Any) -> Label | None:
        """Return why it cannot learn in this world, if it cannot."""
        return None

    def suits(self, world: Any) -> bool:
        return self.obstacle(world) is None
