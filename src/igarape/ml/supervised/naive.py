"""Naive predictions, which a model must beat to be worth having."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from igarape.core.errors import DataError, listed
from igarape.core.row_hashes import hash_rows
from igarape.core.text import Label, text
from igarape.ml.supervised.target import Target
from igarape.storage.codec import stored

if TYPE_CHECKING:
    from igarape.ml.supervised.settings import SupervisedStudy

MONTHS = 12


@stored("naive")
@dataclass
class Naive:
    """The training rows' mean, or their shares of the classes. The other baselines fall back on it."""

    overall: np.ndarray

    def name(self, target: Target) -> Label:
        if target.labels:
            return text("always answering {label}", label=target.shown[target.decide(self.overall[None])[0]])
        return text("always answering the mean")

    def estimate(self, rows: pd.DataFrame, target: Target, before: pd.DataFrame | None = None) -> np.ndarray:
        """`before` holds earlier rows with their outcomes, for the rules that look back."""
        return np.repeat(self.overall[None], len(rows), axis=0)


@stored("median")
@dataclass
class Median(Naive):
    """The constant with the least absolute error."""

    def name(self, target: Target) -> Label:
        return text("always answering the median")


@stored("copied")
@dataclass
class Copied(Naive):
    """Repeats another column. With no `label`, that is the target's present value."""

    column: str
    label: str | None

    def name(self, target: Target) -> Label:
        return self.label or text("same as now")

    def estimate(self, rows: pd.DataFrame, target: Target, before: pd.DataFrame | None = None) -> np.ndarray:
        if self.column not in rows:
            return super().estimate(rows, target)
        if target.labels:
            return np.vstack([np.eye(len(target.labels)), self.overall])[target.codes(rows[self.column])]
        values = rows[self.column].to_numpy(np.float64, na_value=np.nan)
        return np.where(np.isfinite(values), values, self.overall)


@stored("seasonal")
@dataclass
class Seasonal(Naive):
    """The mean by month, by group or by both. `means` has a last group and a last month that stand for any."""

    moment: str | None
    group: str | None
    groups: np.ndarray
    """The groups' hashes."""
    means: np.ndarray

    def name(self, target: Target) -> Label:
        if not self.moment:
            return text("the mean of each {group}", group=self.group)
        return text("the month's mean in each {group}", group=self.group) if self.group else text("the month's mean")

    def estimate(self, rows: pd.DataFrame, target: Target, before: pd.DataFrame | None = None) -> np.ndarray:
        return self.means[_groups(rows, self.group, self.groups), _months(rows, self.moment)]


def learn_baselines(study: "SupervisedStudy", rows: pd.DataFrame, target: Target) -> list[Naive]:
    actual = target.actual(rows)
    overall = np.bincount(actual) / len(actual) if target.labels else np.asarray(actual.mean())
    baselines: list[Naive] = [Naive(overall)]
    if study.chosen_by == "mae":
        baselines.append(Median(np.asarray(np.median(actual))))
    for label, column in study.baselines.items():
        _check_copied(label, rows[column], target)
        baselines.append(Copied(overall, column, label))
    moment = season_column(study, rows)
    moment = moment if moment and rows[moment].max() - rows[moment].min() >= pd.Timedelta(days=365) else None
    # Under any other split, the test rows' groups are all new.
    group = study.group if study.split_method == "time" else None
    if moment or group:
        baselines.append(_seasonal(rows, actual, overall, moment, group))
    return baselines


def season_column(study: "SupervisedStudy", rows: pd.DataFrame) -> str | None:
    """Return the column with the date that a row's outcome belongs to."""
    named = (study.forecast and study.forecast.moment, study.time)
    return next((name for name in named if name and name in rows and is_datetime64_any_dtype(rows[name])), None)


def _check_copied(label: str, column: pd.Series, target: Target) -> None:
    if column.name == target.column:
        raise DataError(
            text(
                "baselines.{label}: '{name}' is the target itself. Name a column that predicts it.",
                label=label,
                name=column.name,
            )
        )
    known = column.dropna()
    if not ((target.codes(known) < len(target.labels)).any() if target.labels else is_numeric_dtype(column)):
        wanted = text("the classes {classes}", classes=listed(target.names)) if target.labels else text("numbers")
        raise DataError(
            text(
                "baselines.{label}: '{name}' must hold predictions of '{column}', that is {wanted}, but holds {value}.",
                label=label,
                name=column.name,
                column=target.column,
                wanted=wanted,
                value=listed(known.unique()) if len(known) else text("nothing"),
            )
        )


def _seasonal(
    rows: pd.DataFrame, actual: np.ndarray, overall: np.ndarray, moment: str | None, group: str | None
) -> Seasonal:
    groups = np.unique(hash_rows(rows, [group])) if group else np.empty(0, np.uint64)
    shape = (len(groups) + 1, MONTHS + 1)
    cell = np.ravel_multi_index((_groups(rows, group, groups), _months(rows, moment)), shape)
    outcomes = (actual == code for code in range(len(overall))) if overall.ndim else [actual]
    sums = np.stack([np.bincount(cell, outcome, np.prod(shape)).reshape(shape) for outcome in outcomes], axis=-1)
    counts = np.bincount(cell, minlength=np.prod(shape)).reshape(*shape, 1)
    for totals in (sums, counts):
        totals[:, -1] = totals.sum(axis=1)
        totals[-1] = totals.sum(axis=0)
    means = sums / np.maximum(counts, 1)
    means = np.where(counts > 0, means, means[:, -1:])
    return Seasonal(overall, moment, group, groups, means if overall.ndim else means[..., 0])


def _groups(rows: pd.DataFrame, group: str | None, known: np.ndarray) -> np.ndarray:
    if group is None or group not in rows:
        return np.full(len(rows), len(known))
    return pd.Index(known).get_indexer(hash_rows(rows, [group])) % (len(known) + 1)


def _months(rows: pd.DataFrame, moment: str | None) -> np.ndarray:
    if moment not in rows:
        return np.full(len(rows), MONTHS)
    return rows[moment].dt.month.fillna(MONTHS + 1).to_numpy(int) - 1
