"""Cross-validation folds and bootstrap blocks that respect what the split respects."""

from collections.abc import Iterator
from math import ceil

import numpy as np
import pandas as pd

from igarape.core.contract import Fold
from igarape.core.errors import StudyError
from igarape.core.text import text
from igarape.data.splitting.copies import RowContent, content_of, group_hashes
from igarape.data.splitting.stable import swamping, unit_strata
from igarape.data.splitting.timeline import TimeOrder, can_order
from igarape.data.study import DataStudy

FEWEST_BLOCKS = 8


def folds(
    rows: pd.DataFrame,
    study: DataStudy,
    *,
    count: int,
    repeats: int = 1,
    method: str | None = None,
    classes: pd.Series | None = None,
) -> list[Fold]:
    """Return the positions to fit on and to validate on, for `count` folds in each of `repeats` shuffles.

    `method` is `kfold`, `stratified`, `grouped` or `time`; left out, it follows the study's split. Groups and copies
    stay together under all but `time`, which is never repeated. Not every row need be validated: a class that cannot
    stand on both sides, or copies that would swamp a fold, are always fitted on. Tiny tables get fewer folds, or none.
    """
    if method == "time" or (method is None and study.split_method == "time"):
        return _in_time(TimeOrder.of(rows, study), count, classes)
    if method == "grouped" and study.group is None:
        raise StudyError(
            text("Grouped folds need the column whose rows belong together. Name it with `group: COLUMN`.")
        )
    if len(rows) < 2:
        return []
    units = _units(rows, study)
    units = np.arange(len(rows)) if units is None else units
    strata = np.zeros(len(rows), int) if classes is None else pd.factorize(classes, use_na_sentinel=False)[0]
    random = np.random.default_rng(study.seed)
    return [fold for _ in range(repeats) for fold in _dealt(units, strata, count, method != "kfold", random)]


def dependence(rows: pd.DataFrame, study: DataStudy) -> np.ndarray | None:
    """Return a number for each row, equal where rows must be resampled together; `None` if they are independent.

    Groups that were held out whole are the units. Otherwise rows in time form blocks of consecutive moments, and with
    too few moments for that, groups serve, else copies.
    """
    if study.group and study.split_method in ("stable", "random"):
        return _groups(rows, study.groups, content_of(rows, study))
    if study.time and can_order(rows[study.time]) and rows[study.time].nunique() >= FEWEST_BLOCKS:
        return _blocks(TimeOrder.of(rows, study), len(rows))
    return _units(rows, study)


def _units(rows: pd.DataFrame, study: DataStudy) -> np.ndarray | None:
    content = content_of(rows, study)
    if study.group and (rows[study.groups].nunique() > 1).any():
        return _groups(rows, study.groups, content)
    return None if content.coarse or content.distinct == len(rows) else content.codes


def _groups(rows: pd.DataFrame, groups: list[str], content: RowContent) -> np.ndarray:
    return pd.factorize(group_hashes(rows, groups, content))[0]


def _dealt(
    units: np.ndarray, strata: np.ndarray, count: int, stratified: bool, random: np.random.Generator
) -> Iterator[Fold]:
    """Deal the units out like cards: stratum by stratum, and the largest first, which evens out the folds."""
    sizes, stratum = np.bincount(units), unit_strata(units, strata)
    order = random.permutation(len(sizes))
    order = order[np.lexsort((-sizes[order], stratum[order] * stratified))]
    order = order[~(_sole_bearers(units, strata) | swamping(sizes, 1 / count))[order]]
    fold_of_unit = np.full(len(sizes), -1, np.int32)
    fold_of_unit[order] = np.arange(len(order)) % count
    fold, classes = fold_of_unit[units], min(2, strata.max() + 1)
    for number in range(min(count, len(order))):
        fit = np.flatnonzero(fold != number)
        if np.count_nonzero(np.bincount(strata[fit])) >= classes:
            yield Fold(fit, np.flatnonzero(fold == number))


def _sole_bearers(units: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Return which units hold all the rows of some class."""
    span = pd.Series(units).groupby(strata).agg(["min", "max"])
    sole = np.zeros(units.max() + 1, bool)
    sole[span["min"][span["min"] == span["max"]]] = True
    return sole


def _in_time(line: TimeOrder, count: int, classes: pd.Series | None) -> list[Fold]:
    """Validate on each of `count` consecutive periods, after fitting on all that came before it."""
    if not len(line.cuts()):
        return []
    dated = len(line.order)
    cuts = sorted({line.cut_near(dated * number / (count + 1)) for number in range(1, count + 1)})
    periods = [
        Fold(line.order[: line.training_end(cut)], line.order[cut:stop])
        for cut, stop in zip(cuts, [*cuts[1:], dated], strict=True)
    ]
    return [
        fold for fold in periods if len(fold.train) > 1 and (classes is None or classes.take(fold.train).nunique() > 1)
    ]


def _blocks(line: TimeOrder, rows: int) -> np.ndarray:
    """Make blocks as long as the square root of the number of moments, and at least twice the forecast's horizon."""
    cuts = line.cuts()
    moment = np.searchsorted(cuts, np.arange(len(line.order)), side="right")
    moments = len(cuts) + 1
    horizon = moment[-1] - moment[line.training_end(cuts[-1])]
    length = min(max(ceil(moments**0.5), 2 * horizon), moments // FEWEST_BLOCKS)
    blocks = np.zeros(rows, int)
    blocks[line.order] = moment * (moments // length) // moments
    return blocks
