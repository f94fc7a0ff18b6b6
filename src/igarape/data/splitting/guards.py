"""What can make the score of a split flatter, or say little."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype

from igarape.core.findings import Finding, Level, note, warning
from igarape.core.names import words_of
from igarape.core.row_hashes import among, hash_rows
from igarape.core.text import text
from igarape.data.columns.remarks import counted
from igarape.data.columns.values import is_whole
from igarape.data.splitting.copies import RowContent
from igarape.data.study import DataStudy, TableStudy

FEWEST_TO_SCORE = 5
ROWS_TO_JUDGE_ORDER = 100_000
YEAR_WORDS = {"year", "yr", "ano"}
SUBJECT_WORDS = {"id", "uid", "uuid", "guid", "cpf", "cnpj", "matricula", "prontuario"}
FEWEST_SUBJECTS = 20
"""An identifier with fewer values is more likely the code of a category."""


def shared_keys(rows: pd.DataFrame, key: list[str], train: np.ndarray, test: np.ndarray) -> Iterator[Finding]:
    """Count the test rows that are a training row by their key, whatever else they say: a film rated twice."""
    keys = hash_rows(rows, key)
    if (shared := among(keys[test], keys[train]) & (keys[test] != 0)).any():
        said = text(
            "{both} of the {test} test rows can be found in training under the same {key}, which flatters the score. "
            "A stable split keeps such rows on one side.",
            both=shared.sum(),
            test=len(test),
            key=" + ".join(key),
        )
        yield Finding("key-in-training", said, _gravity(shared.mean()))


def repeats(
    rows: pd.DataFrame, study: DataStudy, content: RowContent, train: np.ndarray, test: np.ndarray
) -> Iterator[Finding]:
    if content.distinct == len(rows):
        return
    whole = content.hashes + hash_rows(rows, [name for name in (study.outcome, study.time, study.group) if name])
    repeated = len(whole) - len(pd.unique(whole))
    both = int(among(whole[test], whole[train]).sum()) if repeated and study.split_method != "none" else 0
    if content.coarse:
        if both:
            said = text(
                "The features take only {n:combination|combinations} of values, so equal rows are not treated as "
                "copies: {both} of the {test} test rows can also be found in training.",
                n=content.distinct,
                both=both,
                test=len(test),
            )
            yield Finding("few-combinations", said, "warning" if content.distinct * 5 > len(rows) else "note")
        return
    if repeated:
        yield note("repeats", "{n:row is a repeat of another|rows are repeats of others}.", n=repeated)
    if both:
        said = text(
            "{both} of the {test} test rows can also be found in training, which flatters the score. "
            "Drop the duplicates, or use a stable split with no key.",
            both=both,
            test=len(test),
        )
        yield Finding("test-in-training", said, _gravity(both / len(test)))


def ignored_group(rows: pd.DataFrame, study: DataStudy, train: np.ndarray, test: np.ndarray) -> Iterator[Finding]:
    """Name an identifier of people or things that have several rows each, and so stand on both sides."""
    if study.group or not (study.outcome and isinstance(study, TableStudy)):
        return
    for name in rows:
        if name == study.outcome or not words_of(name) & SUBJECT_WORDS:
            continue
        codes, subjects = pd.factorize(rows[name])
        known = among(codes[test], codes[train]) & (codes[test] >= 0)
        if len(subjects) >= FEWEST_SUBJECTS and known.mean() > 0.5:
            yield warning(
                "group-ignored",
                "In {share:.0%} of the test rows, {column} has a value that training has too. If the model is meant "
                "for new values of it, the score may flatter: add 'group: {column}' to the study.",
                share=known.mean(),
                column=name,
            )


def ignored_time(rows: pd.DataFrame, study: DataStudy) -> Iterator[Finding]:
    """Name the column by which a table that was split at random is ordered in time."""
    if study.time:
        said = text(
            "The rows are ordered in time by {column} but were split at random, so the model trains on the future of "
            "its test rows. For a fair score, set split.method to time.",
            column=study.time,
        )
        yield Finding("time-ignored", said, "alert" if study.forecast else "warning")
    elif study.outcome and (column := next((name for name in rows if _runs_in_time(rows[name])), None)):
        yield warning(
            "time-ignored",
            "The rows seem to be ordered in time by {column} but were split at random. If the model is meant for "
            "later dates, add 'time: {column}' to the study.",
            column=column,
        )


def rare_classes(classes: pd.Series, train: np.ndarray, test: np.ndarray) -> Iterator[Finding]:
    codes, labels = pd.factorize(classes, use_na_sentinel=False)
    trained, tested = (pd.Series(np.bincount(codes[side], minlength=len(labels)), labels) for side in (train, test))
    if len(untested := trained[(tested == 0) & (trained > 0)]):
        yield warning(
            "class-not-evaluated",
            "Kept in training but not evaluated, as no test row has it: {classes}. A rare class can be dropped, or "
            "merged with another, under prepare.",
            classes=counted(untested),
        )
    if len(unlearnt := tested[(trained == 0) & (tested > 0)]):
        yield warning(
            "class-not-learnt",
            "Found only in the test rows, so the model cannot predict it: {classes}.",
            classes=counted(unlearnt),
        )
    if len(few := tested[tested.between(1, FEWEST_TO_SCORE - 1) & (trained > 0)]):
        yield warning("rare-class", "Too rare in the test rows to be scored reliably: {classes}.", classes=counted(few))


def _gravity(share_of_test: float) -> Level:
    return "alert" if share_of_test > 0.2 else "warning" if share_of_test > 0.01 else "note"


def _runs_in_time(column: pd.Series) -> bool:
    dates = is_datetime64_any_dtype(column)
    if not (dates or (words_of(str(column.name)) & YEAR_WORDS and is_whole(column))):
        return False
    times = column.iloc[:: max(1, len(column) // ROWS_TO_JUDGE_ORDER)].dropna()
    times = times.to_numpy("datetime64[us]").view(np.int64) if dates else times.to_numpy()
    steps = np.diff(times)
    forward, moves = (steps > 0).sum(), (steps != 0).sum()
    if moves < 3:
        return False
    if max(forward, moves - forward) >= 0.85 * moves:
        return True
    # A shuffled series still has one row per date, at regular steps.
    gaps = np.diff(np.sort(times))
    return dates and len(times) >= 10 and gaps.min() > 0 and np.mean(gaps < 1.15 * gaps.min()) >= 0.75
