"""Giving each label of a table one spelling: in training, and in the rows given to `predict`."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from igarape.core.findings import Finding, warning
from igarape.core.names import find_column, words_of
from igarape.core.spellings import best_spelling, by_key, fold, label_key, taken_for
from igarape.core.text import text
from igarape.core.threads import in_order
from igarape.data.blocks import Blocks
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
class Spellings:
    labels: dict[str, list[str]]
    """For each column of labels, the spellings that are left."""
    merged: dict[str, list[str]]
    """For each column of text, the keys of the labels that had several spellings."""
    chosen: dict[str, dict[str, str]]
    """For each column that has any, the spelling that replaces each of the others."""
    findings: list[Finding]

    def applied(self, rows: pd.DataFrame) -> pd.DataFrame:
        unified = rows.copy(deep=False)
        for name, chosen in self.chosen.items():
            unified[name] = _replaced(rows[name], *as_labels(rows[name]), chosen)
        return unified


@dataclass(frozen=True)
class Unified(Spellings):
    table: pd.DataFrame


def unify_labels(table: pd.DataFrame, study: DataStudy) -> Unified:
    """Merge the spellings of each label, in the columns of categories that the study may use."""
    spellings = choose_spellings(Blocks.of(table), study)
    return Unified(**vars(spellings), table=spellings.applied(table))


def choose_spellings(table: Blocks, study: DataStudy) -> Spellings:
    first = table.first()
    texts = [name for name, column in first.items() if kind_of(column) == "text"]
    used = [name for name in texts if not keeps_spellings(name, study) and _is_used(name, study)]
    time = find_column(study.time, first.columns) if study.time else None
    time = time if time and kind_of(first[time]) != "text" else None
    spellings = Spellings({}, {name: [] for name in texts}, {}, [])
    for name, (rows, seen) in _surveyed(table, used).items():
        if not (fold(name) in _roles(study) or _holds_labels(seen, rows)):
            continue
        groups = {key: alike for key, alike in by_key(rows).items() if len(alike) > 1}
        chosen = _chosen(groups, _earliest(table, name, time, groups)) if groups else {}
        spellings.labels[name], spellings.merged[name] = [label for label in rows if label not in chosen], list(groups)
        if chosen:
            spellings.chosen[name] = chosen
            spellings.findings.append(_finding(name, rows, chosen))
    return spellings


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


def _holds_labels(seen: pd.Series, rows: Counter[str]) -> bool:
    """Sentences are no labels, nor are names and serial codes, which hardly ever come back."""
    repeated = len(rows) <= rows.total() / 2
    return not is_free_text(seen) and (
        repeated or len(set(map(label_key, seen.unique()))) <= max(ALWAYS_FEW, len(seen) / 2)
    )


def _surveyed(table: Blocks, names: list[str]) -> dict[str, tuple[Counter[str], pd.Series]]:
    """Return each label's rows and a `glance`, for the columns that have at most `MOST_LABELS`."""
    counts: dict[str, Counter[str]] = {name: Counter() for name in names}
    glances: dict[str, list[pd.Series]] = {name: [] for name in names}

    def counted(block: pd.DataFrame) -> dict[str, tuple[pd.Series, pd.Series]]:
        found, every = {}, max(table.rows // (len(block) or 1), 1)
        for name in list(counts):
            seen = glance(block[name])
            share = seen.take(np.arange(0, len(seen), every))  # A slice would hold on to all the block's texts.
            found[name] = block[name].value_counts(sort=False).head(MOST_LABELS + 1), share
        return found

    for found in in_order(counted, table.read(names) if names else (), table.rows):
        for name in list(counts):
            counts[name].update(found[name][0].to_dict())
            glances[name].append(found[name][1])
            if len(counts[name]) > MOST_LABELS:
                del counts[name]
    return {name: (rows, glance(pd.concat(glances[name]))) for name, rows in counts.items()}


def _earliest(table: Blocks, name: str, time: str | None, groups: dict[str, list[str]]) -> set[str]:
    """Return the spellings that each group of them has in its earliest rows."""
    keys = {label: key for key, alike in groups.items() for label in alike}

    def first_rows(rows: pd.DataFrame) -> pd.DataFrame:
        rows = rows.sort_values(time, kind="stable") if time else rows
        return rows.groupby(rows[name].map(keys).to_numpy()).head(EARLIEST_ROWS)

    blocks = table.read([name, time] if time else [name])
    return set(first_rows(pd.concat([first_rows(block[block[name].isin(keys)]) for block in blocks]))[name])


def _chosen(groups: dict[str, list[str]], early: set[str]) -> dict[str, str]:
    """Return the spelling that replaces each of the others."""
    best = {key: best_spelling(early.intersection(alike)) for key, alike in groups.items()}
    return {label: best[key] for key, alike in groups.items() for label in alike if label != best[key]}


def _replaced(column: pd.Series, codes: np.ndarray, found: list[str], chosen: dict[str, str]) -> pd.Series:
    spelt = pd.array([chosen.get(label, label) for label in found], "str")
    return pd.Series(spelt.take(codes, allow_fill=True), column.index)


def _finding(name: str, rows: Mapping[str, int], chosen: dict[str, str]) -> Finding:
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
