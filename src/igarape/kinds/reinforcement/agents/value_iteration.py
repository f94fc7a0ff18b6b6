"""Value iteration: the best policy, worked out from the environment's rules without playing."""

import numpy as np
from scipy import sparse

from igarape.kinds.reinforcement.practice import Lesson, Trained
from igarape.kinds.reinforcement.predictor import Agent, QTable
from igarape.kinds.reinforcement.world import World, state_of

MOST_SWEEPS = 20_000
_TOLERANCE = 1e-12
"""As a share of the largest value."""


def train(lesson: Lesson) -> Trained:
    world = lesson.world
    transitions, rewards, live = _model(world)
    changes: list[float] = []
    values, settled = np.zeros(world.space.count), False
    while not settled and len(changes) < MOST_SWEEPS:
        table = (rewards + lesson.discount * (transitions @ values)).reshape(len(values), -1)
        changes.append(float(np.abs(table.max(axis=1) - values).max()))
        values = table.max(axis=1)
        settled = bool(changes[-1] <= _TOLERANCE * np.abs(values).max())
    return Trained(Agent(world.space, world.actions, QTable(table), met=live), changes=changes, settled=settled)


def _model(world: World) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
    """Return, per state and action, the chances of going on to each state and the mean reward; then the live states."""
    assert world.rules is not None
    outcomes = [
        (state_of(state), action, chance, state_of(following), reward, ends)
        for state, by_action in world.rules.items()
        for action, each in by_action.items()
        for chance, following, reward, ends in each
    ]
    states, actions, chances, following, rewards, ends = (np.array(column) for column in zip(*outcomes, strict=True))
    states, following, count = world.space.numbers(states), world.space.numbers(following), world.space.count
    choices, shape = states * len(world.actions) + actions, (count * len(world.actions), count)
    transitions = sparse.csr_array((chances * ~ends, (choices, following)), shape=shape)
    live = np.isin(np.arange(count), np.setdiff1d(states, following[ends]))
    return transitions, np.bincount(choices, chances * rewards, shape[0]), live
