"""What `predict` says of its input: a note on each row concerned, and a few findings that sum the notes up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from igarape.core.findings import Finding, warning
from igarape.core.spellings import label
from igarape.core.text import LIST_LENGTH, Label, Text, text

MOST_COUNTED = 1000
"""Up to so many values keep their counts in a finding, so that those of several blocks can be added."""


@dataclass(frozen=True)
class Remark:
    """Something to say of one column in some rows: a note for each of them, or one for all, and a summary."""

    code: Literal["filled", "outside-range", "clipped", "unseen-category", "unseen-words", "respelt"]
    rows: np.ndarray
    notes: np.ndarray | Label
    summary: Text


def filled(column: str, rows: np.ndarray, fill: object) -> Remark:
    summary = text("{column} with {fill} ({n:row|rows})", column=column, fill=fill, n=len(rows))
    return Remark("filled", rows, text("{column} missing, filled with {fill:.12g}", column=column, fill=fill), summary)


def row_notes(remarks: Sequence[Remark], count: int) -> np.ndarray:
    """Return what the remarks say of each of `count` rows; for most, nothing."""
    notes, noted = np.full(count, "", object), np.zeros(count, bool)
    for remark in remarks:
        notes[remark.rows[noted[remark.rows]]] += "; "
        notes[remark.rows] += str(remark.notes) if isinstance(remark.notes, Text) else remark.notes
        noted[remark.rows] = True
    return notes


def summed_up(remarks: Sequence[Remark]) -> Iterator[Finding]:
    """What any column may meet with is said once for them all, starting with the column that has the most of it."""
    for code in dict.fromkeys(remark.code for remark in remarks):
        alike = sorted((remark for remark in remarks if remark.code == code), key=lambda remark: -len(remark.rows))
        facts = {"n": sum(len(remark.rows) for remark in alike), "columns": [remark.summary for remark in alike]}
        match code:
            case "filled":
                yield warning(code, "{n:missing value was|missing values were} filled: {columns}.", **facts)
            case "outside-range":
                yield warning(code, "{n:value is|values are} outside the training range: {columns}.", **facts)
            case "clipped":
                yield warning(code, "{n:value was|values were} clipped to the training range: {columns}.", **facts)
            case _:
                yield from (Finding(code, remark.summary) for remark in alike)


def respelt(column: str, codes: np.ndarray, labels: list[str], known: dict[str, str]) -> Remark:
    """Say which rows' labels were taken for a `known` spelling. `codes` are the rows' positions in `labels`."""
    rows = np.flatnonzero(np.array([*(value in known for value in labels), False])[codes])
    values = pd.Series(labels).take(codes[rows])
    summary = text(
        "{column} is spelt otherwise than in training, and was read with {merged}.",
        column=column,
        merged=[
            text("'{label}' as '{known}' ({n:row|rows})", label=value, known=known[value], n=n)
            for value, n in values.value_counts().items()
        ],
    )
    notes = {
        value: str(text("{column} '{label}' taken for '{known}'", column=column, label=value, known=spelling))
        for value, spelling in known.items()
    }
    return Remark("respelt", rows, values.map(notes).to_numpy(object), summary)


def counted(counts: pd.Series) -> object:
    """Return values with their numbers of rows, to stand in a sentence, which shows the first few."""
    kept = counts if len(counts) <= MOST_COUNTED else counts.iloc[:LIST_LENGTH]
    shown = [text("{value} ({n:row|rows})", value=label(value), n=n) for value, n in kept.items()]
    rest = len(counts) - len(shown)
    return text("{shown} and {rest} more", shown=shown, rest=rest) if rest else shown
