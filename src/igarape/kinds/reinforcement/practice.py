"""Playing while learning: the ε-greedy loop that Q-learning and the Q-network share."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from igarape.core.text import text
from igarape.kinds.reinforcement.parameters import MOST_TRAINING_STEPS, Learner
from igarape.kinds.reinforcement.predictor import Agent
from igarape.kinds.reinforcement.world import State, World, seeds_for

Step = tuple[State, int, float, State, bool]
"""A state, the action taken, the reward, the next state, and whether that is an end with no future."""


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


class Practice:
    """`progress` runs from 0 to 1 over the training, and `episodes` records those that were finished."""

    def __init__(self, settings: Learner, lesson: Lesson, usual_steps: int) -> None:
        self.settings, self.lesson = settings, lesson
        self.most_steps = settings.steps or (MOST_TRAINING_STEPS if settings.episodes else usual_steps)
        self.progress = 0.0
        self.episodes: dict[str, list[float]] = {"steps": [], "return": [], "exploration": []}

    def steps(self, best_action: Callable[[State], int]) -> Iterator[Step]:
        world, settings = self.lesson.world, self.settings
        own_seed, world_seed = seeds_for("training", self.lesson.seed, 2)
        chance = random.Random(own_seed)
        state, length, total = world.reset(world_seed), 0, 0.0
        for count in range(1, self.most_steps + 1):
            epsilon = settings.exploration.at(self.progress)
            action = chance.randrange(len(world.actions)) if chance.random() < epsilon else best_action(state)
            following, reward, terminated, truncated = world.step(action)
            # Running out of steps is no end: the state does not show the clock, so its future still counts.
            yield state, action, reward, following, terminated
            state, length, total = following, length + 1, total + reward
            if terminated or truncated or length == world.max_steps:
                for record, value in zip(self.episodes.values(), (length, total, epsilon), strict=True):
                    record.append(value)
                state, length, total = world.reset(None), 0, 0.0
            played = len(self.episodes["steps"]) / settings.episodes if settings.episodes else 0
            self.progress = max(count / self.most_steps, played)
            if self.progress >= 1:
                return
            if count % 10_000 == 0:
                self.lesson.progress(str(text("Playing: {done:.0%}", done=self.progress)))
