"""The transformer that turns a table's rows into a matrix, and is stored with the model."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from igarape.core.errors import DataError, listed
from igarape.core.findings import Finding
from igarape.core.text import Text, text
from igarape.data.columns.remarks import row_notes, summed_up
from igarape.ml.preprocessing.categories import UNSEEN, CategoryCoder
from igarape.ml.preprocessing.numbers import DATE_PARTS, NumberCoder
from igarape.ml.preprocessing.powers import PowerCoder
from igarape.ml.preprocessing.words import WordCoder
from igarape.storage.codec import stored

Coder = NumberCoder | PowerCoder | CategoryCoder | WordCoder
MOST_DENSE_INDICATORS = 100
CELLS_PER_BLOCK = 2**20
"""A block is filled column by column and then copied across, which is quick only while it fits in the cache."""


@stored("encoder")
class Encoder(TransformerMixin, BaseEstimator):
    """Fills, encodes and scales the columns of a frame.

    `treatments` maps each column to the keys of a `Treatment`, as plain values. `encode` is settled beforehand, so
    that every fold treats a column alike. A column is left unscaled unless it has a `scale`.
    """

    def __init__(self, treatments: dict[str, dict[str, Any]]) -> None:
        self.treatments = treatments

    @property
    def columns(self) -> list[str]:
        return list(self.treatments)

    def fit(self, rows: pd.DataFrame, y: object = None) -> Self:
        self._require_columns(rows)
        self.coders_ = [coder for name, how in self.treatments.items() for coder in _learn(rows[name], how)]
        return self

    def transform(self, rows: pd.DataFrame) -> np.ndarray | sparse.csr_matrix:
        """Return float64 rows: sparse when there is free text or a great many categories."""
        self._require_columns(rows)
        if self.is_sparse():
            return sparse.hstack([_sparse(coder, rows[coder.column]) for coder in self.coders_], format="csr")
        width = len(self.origins())
        matrix = np.empty((len(rows), width))
        step = max(4096, CELLS_PER_BLOCK // width)
        inputs = [rows[coder.column] for coder in self.coders_]
        for start in range(0, len(rows), step):
            block = matrix[start : start + step]
            outputs = [
                _dense(coder, column.iloc[start : start + step])
                for coder, column in zip(self.coders_, inputs, strict=True)
            ]
            block[:] = np.vstack(outputs, dtype=np.float64).T
        return matrix

    def table(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return the encoded rows to be read: a column per output or, when sparse, a row per cell that is not zero."""
        names = self.get_feature_names_out()
        if self.is_sparse():
            cells = sparse.coo_matrix(self.transform(rows))
            output = pd.Categorical.from_codes(cells.col, names)
            return pd.DataFrame({"row": rows.index[cells.row], "feature": output, "value": cells.data}, copy=False)
        outputs = [output for coder in self.coders_ for output in _dense(coder, rows[coder.column])]
        return pd.DataFrame(dict(zip(names, outputs, strict=True)), index=rows.index, copy=False)

    def is_sparse(self) -> bool:
        indicators = sum(len(coder.names()) for coder in self.coders_ if _is_onehot(coder))
        return indicators > MOST_DENSE_INDICATORS or any(isinstance(coder, WordCoder) for coder in self.coders_)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Return names such as `area`, `biome=Pampa`, `day (month)` and `message: free`, no two alike."""
        names: dict[str, None] = {}
        for name in (name for coder in self.coders_ for name in coder.names()):
            while name in names:
                name += "'"
            names[name] = None
        return np.array(list(names), object)

    def labels(self) -> dict[str, Text]:
        """Return what people read for each of `get_feature_names_out`."""
        labels = [label for coder in self.coders_ for label in coder.labels()]
        return dict(zip(self.get_feature_names_out(), labels, strict=True))

    def origins(self) -> list[str]:
        """Return the column that each output comes from."""
        return self._per_output([coder.column for coder in self.coders_]).tolist()

    def units(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each output's offset and scale: output = (value - offset) / scale."""
        units = [(0.0, 1.0) if isinstance(coder, WordCoder) else (coder.offset, coder.scale) for coder in self.coders_]
        offset, scale = self._per_output(units).T
        return offset, scale

    def compact(self, most_codes: int | None = None) -> "Encoder":
        """Return an unfitted encoder for trees, which need no scaling and do better with one code per category."""
        unscaled = {name: {**how, "scale": "none"} for name, how in self.treatments.items()}
        for how in unscaled.values():
            if how["encode"] == "onehot":
                how["encode"] = "ordinal" if "order" in how else "code"
                how |= {"most_codes": most_codes} if most_codes else {}
        return Encoder(unscaled)

    def polynomial(self, degree: int) -> "Encoder":
        """Return an unfitted encoder that also gives each number's powers, up to `degree`."""
        return Encoder(
            {
                name: {**how, "degree": degree} if how["encode"] == "number" else how
                for name, how in self.treatments.items()
            }
        )

    def categorical_mask(self) -> np.ndarray:
        """Return which outputs are codes with no order."""
        return self._per_output(
            [isinstance(coder, CategoryCoder) and coder.encoding == "code" for coder in self.coders_]
        )

    def notes(self, rows: pd.DataFrame) -> tuple[pd.Series, list[Finding]]:
        """Return a note per row, empty for most, and the findings that sum them up.

        A category that training never saw raises `DataError` here if its column says `unseen: stop`.
        """
        self._require_columns(rows)
        remarks = [remark for coder in self.coders_ for remark in coder.remarks(rows[coder.column])]
        return pd.Series(row_notes(remarks, len(rows)), rows.index, "str", "note"), list(summed_up(remarks))

    def _per_output(self, per_coder: list[Any]) -> np.ndarray:
        return np.repeat(per_coder, [len(coder.names()) for coder in self.coders_], axis=0)

    def _require_columns(self, rows: pd.DataFrame) -> None:
        if absent := [name for name in self.treatments if name not in rows.columns]:
            raise DataError(
                text(
                    "The model needs {absent}, but the columns are {columns}.",
                    absent=listed(absent),
                    columns=listed(rows.columns, most=20),
                )
            )


def _learn(column: pd.Series, treatment: dict[str, Any]) -> Iterator[Coder]:
    match treatment["encode"]:
        case "number":
            yield (plain := NumberCoder.learn(column, treatment))
            if treatment.get("marks_blanks"):
                yield NumberCoder.learn(column, {"scale": treatment.get("scale", "none")}, "missing")
            if "degree" in treatment:
                yield from PowerCoder.learn(plain, column, treatment["degree"], treatment.get("scale", "none"))
        case "date":
            parts = [NumberCoder.learn(column, treatment, part) for part in DATE_PARTS]
            yield from (coder for coder in parts if coder.part == "days" or coder.low < coder.high)
        case "counts" | "tfidf":
            yield WordCoder.learn(column, treatment)
        case _:
            yield CategoryCoder.learn(column, treatment)


def _is_onehot(coder: Coder) -> bool:
    return isinstance(coder, CategoryCoder) and coder.encoding == "onehot"


def _dense(coder: Coder, column: pd.Series) -> np.ndarray:
    """Return a row per output; indicators take one byte."""
    if isinstance(coder, CategoryCoder) and _is_onehot(coder):
        return (np.arange(len(coder.levels), dtype=np.int32)[:, None] == coder.codes(column)).view(np.uint8)
    return coder.encode(column)[None, :]


def _sparse(coder: Coder, column: pd.Series) -> sparse.csr_matrix:
    if isinstance(coder, WordCoder):
        return coder.encode(column)
    if isinstance(coder, CategoryCoder) and _is_onehot(coder):
        codes = coder.codes(column)
        seen = codes != UNSEEN
        starts = np.append(0, np.cumsum(seen))
        return sparse.csr_matrix((np.ones(starts[-1]), codes[seen], starts), (len(column), len(coder.levels)))
    return sparse.csr_matrix(coder.encode(column)[:, None])
