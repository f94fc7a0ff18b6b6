"""A Gymnasium environment that follows a table of its rules."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium

Observation = tuple[int, ...]
Outcome = tuple[float, Observation, float, bool]
"""Its chance, the next observation, the reward and whether the episode ends."""


class RuledEnv(gymnasium.Env[Any, Any]):
    """What is played and what value iteration plans from are one table, so the two cannot disagree."""

    def __init__(self, rules: Mapping[Any, dict[int, list[Outcome]]], start: Observation, sizes: Sequence[int]) -> None:
        self.P, self.start, self.state = rules, start, start
        self.observation_space = gymnasium.spaces.Tuple([gymnasium.spaces.Discrete(size) for size in sizes])
        self.action_space = gymnasium.spaces.Discrete(len(rules[start]))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self.state = self.start
        return self.state, {}

    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        draw = self.np_random.random()
        for outcome in self.P[self.state][action]:
            if (draw := draw - outcome[0]) < 0:
                break
        _, self.state, reward, terminated = outcome
        return self.state, reward, terminated, False, {}
