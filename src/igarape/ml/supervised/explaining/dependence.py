"""Partial dependence: the mean prediction as one column is set to each of its values in turn (Friedman, 2001)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from igarape.core.arrays import sample
from igarape.core.chart import Bars, Chart, Layer, Line
from igarape.core.spellings import label
from igarape.core.text import Label, Text, cell, joined, text
from igarape.data.columns.choice import CATEGORIES
from igarape.data.columns.values import as_numbers
from igarape.ml.supervised.predictor import SupervisedPredictor

MOST_COLUMNS, MOST_CATEGORIES, MOST_TRIED, MOST_CLASSES = 4, 12, 40, 4
ROWS_TO_AVERAGE, ROWS_FOR_VALUES, STEPS = 100, 20_000, 20
STEADY, CORRELATED = 0.6, 0.1
"""A curve has a direction if its ends lie this share of all its ups and downs apart."""


@dataclass(frozen=True)
class Dependence:
    """`means` is shaped (values, outputs): one number in the target's units, or each class's probability."""

    column: str
    values: pd.Index
    is_number: bool
    means: np.ndarray
    correlations: np.ndarray
    """Of a number with the true outcomes, for each output; otherwise zeros."""
    blank: np.ndarray | None = None
    """The means with the number left blank, where the model marks that."""

    def reach(self, output: int) -> float:
        """Return how far the column moves an output, by its values or by being blank."""
        return max(np.ptp(self.means[:, output]), abs(self.blank_effect(output)))

    def blank_effect(self, output: int) -> float:
        return 0.0 if self.blank is None else self.blank[output] - self.means[:, output].mean()

    def trend(self, output: int) -> int:
        """Return 1 if the curve rises with a number, -1 if it falls, and 0 if it does neither steadily."""
        means = self.means[:, output]
        net = means[-1] - means[0]
        return int(np.sign(net)) if self.is_number and abs(net) >= STEADY * np.abs(np.diff(means)).sum() else 0

    def is_reversed(self, output: int) -> bool:
        """Whether the data go the other way, as happens where a column offsets another that is much like it."""
        return bool(self.trend(output) * self.correlations[output] < -CORRELATED)

    @property
    def categories(self) -> list[Text]:
        return [text("(missing)") if pd.isna(each) else cell(self.column, label(each)) for each in self.values.tolist()]

    def shortened(self, output: int | None) -> "Dependence":
        """Keep the commonest categories, and the one at which this output, or else the most moved, is highest."""
        if self.is_number or len(self.values) <= MOST_CATEGORIES:
            return self
        peak = self.means[:, np.ptp(self.means, axis=0).argmax() if output is None else output].argmax()
        kept = [*range(MOST_CATEGORIES - 1), max(int(peak), MOST_CATEGORIES - 1)]
        return replace(self, values=self.values[kept], means=self.means[kept])


def partial_dependence(
    predictor: SupervisedPredictor, columns: Sequence[str], train: pd.DataFrame, seed: int
) -> list[Dependence]:
    """Take the first of `columns` that hold numbers or categories, in one prediction on a sample of `train`."""
    treatments = predictor.encoder.treatments
    rows = sample(train, ROWS_FOR_VALUES, seed)
    usable = [name for name in columns if treatments[name]["encode"] in ("number", *CATEGORIES)][:MOST_COLUMNS]
    numbers = {name for name in usable if treatments[name]["encode"] == "number" and rows[name].dtype != bool}
    grids = {name: (_steps if name in numbers else _commonest)(rows[name]) for name in usable}
    marked = [name for name in numbers if treatments[name].get("marks_blanks") or len(grids[name]) == 1]
    grids |= {name: grids[name].append(pd.Index([np.nan])) for name in marked}
    if not (grids := {name: values for name, values in grids.items() if len(values) > 1}):
        return []
    target = predictor.target
    actual = target.actual(rows)[:, None]
    outcomes = pd.DataFrame(actual == np.arange(len(target.labels)) if target.labels else actual, dtype=float)
    correlations = {
        name: outcomes.corrwith(pd.Series(as_numbers(rows[name]))).fillna(0).to_numpy()
        if name in numbers
        else np.zeros(outcomes.shape[1])
        for name in grids
    }
    rows = sample(rows, ROWS_TO_AVERAGE, seed)[list(treatments)]
    copies = []
    for name, values in grids.items():
        copies.append(rows.take(np.tile(np.arange(len(rows)), len(values))).reset_index(drop=True))
        copies[-1][name] = values.repeat(len(rows))
    estimate = predictor.blend.estimate(pd.concat(copies, ignore_index=True))
    means = estimate.reshape(len(estimate) // len(rows), len(rows), -1).mean(axis=1)
    parts = np.split(means, np.cumsum([len(values) for values in grids.values()])[:-1])
    return [
        Dependence(name, grids[name][:-1], True, part[:-1], correlations[name], part[-1])
        if name in marked
        else Dependence(name, grids[name], name in numbers, part, correlations[name]).shortened(target.positive)
        for name, part in zip(grids, parts, strict=True)
    ]


def dependence_charts(predictor: SupervisedPredictor, dependences: Sequence[Dependence]) -> Iterator[Chart]:
    target = predictor.target
    for number, each in enumerate(dependences, 1):
        if each.is_number and len(predictor.encoder.columns) == 1 and not target.labels:
            continue  # The figure of the fit is this very curve.
        if len(each.values) < 2:
            continue
        series: list[tuple[Label | None, np.ndarray]] = [(None, each.means[:, target.positive or 0])]
        measure: Label = target.column
        if target.positive is not None:
            measure = text("Probability of “{label}”", label=target.shown[target.positive])
        elif target.labels:
            moving = np.sort(np.argsort(-np.ptp(each.means, axis=0), kind="stable")[:MOST_CLASSES])
            series, measure = [(target.shown[code], each.means[:, code]) for code in moving], text("Probability")
        order = np.argsort(-series[0][1], kind="stable")
        layers: list[Layer] = [
            Line(each.values.to_numpy(), means, name, markers=len(means) < STEPS)
            if each.is_number
            else Bars([each.categories[at] for at in order], means[order], name)
            for name, means in series
        ]
        caption = text(
            "The mean prediction if {column} had each value and all else stayed as it is.", column=each.column
        )
        if len(series) == 1 and each.is_reversed(target.positive or 0):
            warning = text("Taken alone it goes the other way: here it offsets columns that are much like it.")
            caption = joined(caption, warning)
        yield Chart(
            f"dependence-{number}",
            text("How the prediction moves with {column}", column=each.column),
            caption,
            layers,
            x_label=each.column if each.is_number else measure,
            y_label=measure if each.is_number else "",
            leading=number == 1,
        )


def _steps(column: pd.Series) -> pd.Index:
    """Return a column's values if they are few, or else even steps across the middle nine tenths of them."""
    numbers = as_numbers(column)
    numbers = numbers[np.isfinite(numbers)]
    if len(distinct := np.unique(numbers)) < STEPS:
        return pd.Index(distinct)
    low, high = np.quantile(numbers, [0.05, 0.95])
    if low == high:
        low, high = distinct[0], distinct[-1]
    return pd.Index(np.linspace(low, high, STEPS))


def _commonest(column: pd.Series) -> pd.Index:
    return column.value_counts(dropna=False).index[:MOST_TRIED]
