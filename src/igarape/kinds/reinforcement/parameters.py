"""The parameters of the agents that learn by playing."""

from typing import Annotated

from pydantic import Field

from igarape.core.settings import Settings

MOST_TRAINING_STEPS = 20_000_000
WIDEST_LAYER = 1024


class Exploration(Settings):
    """The chance, ε, of a random action. It falls steadily from `start` to `end`, and then stays there."""

    start: float = Field(default=1, ge=0, le=1)
    """At the first step."""
    end: float = Field(default=0.01, ge=0, le=1)
    """At the last."""
    over: float = Field(default=0.7, gt=0, le=1)
    """The share of the training that the fall takes."""

    def at(self, progress: float) -> float:
        return self.start + (self.end - self.start) * min(progress / self.over, 1)


class Learner(Settings):
    """An agent that learns by playing. It stops at `steps` or `episodes`, whichever comes first."""

    steps: int | None = Field(default=None, ge=1, le=MOST_TRAINING_STEPS)
    """How many steps to train for. Left out, with `episodes`: sized to the environment."""
    episodes: int | None = Field(default=None, ge=1, le=MOST_TRAINING_STEPS)
    """How many episodes to train for."""
    exploration: Exploration = Exploration()
    """How often a random action is tried."""


class QLearningParameters(Learner):
    """A table of values, one for each state and action."""

    learning_rate: float | None = Field(default=None, gt=0, le=1)
    """How far a value moves towards each new estimate. Left out: all the way until chance shows, then ever less."""


class DqnParameters(Learner):
    """A deep Q-network: a neural network of values, trained on replayed steps against a delayed copy of itself."""

    layers: list[Annotated[int, Field(ge=1, le=WIDEST_LAYER)]] = Field(default=[64, 64], min_length=1, max_length=8)
    """The sizes of the hidden ReLU layers."""
    learning_rate: float = Field(default=0.002, gt=0, le=1)
    """Adam's step size."""
    batch: int = Field(default=128, ge=1, le=10_000)
    """How many remembered steps are replayed in one update."""
    memory: int = Field(default=50_000, ge=1, le=1_000_000)
    """How many of the latest steps are remembered."""
    train_every: int = Field(default=2, ge=1)
    """The number of steps between updates."""
    target_every: int | None = Field(default=None, ge=1)
    """The number of steps between refreshes of the target network. Left out: a hundredth of the training."""
