"""The stored agent: for each state, the action that it takes and that action's value."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from igarape.core.arrays import blocks
from igarape.core.contract import Predictions
from igarape.core.findings import warning
from igarape.core.text import text
from igarape.kinds.reinforcement.parameters import WIDEST_LAYER
from igarape.kinds.reinforcement.states import States
from igarape.storage.codec import stored


@stored("q-table")
@dataclass
class QTable:
    """A row of action values for each state."""

    table: np.ndarray

    def of(self, space: States, states: np.ndarray) -> np.ndarray:
        return self.table[space.numbers(states)]


@stored("q-network")
@dataclass
class QNetwork:
    """The weights of a ReLU network, which need no scikit-learn to be applied."""

    weights: list[np.ndarray]
    biases: list[np.ndarray]
    input_scale: np.ndarray
    value_scale: float

    def of(self, space: States, states: np.ndarray) -> np.ndarray:
        return self.value_scale * self.forward(space.inputs(states) / self.input_scale)

    def forward(self, signal: np.ndarray) -> np.ndarray:
        for weights, biases in zip(self.weights[:-1], self.biases[:-1], strict=True):
            signal = np.maximum(signal @ weights + biases, 0)
        return signal @ self.weights[-1] + self.biases[-1]


@stored("agent")
@dataclass
class Agent:
    """Takes the action of highest value. With no `values`, it acts at random."""

    space: States
    actions: list[str]
    values: QTable | QNetwork | None = None
    met: np.ndarray | None = None
    """For countable states: those in which it has acted, or planned to."""
    bounds: np.ndarray | None = None
    """For measured states: the least and the greatest of each part in training."""

    @property
    def inputs(self) -> dict[str, bool]:
        return {part.name: True for part in self.space.parts}

    def action_values(self, states: np.ndarray) -> np.ndarray:
        """Return a row of values per state; NaN where the agent has none."""
        values = np.full((len(states), len(self.actions)), np.nan)
        if self.values is not None:
            for part in blocks(len(states), WIDEST_LAYER):
                values[part] = self.values.of(self.space, states[part])
        if self.met is not None:
            values[~self.met[self.space.numbers(states)]] = np.nan
        return values

    def predict(self, rows: pd.DataFrame, top: int | None = None) -> Predictions:
        states = self.space.read(rows)
        valid = ~np.isnan(states).any(axis=1)
        values = np.full((len(rows), len(self.actions)), np.nan)
        values[valid] = self.action_values(states[valid])
        notes = np.full(len(rows), "", dtype=object)
        if self.values is None:
            decided, chosen = valid, np.random.default_rng(0).integers(len(self.actions), size=len(rows))
            notes[:] = str(text("chosen at random"))
        else:
            decided, chosen = ~np.isnan(values[:, 0]), values.argmax(axis=1)
            notes[~decided] = str(
                text("no action: the agent never acted in this state (a wall, an end, or one never reached)")
            )
        for position, (part, column) in enumerate(zip(self.space.parts, states.T, strict=True)):
            if self.bounds is not None:
                low, high = self.bounds[:, position]
                notes[valid & ((column < low) | (column > high))] = str(
                    text("{column} is outside the range met in training", column=part.name)
                )
            notes[np.isnan(column)] = str(
                text("no action: {column} must be {allowed}", column=part.name, allowed=part.allowed)
            )
        table = pd.DataFrame(
            {
                "prediction": pd.array(self.actions, "str").take(np.where(decided, chosen, -1), allow_fill=True),
                "value": values.max(axis=1),
                "note": pd.array(notes, "str"),
            },
            index=rows.index,
        )
        if decided.all():
            return Predictions(table)
        undecided = warning(
            "no-action", "{n:row gets|rows get} no action. The 'note' column says why.", n=(~decided).sum()
        )
        return Predictions(table, [undecided])
