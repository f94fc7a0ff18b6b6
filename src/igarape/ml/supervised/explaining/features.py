"""Which features matter: by shuffling them, and by their correlations."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import kendalltau

from igarape.core.arrays import sample, sample_positions
from igarape.core.chart import Bars, Chart
from igarape.core.contract import Table
from igarape.core.text import text
from igarape.data.columns.values import as_numbers
from igarape.ml.plain_words import column_words
from igarape.ml.supervised.predictor import SupervisedPredictor
from igarape.ml.supervised.scoring import Scored
from igarape.ml.supervised.target import Target

SHUFFLES, MOST_ROWS, FEWEST_ROWS = 3, 1000, 100
MOST_CELLS = 4_000_000
"""The shuffled copies of the rows, all together. Their size grows with the square of the columns."""
MOST_BARS, MOST_TO_CORRELATE = 15, 5000
MOST_CORRELATED = 100
"""Of more columns, the table of correlations has those with the strongest Pearson's."""
NEGLIGIBLE, PLAIN = 0.02, 0.15


def importance(scored: Scored, seed: int) -> pd.DataFrame:
    """Measure how much the error grows when a column's values are shuffled among the test rows.

    Returns `feature`, `importance`, its `spread` between shuffles, its `standard_error` between rows and its size
    `relative` to the error, the most important first; empty for one column or very many.
    """
    predictor, target = scored.predictor, scored.predictor.target
    columns = predictor.encoder.columns
    most = min(MOST_ROWS, MOST_CELLS // (SHUFFLES * len(columns) ** 2))
    if len(columns) < 2 or len(scored.rows) < 2 or most < FEWEST_ROWS:
        return pd.DataFrame()
    shown = sample_positions(len(scored.rows), most, seed)
    random = np.random.default_rng(seed)
    shuffled = np.concatenate([random.permutation(shown) for _ in range(SHUFFLES)])
    places = np.tile(shown, (len(columns), SHUFFLES))
    own = np.arange(len(columns))[:, None]
    copies = {
        name: scored.rows[name].array.take(np.where(own == position, shuffled, places).ravel())
        for position, name in enumerate(columns)
    }
    losses = target.losses(scored.actual[places.ravel()], predictor.blend.estimate(pd.DataFrame(copies)))
    losses, own_losses = (
        losses.reshape(len(columns), SHUFFLES, -1),
        target.losses(scored.actual[shown], scored.estimate[shown]),
    )
    errors, before = losses.mean(axis=2), own_losses.mean()
    growth = errors - before if target.labels else np.sqrt(errors) - np.sqrt(before)
    frame = pd.DataFrame({"feature": columns, "importance": growth.mean(axis=1), "spread": growth.std(axis=1)})
    unit = 1 if target.labels else (np.sqrt(errors.mean(axis=1)) + np.sqrt(before)).clip(1e-300)
    frame["standard_error"] = (losses.mean(axis=1) - own_losses).std(axis=1) / np.sqrt(len(shown)) / unit
    frame["relative"] = frame["importance"] / max(before if target.labels else np.sqrt(before), 1e-100)
    return frame.sort_values("importance", ascending=False, kind="stable", ignore_index=True)


def leading_columns(predictor: SupervisedPredictor, ranking: pd.DataFrame) -> list[str] | None:
    """Return the columns whose importance is neither noise nor negligible; `None` if it was not measured."""
    if ranking.empty:
        return predictor.encoder.columns if len(predictor.encoder.columns) == 1 else None
    # An effect that a few rows carry has a large standard error, however plain it is.
    doubt = (2 * ranking["standard_error"]).where(ranking["relative"] < PLAIN, ranking["spread"])
    least = np.maximum(doubt, NEGLIGIBLE * ranking["importance"].max())
    return ranking["feature"][ranking["importance"] > least].tolist()


def importance_parts(frame: pd.DataFrame, target: Target) -> Iterator[Chart | Table]:
    if frame.empty:
        return
    top = frame.head(MOST_BARS)
    yield Table("importance", frame)
    yield Chart(
        "importance",
        text("What the model relies on"),
        text("How much the error grows when a column is shuffled. Columns that say the same thing share the credit."),
        [Bars(top["feature"].tolist(), top["importance"].to_numpy(), errors=top["spread"].to_numpy())],
        text("Rise in the Brier score") if target.labels else text("Rise in the root mean squared error"),
    )


def correlations(predictor: SupervisedPredictor, train: pd.DataFrame, seed: int) -> Iterator[Table]:
    target = predictor.target
    numbers = [name for name, how in predictor.encoder.treatments.items() if how["encode"] == "number"]
    if not numbers or len(target.labels) > 2:
        return
    rows = sample(train, MOST_TO_CORRELATE, seed)
    outcome = target.as_number(rows)
    if len(numbers) > MOST_CORRELATED:
        strength = pd.DataFrame({name: as_numbers(rows[name]) for name in numbers}).corrwith(pd.Series(outcome)).abs()
        numbers = strength.nlargest(MOST_CORRELATED).index.tolist()
    frame = pd.DataFrame(
        [[name, *_correlate(as_numbers(rows[name]), outcome)] for name in numbers],
        columns=["feature", "pearson", "spearman", "kendall"],
    )
    yield Table(
        "correlations",
        frame.sort_values("spearman", key=abs, ascending=False, kind="stable", ignore_index=True),
        text("Correlations with {target}", target=target.column),
        text(
            "From −1 to 1, on {n:training row|training rows}. Pearson's measures a straight line; Spearman's and "
            "Kendall's, any steady rise or fall.",
            n=len(rows),
        ),
        {
            "feature": text("Feature"),
            "pearson": text("Pearson"),
            "spearman": text("Spearman"),
            "kendall": text("Kendall"),
        },
        column_words(numbers),
    )


def _correlate(values: np.ndarray, outcome: np.ndarray) -> list[float]:
    pairs = pd.DataFrame({"x": values, "y": outcome})[np.isfinite(values)]
    if len(pairs) < 3:
        return [np.nan] * 3
    ranks = pairs.rank()
    return [pairs["x"].corr(pairs["y"]), ranks["x"].corr(ranks["y"]), kendalltau(pairs["x"], pairs["y"]).statistic]
