"""The agents. Each module here defines `RECIPE`, and has its parameters under its name in `settings.Model`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from igarape.kinds.reinforcement.predictor import Agent
from igarape.kinds.reinforcement.world import World


@dataclass(frozen=True)
class Lesson:
    """What an agent is trained with, besides its own parameters."""

    world: World
    discount: float
    seed: int
    progress: Callable[[str], None] = lambda message: None


@dataclass(frozen=True)
class Trained:
    agent: Agent
    episodes: dict[str, list[float]] = field(default_factory=dict)
    """For an agent that learns by playing: each training episode's `steps`, `return` and `exploration`."""
    changes: list[float] = field(default_factory=list)
    """For one that plans: the largest change of a value in each sweep."""
    settled: bool = True


@dataclass(frozen=True)
class Recipe:
    train: Callable[[Any, Lesson], Trained]
    obstacle: Callable[[World], str | None] = lambda world: None
    """Why the agent cannot learn in this world, if it cannot."""
    automatic: Callable[[World], bool] = lambda world: True
    """Whether `auto` tries the agent, where it can learn."""


def recipe(name: str) -> Recipe:
    return import_module(f"{__name__}.{name}").RECIPE
