"""Tabular Q-learning: each step moves one value towards the reward plus the best value of the next state."""

from collections import Counter, defaultdict

import numpy as np

from igarape.kinds.reinforcement.parameters import QLearningParameters
from igarape.kinds.reinforcement.practice import Lesson, Practice, Trained
from igarape.kinds.reinforcement.predictor import Agent, QTable
from igarape.kinds.reinforcement.world import State, World

_STEPS_PER_VALUE = 100
_USUAL_STEPS = (30_000, 2_000_000)
_FADING = 0.6
"""Under chance, the nth update of a value moves it by 1 / n to this power, which is slow enough to converge."""


def train(settings: QLearningParameters, lesson: Lesson) -> Trained:
    world = lesson.world
    usual_steps = int(np.clip(_STEPS_PER_VALUE * world.space.count * len(world.actions), *_USUAL_STEPS))
    practice = Practice(settings, lesson, usual_steps)
    # Plain lists: for one number at a time they are several times faster than arrays.
    values: dict[State, list[float]] = defaultdict(lambda: [0.0] * len(world.actions))
    visits: Counter[tuple[State, int]] = Counter()
    outcomes: dict[tuple[State, int], tuple[float, State]] = {}
    certain = True

    def best_action(state: State) -> int:
        row = values[state]
        best = max(row)
        # Of equal values the least tried is taken, or an agent with no reward yet would keep to its first action.
        if row.count(best) == 1:
            return row.index(best)
        return min((action for action, value in enumerate(row) if value == best), key=lambda a: visits[state, a])

    for state, action, reward, following, ended in practice.steps(best_action):
        visits[state, action] += 1
        certain = certain and outcomes.setdefault((state, action), (reward, following)) == (reward, following)
        rate = settings.learning_rate or (1 if certain else visits[state, action] ** -_FADING)
        estimate = reward if ended else reward + lesson.discount * max(values[following])
        values[state][action] += rate * (estimate - values[state][action])
    return Trained(_agent(world, {state: values[state] for state, _ in visits}), practice.episodes)


def _agent(world: World, values: dict[State, list[float]]) -> Agent:
    table, met = np.zeros((world.space.count, len(world.actions))), np.zeros(world.space.count, bool)
    numbers = world.space.numbers(np.array(list(values)))
    table[numbers], met[numbers] = list(values.values()), True
    return Agent(world.space, world.actions, QTable(table), met)
