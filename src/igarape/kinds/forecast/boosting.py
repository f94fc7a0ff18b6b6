"""Quantile boosting of what the linear model of all the series leaves."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor

from igarape.kinds.forecast.autoregression import Ridge
from igarape.kinds.forecast.features import Examples, Features
from igarape.kinds.forecast.windows import LEVELS
from igarape.ml.parallel import run_all
from igarape.storage.codec import stored

INDEPENDENT_IN_LEAF = 8


@stored("forecast-trees")
@dataclass(frozen=True)
class Trees:
    start: Ridge
    by_level: list[HistGradientBoostingRegressor]

    @classmethod
    def fit(cls, examples: Examples, trees: int, learning_rate: float, seed: int) -> Self:
        start = Ridge.fit(examples)
        linear = start.quantiles(examples)
        columns = _columns(examples, linear)
        leaf = max(round(INDEPENDENT_IN_LEAF * len(columns) / examples.independent), 30)

        def grow(level: int) -> HistGradientBoostingRegressor:
            return HistGradientBoostingRegressor(
                loss="quantile",
                quantile=LEVELS[level].item(),
                learning_rate=learning_rate,
                max_iter=trees,
                max_leaf_nodes=16,
                min_samples_leaf=leaf,
                max_features=0.5,
                max_bins=63,
                early_stopping=False,
                random_state=seed,
            ).fit(columns, (examples.outcomes - linear[:, level]) / start.sizes(examples))

        return cls(start, run_all(grow, range(len(LEVELS))))

    def quantiles(self, features: Features) -> np.ndarray:
        """Return the quantiles of the outcomes as they are learnt, shaped (windows, steps, levels)."""
        linear = self.start.quantiles(features)
        columns = _columns(features, linear)
        found = run_all(lambda model: model.predict(columns.reshape(-1, columns.shape[-1])), self.by_level)
        return linear + self.start.sizes(features)[..., None] * np.transpose(found).reshape(linear.shape)


def _columns(rows: Examples | Features, linear: np.ndarray) -> np.ndarray:
    return np.concatenate([rows.moves, rows.states, linear[..., 1:2]], axis=-1)
