"""Fitting the models, weighting them on the last windows of the history, and calibrating their blend there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
from scipy.optimize import minimize

from igarape.core.arrays import sample_positions
from igarape.core.errors import DataError
from igarape.core.text import text
from igarape.kinds.forecast.bands import COARSE, Calibration, Spreads
from igarape.kinds.forecast.blend import Blend, Member
from igarape.kinds.forecast.features import Examples
from igarape.kinds.forecast.history import History
from igarape.kinds.forecast.models import ForecastModel
from igarape.kinds.forecast.scoring import naive_errors, pinball
from igarape.kinds.forecast.windows import LEVELS, Windows

VALIDATED = (0.3, 0.2)
"""The share of the history, at its end, that weights the models: for one series, and for a hundred or more."""
MOST_EXAMPLES, MOST_EXAMPLE_CELLS, STEPS_PER_WINDOW = 60_000, 6_000_000, 8
MOST_VALIDATED_STEPS = 80_000
FEWEST_EXAMPLES = 8
"""Independent ones, without which no model learns."""
PRIOR_WINDOWS, LEAST_WEIGHT = 30, 0.03
LEAST_TOGETHER = 0.005
"""Errors of one model always go together a little, which over thousands of series is most of the total's."""


@dataclass(frozen=True)
class Validation:
    """Each model's forecasts of windows that it had not seen, shaped (models, windows, steps, 3)."""

    windows: Windows
    forecasts: np.ndarray
    independent: int

    def loss(self, weights: np.ndarray) -> float:
        """Return the scaled quantile loss of a blend; NaN with no windows."""
        actual, importance, forecasts = self._scored
        return (
            float(pinball(actual, np.tensordot(weights, forecasts, 1), LEVELS) @ importance) if len(actual) else np.nan
        )

    @cached_property
    def _scored(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        history, actual = self.windows.history, self.windows.actual
        scales = naive_errors(history.values, history.problem.season)[self.windows.series, None]
        kept = np.isfinite(actual * scales)
        return (
            actual[kept],
            (1 / np.broadcast_to(scales, kept.shape)[kept]) / max(kept.sum(), 1),
            self.forecasts[:, kept],
        )

    def weights(self, priors: np.ndarray) -> np.ndarray:
        """Return weights between those that were best here and the priors, less for the models that did badly."""
        priors = priors if priors.any() else priors + 1
        alone = np.array([self.loss(one) for one in np.eye(len(priors))])
        if len(priors) == 1 or not np.isfinite(alone).all():
            return priors / priors.sum()
        if alone.min() <= 1e-4 * alone.max():
            return np.eye(len(priors))[alone.argmin()]
        fair = priors * (alone.min() / alone) ** 6 + 1e-12
        fair /= fair.sum()
        best = minimize(
            lambda weights: self.loss(weights) / alone.min(),
            fair,
            method="SLSQP",
            bounds=[(0, 1)] * len(priors),
            constraints={"type": "eq", "fun": lambda weights: weights.sum() - 1},
            options={"maxiter": 15, "ftol": 1e-4, "eps": 1e-3},
        ).x
        # The more a choice gains, the less likely it is luck.
        gain = max(self.loss(fair) / max(self.loss(best), 1e-300) - 1, 0)
        evidence = self.independent * gain**2
        trust = max(0.25 * self.independent / (self.independent + PRIOR_WINDOWS), evidence / (evidence + 3))
        weights = trust * best + (1 - trust) * fair
        weights[weights < LEAST_WEIGHT] = 0
        return weights / weights.sum()

    def calibration(self, weights: np.ndarray) -> Calibration:
        mixed = np.tensordot(weights, self.forecasts, 1)
        errors = Spreads.of(mixed, self.windows).errors(self.windows.actual)
        width = np.ptp(mixed.clip(*self.windows.history.limits), axis=-1)
        telling = width > COARSE * self.windows.history.whole
        own = Calibration.of(np.where(telling, errors, np.nan), self.independent * telling.sum() / max(telling.size, 1))
        return replace(own, together=together) if (together := self._together(errors, width)) is not None else own

    def _together(self, errors: np.ndarray, widths: np.ndarray) -> float | None:
        """Return the mean correlation of the series' errors at one origin and step, in which wide bands count more."""
        known = np.isfinite(errors)
        cells = (self.windows.ends[:, None] * errors.shape[1] + np.arange(errors.shape[1]))[known]
        weights, weighted = widths[known], widths[known] * errors[known].clip(-5, 5)
        products, pairs = (np.square(np.bincount(cells, each)).sum() - each @ each for each in (weighted, weights))
        if pairs <= 1e-9 * (weights @ weights) or not weighted.any():
            return None
        return float(np.clip(products / pairs / (weighted @ weighted / (weights @ weights)), LEAST_TOGETHER, 1))


@dataclass(frozen=True)
class Trained:
    """`losses` has each model's validation loss, and `alone` each of the baselines as a blend of one."""

    blend: Blend
    losses: list[tuple[Member, float]]
    alone: list[Blend]


def train(history: History, models: Sequence[ForecastModel], baselines: Sequence[ForecastModel], seed: int) -> Trained:
    """Models that learn are fitted twice: without the last windows, to be judged there, and then on everything."""
    lengths = history.panel.length - history.seen[history.active].argmax(axis=1)
    held = max(
        round(np.interp(np.log10(len(lengths)), (0, 2), VALIDATED) * np.median(lengths)),
        min(history.problem.horizon, int(np.median(lengths)) // 2),
    )
    cut = history.panel.length - 1 - held
    examples = earlier = None
    if any(model.learns for model in models) and len(windows := _example_windows(history, seed)):
        earlier = (examples := Examples.of(windows)).until(cut)
    if earlier is None or earlier.independent < FEWEST_EXAMPLES:
        models = [model for model in models if not model.learns]
    if not models:
        raise DataError(text("models: the series are too short for these to learn from. Add `ets`, or use `auto`."))
    every = [*models, *(model for model in baselines if model not in models)]
    members = [
        Member(model.name, model.model_dump(mode="json"), model.fit(earlier, seed) if earlier else None)
        for model in every
    ]
    validation = _validation(history, members, cut, min(model.most_cells for model in every), seed)
    own = replace(validation, forecasts=validation.forecasts[: len(models)])
    weights = _weights(own, members[: len(models)], cut, seed)
    kept = [
        replace(member, learnt=member.model.fit(examples, seed)) if examples else member
        for member, weight in zip(members, weights, strict=False)
        if weight
    ]
    ones = np.eye(len(every))
    return Trained(
        Blend(kept, weights[weights > 0].tolist(), own.calibration(weights)),
        [(member, validation.loss(one)) for member, one in zip(members[: len(models)], ones, strict=False)],
        [Blend([members[at]], [1.0], validation.calibration(ones[at])) for at in map(every.index, baselines)],
    )


def _weights(validation: Validation, members: Sequence[Member], cut: int, seed: int) -> np.ndarray:
    """A slow model allows few windows. The quick ones are weighted on more, and their blend then against it."""
    priors = np.array([member.model.prior for member in members])
    slow = np.array([member.model.most_cells < ForecastModel.most_cells for member in members])
    if slow.all() or not slow.any():
        return validation.weights(priors)
    quick = _validation(validation.windows.history, list(compress(members, ~slow)), cut, ForecastModel.most_cells, seed)
    ones = np.eye(len(members))
    parts = np.vstack([quick.weights(priors[~slow]) @ ones[~slow], ones[slow]])
    merged = replace(validation, forecasts=np.tensordot(parts, validation.forecasts, 1))
    return merged.weights(np.append(priors[~slow].sum(), priors[slow])) @ parts


def _example_windows(history: History, seed: int) -> Windows:
    """Draw origins that have some history behind them, each with a few steps spread over the horizon."""
    problem, length = history.problem, history.panel.length
    count = min(problem.horizon, STEPS_PER_WINDOW)
    so_far = history.seen.cumsum(axis=1)
    wanted = np.minimum(2 * max(problem.seasons, default=4), so_far[:, -1:] * 0.4).clip(2)
    cells = np.flatnonzero(history.seen & (so_far >= wanted) & (so_far < so_far[:, -1:]))
    most = min(MOST_EXAMPLES // count, MOST_EXAMPLE_CELLS // min(problem.context, length))
    series, ends = np.divmod(cells[sample_positions(len(cells), most, seed)], length)
    spread = (np.arange(count) + np.random.default_rng(seed).random((len(series), count))) / count
    # Near steps differ more from one another than far ones, and so get more examples.
    steps = np.maximum((spread**1.5 * problem.horizon).astype(int), np.arange(count)) + 1
    return Windows(history, series, ends, steps)


def _validation(history: History, members: Sequence[Member], cut: int, most_cells: int, seed: int) -> Validation:
    problem, length = history.problem, history.panel.length
    followed = history.latest[:, -1:] > np.arange(length)
    cells = np.flatnonzero(history.seen & followed & (np.arange(length) >= cut) & (history.seen.cumsum(axis=1) > 2))
    most = min(MOST_VALIDATED_STEPS // problem.horizon, most_cells // min(problem.context, length, 1000))
    series, ends = np.divmod(cells[sample_positions(len(cells), most, seed)], length)
    windows = Windows(history, series, ends, np.tile(np.arange(1, problem.horizon + 1), (len(series), 1)))
    parts = [[member.forecast(block) for member in members] for block in windows.in_blocks()]
    forecasts = np.concatenate([np.empty((len(members), 0, problem.horizon, 3)), *parts], axis=1)
    return Validation(windows, forecasts, len(np.unique(series * length + ends // problem.horizon)))
