"""A few values before and after they are filled, encoded and scaled."""

from collections.abc import Iterator
from itertools import islice
from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from igarape.core.arrays import sample
from igarape.core.contract import Table
from igarape.core.spellings import label
from igarape.core.text import Text, cell, joined, text
from igarape.ml.preprocessing.encoder import Encoder

ROWS, ROWS_TO_CHOOSE_FROM, MOST_FEATURES, LONGEST_TEXT = 3, 1000, 12, 30
WAYS = {
    "zscore": text("z-score"),
    "minmax": text("min-max"),
    "mean_norm": text("mean normalisation"),
    "number": text("not scaled"),
    "date": text("not scaled"),
    "onehot": text("one-hot"),
    "ordinal": text("ordinal code"),
    "code": text("category code"),
    "counts": text("word count"),
    "tfidf": text("TF-IDF"),
}


def before_and_after(encoder: Encoder, train: pd.DataFrame) -> Iterator[Table]:
    """Show a few values of each column, unless the model takes every column as it is.

    Each column's are drawn apart, so that a report that is passed on holds nobody's record.
    """
    ways = {name: _way(how) for name, how in encoder.treatments.items()}
    if set(ways.values()) == {"number"}:
        return
    rows = sample(train, ROWS_TO_CHOOSE_FROM)[encoder.columns]
    rows = pd.DataFrame({name: _examples(rows[name], seed) for seed, name in enumerate(rows)})
    matrix: Any = encoder.transform(rows)
    matrix = matrix.toarray() if sparse.issparse(matrix) else matrix
    names, origins, labels = encoder.get_feature_names_out(), np.array(encoder.origins(), object), encoder.labels()
    words, lines = dict(WAYS), []
    for at in islice(_outputs(ways, origins, matrix), MOST_FEATURES):
        column, name = origins[at], labels[names[at]]
        pairs = zip(rows[column].tolist(), matrix[:, at], strict=True)
        changes = [text("{before} → {after:.3g}", before=_shown(column, old), after=new) for old, new in pairs]
        lines.append([names[at], ways[column], *(change.say() for change in changes)])
        words |= {change.say(): change for change in changes} | {names[at]: name}
    headers = {"feature": text("Feature"), "treatment": text("Treatment")}
    headers |= {f"example_{number}": text("Example {number:d}", number=number) for number in range(1, len(rows) + 1)}
    yield Table(
        "encoding",
        pd.DataFrame(lines, columns=list(headers)),
        text("Before and after scaling and encoding"),
        text("A few values of each column: as the table has them, and then as the model gets them."),
        headers,
        words,
    )


def _examples(values: pd.Series, seed: int) -> Any:
    known = values.dropna() if values.count() >= ROWS else values
    return known.sample(min(ROWS, len(known)), random_state=seed).array


def _way(treatment: dict[str, Any]) -> str:
    is_scaled = treatment["encode"] in ("number", "date") and treatment.get("scale", "none") != "none"
    return treatment["scale" if is_scaled else "encode"]


def _outputs(ways: dict[str, str], origins: np.ndarray, matrix: np.ndarray) -> Iterator[int]:
    """Of a column's many categories or words, keep the one that is largest in each row."""
    for column, way in ways.items():
        own = np.flatnonzero(origins == column)
        is_many = way in ("onehot", "counts", "tfidf") and len(own) > ROWS
        yield from (pd.unique(own[matrix[:, own].argmax(axis=1)]) if is_many else own).tolist()


def _shown(column: str, value: Any) -> Text:
    if pd.isna(value):
        return text("(missing)")
    if isinstance(value, str):
        return cell(column, value if len(value) <= LONGEST_TEXT else shorten(value, LONGEST_TEXT, placeholder="…"))
    # A whole number gets no thousands mark: it may be a year or a code.
    return cell(column, label(value)) if isinstance(value, int | float) and value % 1 == 0 else joined(value)
