"""Giving each label of a table one spelling: in training, and in the rows given to `predict`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from igarape.core.findings import Finding, warning
from igarape.core.names import find_column, words_of
from igarape.core.spellings import best_spelling, by_key, fold, label_key, taken_for
from igarape.core.text import text
from igarape.data.columns.remarks import Remark, respelt
from igarape.data.columns.values import as_labels, glance, is_free_text
from igarape.data.prepare.cells import kind_of
from igarape.data.study import DataStudy, TableStudy

MOST_LABELS = 50_000
ALWAYS_FEW = 50
EARLIEST_ROWS = 20
"""A label's spelling is chosen among those of its earliest rows, so that rows added later do not change it."""
ID_WORDS = {"id", "ids", "uid", "uuid", "guid", "hash", "token", "chave"}


@dataclass(frozen=True)
class Unified:
    table: pd.DataFrame
    labels: dict[str, list[str]]
    """For each column of labels, the spellings that are left."""
    merged: dict[str, list[str]]
    """For each column of text, the keys of the labels that had several spellings."""
    findings: list[Finding]


def unify_labels(table: pd.DataFrame, study: DataStudy) -> Unified:
    """Merge the spellings of each label, in the columns of categories that the study may use."""
    merged: dict[str, list[str]] = {}
    labels, findings = {}, []
    unified = table.copy(deep=False)
    for name, column in table.items():
        if kind_of(column) != "text":
            continue
        merged[name] = []
        if keeps_spellings(name, study) or not _is_used(name, study) or not _holds_labels(column, study):
            continue
        codes, found = as_labels(column)
        if len(found) > MOST_LABELS:
            continue
        groups = {key: alike for key, alike in by_key(found).items() if len(alike) > 1}
        chosen = _chosen(groups, found, _in_time_order(codes, table, study)) if groups else {}
        labels[name], merged[name] = [label for label in found if label not in chosen], list(groups)
        if chosen:
            unified[name] = _replaced(column, codes, found, chosen)
            findings.append(_finding(name, codes, found, chosen))
    return Unified(unified, labels, merged, findings)


def as_in_training(table: pd.DataFrame, labels: Mapping[str, list[str]]) -> tuple[pd.DataFrame, dict[str, Remark]]:
    """Return new rows with training's spelling of each label, and a remark on each column that this changed."""
    unified, remarks = table.copy(deep=False), {}
    for name, known in labels.items():
        if name in table and kind_of(table[name]) == "text":
            codes, found = as_labels(table[name])
            if chosen := taken_for(found, known):
                unified[name] = _replaced(table[name], codes, found, chosen)
                remarks[name] = respelt(name, codes, found, chosen)
    return unified, remarks


def keeps_spellings(name: str, study: DataStudy) -> bool:
    """Whether a column's spellings are different values: the study says or shows so, or they are ids."""
    kept = study.keep_spellings
    if kept is True or fold(name) in map(fold, kept or ()) or any(_tells_spellings_apart(name, study)):
        return True
    if fold(name) in _roles(study):
        return False
    ids = [*study.key, *(() if isinstance(study, TableStudy) else study.label_columns())]
    return fold(name) in map(fold, ids) or not ID_WORDS.isdisjoint(words_of(name))


def _tells_spellings_apart(name: str, study: DataStudy) -> Iterator[bool]:
    """Yield whether each `order` or `map` of the column gives two spellings of a label different places or values."""
    features = (study.features or {}) if isinstance(study, TableStudy) else {}
    orders = [how.order for column, how in features.items() if how.order and fold(column) == fold(name)]
    maps = [step.action for step in study.prepare if step.action.key == "map"]
    listings = [{label: place for place, label in enumerate(order)} for order in orders]
    listings += [vars(step)["values"] for step in maps if fold(vars(step)["column"]) == fold(name)]
    for listing in listings:
        yield any(len({listing[label] for label in alike}) > 1 for alike in by_key(listing).values())


def _roles(study: DataStudy) -> set[str]:
    return {fold(name) for name in (study.outcome, *study.groups) if name}


def _is_used(name: str, study: DataStudy) -> bool:
    if fold(name) in _roles(study) or any(fold(name) in fold(step.model_dump()) for step in study.prepare):
        return True
    if not isinstance(study, TableStudy) or fold(name) in map(fold, study.exclude):
        return False
    return not study.features or fold(name) in map(fold, study.features)


def _holds_labels(column: pd.Series, study: DataStudy) -> bool:
    """Sentences are no labels, and nor are names or serial codes, which hardly ever come back."""
    if fold(column.name) in _roles(study):
        return True
    if is_free_text(column):
        return False
    seen = glance(column)
    if len(set(map(label_key, seen.unique()))) <= max(ALWAYS_FEW, len(seen) / 2):
        return True
    return column.nunique() <= column.count() / 2


def _in_time_order(codes: np.ndarray, table: pd.DataFrame, study: DataStudy) -> np.ndarray:
    time = find_column(study.time, table.columns) if study.time else None
    if time is None or kind_of(table[time]) == "text":
        return codes
    return codes[np.argsort(table[time].to_numpy(), kind="stable")]


def _chosen(groups: dict[str, list[str]], found: list[str], codes: np.ndarray) -> dict[str, str]:
    """Return the spelling that replaces each of the others. `codes` are the rows' positions in `found`."""
    numbers = {label: number for number, alike in enumerate(groups.values()) for label in alike}
    group_of = np.array([*(numbers.get(label, -1) for label in found), -1])[codes]
    earliest = pd.Series(codes[group_of >= 0]).groupby(group_of[group_of >= 0]).head(EARLIEST_ROWS)
    early = {found[code] for code in earliest.unique()}
    best = {key: best_spelling(early.intersection(alike)) for key, alike in groups.items()}
    return {label: best[key] for key, alike in groups.items() for label in alike if label != best[key]}


def _replaced(column: pd.Series, codes: np.ndarray, found: list[str], chosen: dict[str, str]) -> pd.Series:
    spelt = pd.array([chosen.get(label, label) for label in found], "str")
    return pd.Series(spelt.take(codes, allow_fill=True), column.index)


def _finding(name: str, codes: np.ndarray, found: list[str], chosen: dict[str, str]) -> Finding:
    rows = dict(zip(found, np.bincount(codes[codes >= 0]).tolist(), strict=True))
    return warning(
        "labels-merged",
        "In {column}, labels that differ only by case, accents or spacing were taken as one: {merged}. To keep them "
        "apart, list the column under keep_spellings.",
        column=name,
        merged=[
            text("'{label}' as '{known}' ({n:row|rows})", label=label, known=chosen[label], n=rows[label])
            for label in sorted(chosen, key=lambda label: -rows[label])
        ],
    )
