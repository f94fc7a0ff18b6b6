"""The `split` stage: which rows train, which are held out, and which wait for their outcome."""

from collections.abc import Sequence
from math import ceil

import numpy as np
import pandas as pd

from igarape.core.contract import Fold, Split
from igarape.core.errors import DataError, StudyError
from igarape.core.findings import Finding, note, warning
from igarape.core.names import require_column
from igarape.core.row_hashes import hash_rows, number_repeats
from igarape.core.text import Text, text
from igarape.data.splitting import guards, stable
from igarape.data.splitting.copies import RowContent, content_of, group_hashes
from igarape.data.splitting.timeline import TimeOrder
from igarape.data.study import DataStudy

Sides = tuple[np.ndarray, np.ndarray, list[Finding]]


def split_rows(
    table: pd.DataFrame, study: DataStudy, *, classes: pd.Series | None = None, content: Sequence[str] | None = None
) -> Split:
    """Split by the study's method.

    `classes` has a class for each row of `table`, to stratify by. `content` names the columns that make two rows
    copies; by default they are the features.
    """
    unknown = table[study.outcome].isna().to_numpy() if study.outcome else np.zeros(len(table), bool)
    known, pending = np.flatnonzero(~unknown), np.flatnonzero(unknown)
    method = study.split_method
    if len(known) < (1 if method == "none" else 2):
        raise DataError(
            text(
                "There are too few rows with a known '{target}' to train and test on: {n}.",
                target=study.outcome,
                n=len(known),
            )
            if len(pending)
            else text("There are too few rows to train and test on: {n}.", n=len(known))
        )
    if study.split.start is not None and study.time is None:
        raise StudyError(text("split.from needs the column that orders the rows. Name it with `time: COLUMN`."))
    rows = table.take(known) if len(pending) else table
    classes = None if classes is None else classes.take(known)
    values = content_of(rows, study, content)

    if method == "none":
        train, test, findings = _unsplit(rows, study)
    elif method == "time":
        train, test, findings = _in_time(rows, study)
    else:
        by_chance = _stable if method == "stable" else _random
        train, test, findings = by_chance(rows, study, values, _strata(rows, study, classes))
        findings += [*guards.ignored_time(rows, study), *guards.ignored_group(rows, study, train, test)]
    findings += guards.repeats(rows, study, values, train, test)
    if classes is not None:
        findings += guards.rare_classes(classes, train, test)
    if len(pending):
        findings.append(
            note(
                "unknown-outcome",
                "{column} is not known in {n:row|rows}, left out of training and testing.",
                column=study.outcome,
                n=len(pending),
            )
        )
    return Split([Fold(known[train], known[test])], pending, findings)


def _strata(rows: pd.DataFrame, study: DataStudy, classes: pd.Series | None) -> np.ndarray | None:
    asked = study.split.stratify
    if isinstance(asked, str):
        classes = rows[require_column(asked, rows.columns, "split.stratify")]
    if asked is True and classes is None:
        raise StudyError(
            text("split.stratify: this study has no classes. Name a column to stratify by, or take the key out.")
        )
    if classes is None or asked is False or (asked is None and study.split_method == "random"):
        return None
    return pd.factorize(classes, sort=True, use_na_sentinel=False)[0]


def _unsplit(rows: pd.DataFrame, study: DataStudy) -> Sides:
    every = np.arange(len(rows))
    if study.outcome is None:
        return every, every, []
    finding = warning(
        "training-scores", "No rows were held out: these are training scores, and new rows will likely score worse."
    )
    return every, every, [finding]


def _stable(rows: pd.DataFrame, study: DataStudy, content: RowContent, strata: np.ndarray | None) -> Sides:
    binding = [study.group] if study.group else study.key
    if binding:
        hashes = group_hashes(rows, binding, content)
    else:
        hashes = number_repeats(hash_rows(rows, rows.columns)) if content.coarse else content.hashes
    lots = stable.draw_lots(hashes, study.split.seed)
    if content.coarse and not binding:
        lots = stable.spare_one_of_each(lots, content.codes)
    held = stable.hold_out(lots, study.split.test, strata, exact=bool(study.split.stratify))
    if not held.any():
        raise DataError(_inseparable(binding))
    finding = note(
        "split-share",
        "The stable split held out {test} of {rows} rows ({share:.1%}).",
        test=held.sum(),
        rows=len(held),
        share=held.mean(),
    )
    return np.flatnonzero(~held), np.flatnonzero(held), [finding]


def _inseparable(binding: Sequence[str]) -> Text:
    return text(
        "All rows, or nearly all, have {what}, and such rows stay on one side, so none can be held out. "
        "Check `group`, `key` and `features`, or set split.method to none.",
        what=text("the same '{column}'", column=binding[0]) if binding else text("the same features"),
    )


def _random(rows: pd.DataFrame, study: DataStudy, content: RowContent, strata: np.ndarray | None) -> Sides:
    if study.group is None:
        train, test = _shuffled(len(rows), study, strata)
        return train, test, list(guards.shared_keys(rows, study.key, train, test)) if study.key else []
    groups, different = pd.factorize(group_hashes(rows, [study.group], content))
    if len(different) < 2:
        raise DataError(_inseparable([study.group]))
    _, tested = _shuffled(len(different), study, None if strata is None else stable.unit_strata(groups, strata))
    held = np.isin(groups, tested)
    return np.flatnonzero(~held), np.flatnonzero(held), []


def _shuffled(count: int, study: DataStudy, strata: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """Call scikit-learn's own split. It refuses a stratum of one, which therefore stays in training."""
    from sklearn.model_selection import train_test_split

    alone = np.zeros(count, bool) if strata is None else np.bincount(strata)[strata] == 1
    shared = np.flatnonzero(~alone)
    strata = None if strata is None else strata[shared]
    held, needed = ceil(study.split.test * len(shared)), 1 if strata is None else max(1, len(np.unique(strata)))
    if min(held, len(shared) - held) < needed:
        raise DataError(
            text(
                "split.test: {test} would hold out {held} of {count} and train on the rest, but each side needs at "
                "least {needed}. Change the share, or set split.method to stable.",
                test=str(study.split.test),
                held=held,
                count=count,
                needed=needed if strata is None else text("{n}, one of each class", n=needed),
            )
        )
    train, test = train_test_split(shared, test_size=study.split.test, random_state=study.split.seed, stratify=strata)
    return np.append(train, np.flatnonzero(alone)), test


def _in_time(rows: pd.DataFrame, study: DataStudy) -> Sides:
    line, settings = TimeOrder.of(rows, study), study.split
    dated = len(line.order)
    cut = line.cut_near(dated - ceil(settings.test * dated)) if settings.start is None else line.cut_at(settings.start)
    end = line.training_end(cut)
    if not end:
        raise DataError(
            text(
                "No training rows are left: the test starts at {start}, and the rows before it look ahead into it. "
                "Start the test later, forecast less far ahead, or add earlier data.",
                start=line.shown(cut),
            )
        )
    findings = [
        note(
            "split-period",
            "Training ends at {end}; the test is the {n:row|rows} from {first} to {last}.",
            end=line.shown(end - 1),
            n=dated - cut,
            first=line.shown(cut),
            last=line.shown(-1),
        )
    ]
    if end < cut:
        findings.append(
            note(
                "split-gap",
                "A gap of {n:row|rows} before the test keeps the training outcomes out of the test period.",
                n=cut - end,
            )
        )
    if dated < len(rows):
        findings.append(
            warning(
                "missing-time",
                "{column} is blank in {n:row|rows}, left out of training and testing.",
                column=study.time,
                n=len(rows) - dated,
            )
        )
    return line.order[:end], line.order[cut:], findings
