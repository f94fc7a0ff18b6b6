"""An environment ready to be played, and what playing it leaves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

import gymnasium
import numpy as np
import pandas as pd

from igarape.core.chart import Chart
from igarape.core.findings import Finding
from igarape.core.text import Text
from igarape.kinds.reinforcement.predictor import Agent
from igarape.kinds.reinforcement.states import States
from igarape.ml.outcomes import Outcomes

Purpose = Literal["training", "checkpoints", "choosing", "testing"]
State = tuple[float, ...]


@dataclass(frozen=True)
class Episode:
    """`states` has one more entry than the others: where the episode ended."""

    states: list[State]
    actions: list[int]
    rewards: list[float]
    terminated: bool
    """Whether it reached an end of its own, rather than the limit on steps."""


@dataclass(frozen=True)
class WorldReport:
    """What an environment adds to the report."""

    answer: list[Text] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)


class World:
    """Wraps a Gymnasium environment. Where that discloses its rules, it does so in `P`, as the toy-text ones do."""

    def __init__(self, env: gymnasium.Env[Any, Any], space: States, actions: list[str], max_steps: int) -> None:
        self.env, self.space, self.actions, self.max_steps = env, space, actions, max_steps

    @property
    def rules(self) -> dict[Any, dict[int, list[tuple[float, Any, float, bool]]]] | None:
        """By observation and action: each outcome's chance, next observation, reward and whether it ends."""
        return getattr(self.env.unwrapped, "P", None)

    def reset(self, seed: int | None) -> State:
        return state_of(self.env.reset(seed=seed)[0])

    def step(self, action: int) -> tuple[State, float, bool, bool]:
        observation, reward, terminated, truncated, _ = self.env.step(action)
        return state_of(observation), float(reward), terminated, truncated

    def fits(self, agent: Agent) -> bool:
        return agent.space == self.space and agent.actions == self.actions

    def play(self, agent: Agent, seeds: Sequence[int]) -> list[Episode]:
        """Play one episode per seed, with no exploration."""
        if (values := agent.values) is None:
            return [self._episode(self._at_random(seed), seed) for seed in seeds]

        @lru_cache(self.space.count)
        def best_action(state: State) -> int:
            return int(values.of(self.space, np.array([state])).argmax())

        return [self._episode(best_action, seed) for seed in seeds]

    def outcomes(self, episodes: list[Episode]) -> Outcomes:
        steps = np.array([len(episode.actions) for episode in episodes])
        return Outcomes(given={"episode_return": returns_of(episodes), "episode_steps": steps})

    def review(self, agent: Agent, episodes: list[Episode]) -> WorldReport:
        return WorldReport()

    def steps_table(self, episodes: list[Episode]) -> pd.DataFrame:
        lengths = [len(episode.actions) for episode in episodes]
        table = self.space.write(np.array([state for episode in episodes for state in episode.states[:-1]], float))
        table.insert(0, "episode", np.repeat(np.arange(len(episodes)) + 1, lengths))
        table.insert(1, "step", table.groupby("episode").cumcount() + 1)
        table["action"] = np.array(self.actions)[np.concatenate([episode.actions for episode in episodes])]
        table["reward"] = np.concatenate([episode.rewards for episode in episodes])
        return table

    def _at_random(self, seed: int) -> Callable[[State], int]:
        # A stream of its own: with the environment's, the agent would mirror a random opponent.
        random = np.random.default_rng([seed, 1])
        return lambda state: int(random.random() * len(self.actions))

    def _episode(self, policy: Callable[[State], int], seed: int) -> Episode:
        actions: list[int] = []
        states, rewards, terminated, truncated = [self.reset(seed)], [], False, False
        while not (terminated or truncated) and len(actions) < self.max_steps:
            actions.append(policy(states[-1]))
            state, reward, terminated, truncated = self.step(actions[-1])
            states.append(state)
            rewards.append(reward)
        return Episode(states, actions, rewards, terminated)


def state_of(observation: Any) -> State:
    if isinstance(observation, np.ndarray):
        return tuple(observation.ravel().tolist())
    return observation if isinstance(observation, tuple) else (observation,)


def seeds_for(purpose: Purpose, seed: int, count: int) -> list[int]:
    """Return seeds that no other purpose gets, so that the test episodes are fresh."""
    return np.random.default_rng([seed, *purpose.encode()]).integers(2**63, size=count).tolist()


def returns_of(episodes: list[Episode]) -> np.ndarray:
    return np.array([sum(episode.rewards) for episode in episodes])
