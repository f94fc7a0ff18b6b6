"""Quantile boosting over all the series: of what their linear model leaves, and of the values themselves."""

from dataclasses import dataclass
from functools import partial
from operator import call
from typing import Self

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor

from igarape.kinds.forecast.autoregression import Ridge
from igarape.kinds.forecast.features import Examples, Features
from igarape.kinds.forecast.windows import LEVELS
from igarape.ml.parallel import run_all
from igarape.storage.codec import stored


@stored("forecast-trees")
@dataclass(frozen=True)
class Trees:
    start: Ridge
    by_level: list[HistGradientBoostingRegressor]

    @classmethod
    def fit(cls, examples: Examples, trees: int, learning_rate: float, seed: int) -> Self:
        start = Ridge.fit(examples)
        linear = start.quantiles(examples)
        columns, leaf = _columns(examples, linear), _leaf(examples, 8, 30)

        def grow(level: int) -> HistGradientBoostingRegressor:
            model = _trees(LEVELS[level].item(), trees, learning_rate, seed)
            model.set_params(max_leaf_nodes=16, min_samples_leaf=leaf, max_features=0.5)
            return model.fit(columns, (examples.outcomes - linear[:, level]) / start.sizes(examples))

        return cls(start, run_all(grow, range(len(LEVELS))))

    def quantiles(self, features: Features) -> np.ndarray:
        """Return the quantiles of the outcomes as they are learnt, shaped (windows, steps, levels)."""
        linear = self.start.quantiles(features)
        return linear + self.start.sizes(features)[..., None] * _predicted(self.by_level, _columns(features, linear))


@stored("forecast-lag-trees")
@dataclass(frozen=True)
class LagTrees:
    """They see no smoothed forecast and no seasonal pattern, and so err in other ways than the models that do.

    They give the median. The linear model's band around it does as well in a blend as trees for each quantile.
    """

    band: Ridge
    median: HistGradientBoostingRegressor

    @classmethod
    def fit(cls, examples: Examples, trees: int, learning_rate: float, seed: int) -> Self:
        model = _trees(0.5, trees, learning_rate, seed)
        model.set_params(max_leaf_nodes=24, min_samples_leaf=_leaf(examples, 3, 15), max_features=0.3)
        outcomes = (examples.outcomes - examples.level) / examples.unit
        return cls(*run_all(call, [partial(Ridge.fit, examples), partial(model.fit, examples.lags, outcomes)]))

    def quantiles(self, features: Features) -> np.ndarray:
        linear = self.band.quantiles(features)
        median = features.level[..., None] + features.unit[..., None] * _predicted([self.median], features.lags)
        return median + linear - linear[..., 1:2]


def _columns(rows: Examples | Features, linear: np.ndarray) -> np.ndarray:
    return np.concatenate([rows.moves, rows.states, linear[..., 1:2]], axis=-1)


def _leaf(examples: Examples, independent: int, fewest: int) -> int:
    """Return how many rows hold so many independent examples."""
    return max(round(independent * len(examples.outcomes) / examples.independent), fewest)


def _trees(level: float, trees: int, learning_rate: float, seed: int) -> HistGradientBoostingRegressor:
    return HistGradientBoostingRegressor(
        loss="quantile",
        quantile=level,
        learning_rate=learning_rate,
        max_iter=trees,
        max_bins=63,
        early_stopping=False,
        random_state=seed,
    )


def _predicted(models: list[HistGradientBoostingRegressor], columns: np.ndarray) -> np.ndarray:
    """Return each model's predictions in place of the last axis of `columns`."""
    found = run_all(lambda model: model.predict(columns.reshape(-1, columns.shape[-1])), models)
    return np.transpose(found).reshape(*columns.shape[:-1], len(models))
