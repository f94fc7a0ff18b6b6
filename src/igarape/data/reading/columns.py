"""Giving a column its type, across all the stacked files at once."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from igarape.core.errors import DataError
from igarape.core.findings import note, warning
from igarape.core.names import is_code_name, words_of
from igarape.core.spellings import by_key, label_key
from igarape.core.text import text
from igarape.data.reading.cells import is_text, matches, spread
from igarape.data.reading.codes import code_among
from igarape.data.reading.column_chunk import ColumnChunk, ParseStats
from igarape.data.reading.numbers import plain_integers
from igarape.data.reading.quantities import proved_mark, read_numbers
from igarape.data.reading.raw_table import ColumnFormat, Request
from igarape.data.reading.shapes import TRUTHS
from igarape.data.reading.timestamps import proved_order, read_timestamps

SPELLINGS = "label-spellings"
"""The code of a finding that a run leaves to its `prepare` stage, which says what it merged."""
_MOST_LABELS, _MOST_LOST_ZEROS = 1000, 2
_DOCUMENTS = {"cnpj", "cpf", "cns", "nis", "ean", "gtin", "aih", "chave"}
_ROUNDED = r"\d[.,]\d{1,5}E\+[1-4]\d"
_DATE_NAME = re.compile(r"^dt|(^|[\W_])(data|date|dt|fecha)($|[\W_])", re.I)
_ANSWERS = TRUTHS | {"1": True, "yes": True, "sim": True, "y": True, "s": True, "t": True, "v": True}
_ANSWERS |= {"0": False, "no": False, "não": False, "nao": False, "n": False, "f": False}


@dataclass
class ColumnReader:
    """`survey` every column before `read`ing any: one column's cells may prove what another's leave in doubt."""

    name: str
    chunks: list[ColumnChunk]
    rule: ColumnFormat
    request: Request
    kind: str = "text"
    stats: ParseStats = field(default_factory=ParseStats)

    def survey(self) -> None:
        if self.rule.type in (None, "integer", "number"):
            for chunk in self.chunks:
                if is_text(chunk.column) and (whole := plain_integers(chunk.column)) is not None:
                    chunk.column = whole
        self.kind = {"integer": "number"}.get(self.rule.type or "", self.rule.type) or self._guess()
        for chunk in self.chunks:
            if self.kind == "number" and (mark := proved_mark(chunk)):
                chunk.part.decimals.add(mark)
            if self.kind == "date" and (order := proved_order(chunk)) is not None:
                chunk.part.day_orders.add(order)

    def read(self) -> Any:
        """Return the column's values, and let go of its cells."""
        values = self._read_anyhow() if self.request.tolerates(self.name) else self._read()
        whole = self.kind == "number" and values.dtype == np.int64
        empty = self.kind == "number" and self.rule.type is None and self.rule.lowest is None
        self.rule.type = "integer" if whole else None if empty else self.kind
        self.chunks = []
        return values

    def _read_anyhow(self) -> Any:
        """Keep as text what has no other reading, and report nothing: the model says which values it does not know."""
        try:
            return self._read()
        except DataError:
            self.kind = "text"
            return self._read()
        finally:
            self.stats = ParseStats()

    def _read(self) -> Any:
        if self.kind == "number":
            numbers = read_numbers(self.chunks, self.rule, self.request, self.stats)
            self._say_what_numbers_may_be(numbers)
            return numbers
        if self.kind == "date":
            return read_timestamps(self.chunks, self.rule, self.request, self.stats)
        if self.kind == "boolean":
            truths = np.concatenate([self._truths(chunk) for chunk in self.chunks])
            return truths if np.isnan(truths).any() else truths.astype(bool)
        if not self.request.predicting and len(self.chunks) > 1:
            self._find_lost_zeros()
        texts = pa.chunked_array([self._texts(chunk) for chunk in self.chunks], pa.large_string())
        if not self.request.predicting:
            self._learn_codes(texts)
            self._say_which_labels_look_alike()
        return pd.array(texts, dtype="str")

    def _guess(self) -> str:
        if any(re.search(chunk.part.publisher.codes, self.name, re.I) for chunk in self.chunks):
            return "text"
        total = sum(chunk.count() for chunk in self.chunks)
        if not total:
            stored = (chunk.stored for chunk in self.chunks if chunk.stored in ("date", "boolean"))
            return next(stored, "number")
        for kind in ("date", "number", "boolean"):
            share = sum(chunk.count(kind) for chunk in self.chunks) / total
            if share >= 0.5:
                return kind if self._is_meant_as(kind, share) else "text"
        return "text"

    def _is_meant_as(self, kind: str, share: float) -> bool:
        """With a few strays, a plain quantity or date stops the reading, and anything less plain is kept as text."""
        written = [chunk for chunk in self.chunks if not chunk.stored]
        if kind == "number" and any(map(_has_padded_codes, written)):
            return False
        if kind == "number" and self._holds_codes(written):
            return False
        if share == 1 or (kind == "date" and share >= 0.75):
            return True
        if kind == "number" and share >= 0.75 and self._is_quantity(written, share):
            return True
        strays = [
            stray for chunk in written for stray in chunk.cells.values.filter(chunk.meant & ~chunk.like(kind))[:3]
        ]
        self.stats.findings.append(
            warning(
                "mixed-column",
                "Column '{column}' was read as text, though most of it is not, because it also holds {strays}. If "
                "these mean a missing value, add them to 'missing'; to confirm it as text, set 'types'.",
                column=self.name,
                strays=[f"'{stray.as_py()[:40]}'" for stray in strays],
            )
        )
        return False

    def _holds_codes(self, written: list[ColumnChunk]) -> bool:
        if any(chunk.column.type == pa.float64() and chunk.count() for chunk in self.chunks):
            return False
        numerals = [chunk.cells.values.filter(chunk.numerals.any & chunk.meant) for chunk in written]
        if (code := code_among(self.name, pa.chunked_array(numerals, pa.large_string()))) is None:
            return False
        self.rule.like_numbers = True
        self.stats.findings.append(
            warning(
                "codes-as-text",
                "Column '{column}' was read as codes, since a number would lose the spelling of '{example}'. If it "
                "holds quantities, give it the type 'number' in 'types'.",
                column=self.name,
                example=code,
            )
        )
        return True

    def _is_quantity(self, written: list[ColumnChunk], share: float) -> bool:
        """Fractions, or many whole numbers of unlike lengths, make a quantity and not a code."""
        if any(chunk.column.type == pa.float64() and chunk.count() for chunk in self.chunks):
            return True
        found = [chunk.cells.values.filter(chunk.like("number")) for chunk in written]
        numbers = spread(pa.chunked_array(found, pa.large_string()), 2000)
        varied = len(pc.unique(numbers)) > 20 and len(pc.unique(pc.binary_length(numbers))) > 1
        return bool(matches(numbers, ".*[.,].*").any()) or (share >= 0.95 and varied)

    def _truths(self, chunk: ColumnChunk) -> np.ndarray:
        if chunk.stored == "boolean":
            return chunk.column.cast(pa.float64()).to_numpy()
        true, false = (
            chunk.cells.among((word for word, truth in _ANSWERS.items() if truth is side), any_case=True)
            for side in (True, False)
        )
        if (strays := chunk.meant & ~true & ~false).any():
            raise chunk.refusal(text("true and false"), strays)
        self.stats.gaps.update(chunk.cells.stats(chunk.gaps))
        return chunk.cells.per_row(np.where(chunk.meant, true, np.nan))

    def _texts(self, chunk: ColumnChunk) -> pa.Array:
        cells = chunk.cells
        if self.request.predicting and self.rule.like_numbers and chunk.column.type == pa.float64() and chunk.count():
            raise DataError(
                text(
                    "{name}: column '{column}' holds codes such as 1.10 or 1E10, but it was stored as numbers, which "
                    "lose their spelling. Save or read it as text.",
                    name=chunk.part.label,
                    column=self.name,
                )
            )
        least, most = self.rule.code_widths or (0, None)
        if least == most:  # A spreadsheet drops the zeros, also from the CSV that it saves.
            digits = pc.match_substring_regex(cells.values, r"^\d+$")
            cells.values = pc.if_else(digits, pc.utf8_lpad(cells.values, most, "0"), cells.values)
        elif most and chunk.stored and cells.numbers is not None and not np.isnan(cells.numbers).all():
            raise DataError(
                text(
                    "{name}: column '{column}' holds codes such as 012, but it was stored as numbers, which lose their "
                    "leading zeros. Save or read it as text.",
                    name=chunk.part.label,
                    column=self.name,
                )
            )
        texts = cells.texts(chunk.declared)
        if self.request.settings.trim or not is_text(chunk.column):
            return texts
        return pc.if_else(texts.is_valid(), chunk.column.cast(texts.type).combine_chunks(), texts)

    def _find_lost_zeros(self) -> None:
        """Where some files pad a code to one width and others have lost the zeros, have those put back."""
        each = [chunk.cells.values.filter(chunk.meant) for chunk in self.chunks]
        if not all(matches(values, r"\d+").all() for values in each):
            return
        widths = [(matches(values, r"0\d+").any(), pc.unique(pc.binary_length(values)).to_pylist()) for values in each]
        padded = {width for zeros, own in widths if zeros for width in own}
        every = {width for _, own in widths for width in own}
        if len(padded) == 1 and max(every) in padded and 0 < max(every) - min(every) <= _MOST_LOST_ZEROS:
            self.rule.code_widths = [*padded, *padded]
            self.stats.findings.append(
                note(
                    "lost-zeros",
                    "In column '{column}', shorter codes were given the leading zeros that other files have.",
                    column=self.name,
                )
            )

    def _learn_codes(self, texts: pa.ChunkedArray) -> None:
        """Remember the width of codes, so that `predict` can put back the zeros that a spreadsheet dropped."""
        sample = spread(texts, 2000)
        if matches(sample, r"0\d+").any():
            self.rule.code_widths = list(pc.min_max(pc.binary_length(texts)).as_py().values())
        elif self.rule.type is None and (
            marks := pc.unique(sample.filter(matches(sample, r"NA|N/A|NULL|null|NaN|nan|\?|#(NULO|NE)#?")))
        ):
            self.stats.findings.append(
                note(
                    "kept-marks",
                    "In the text of column '{column}', {marks} was kept as a value. If it means a missing one, add it "
                    "to 'missing'.",
                    column=self.name,
                    marks=[f"'{mark}'" for mark in marks.to_pylist()],
                )
            )

    def _say_which_labels_look_alike(self) -> None:
        distinct = [chunk.cells.values for chunk in self.chunks]
        if self.rule.type is not None or sum(map(len, distinct)) > _MOST_LABELS:
            return
        labels = pc.unique(pa.chunked_array(distinct)).drop_null().to_pylist()
        groups = by_key(labels)
        if alike := next((group for group in groups.values() if len(group) > 1), None):
            self.stats.findings.append(
                note(
                    SPELLINGS,
                    "In column '{column}', {labels} differ only by case, accents or spacing. A study takes such "
                    "labels as one, unless it sets 'keep_spellings'.",
                    column=self.name,
                    labels=[f"'{label}'" for label in alike],
                )
            )
        keys = {label_key(label): label for label in labels if len(label.rstrip(".")) > 2}
        if stopped := next((key for key in keys if key.endswith(".") and key.rstrip(".") in keys), None):
            self.stats.findings.append(
                warning(
                    "labels-alike",
                    "In column '{column}', {labels} differ only in a full stop, and were kept apart. If they are one "
                    "value, join them with a 'map' step.",
                    column=self.name,
                    labels=[f"'{keys[key]}'" for key in (stopped.rstrip("."), stopped)],
                )
            )

    def _say_what_numbers_may_be(self, numbers: np.ndarray) -> None:
        if self.request.predicting:
            signed = any(not chunk.stored and chunk.numerals.percent() for chunk in self.chunks)
            if signed != self.rule.percent and not np.isnan(numbers).all():
                self.stats.findings.append(
                    warning(
                        "percent",
                        "Column '{column}' has a % sign in only one of training and this file. 12% is read as 12, so "
                        "check that both use the same scale.",
                        column=self.name,
                    )
                )
        elif (is_code_name(self.name) or words_of(self.name) & _DOCUMENTS) and any(
            not each.stored and matches(each.cells.values, _ROUNDED).any() for each in self.chunks
        ):
            self.stats.findings.append(
                warning(
                    "rounded-codes",
                    "Column '{column}' has codes that a spreadsheet rounded, as in 1,23457E+13, so different ones now "
                    "look the same. Use the file as it was published.",
                    column=self.name,
                )
            )
        elif self.rule.type is None and _DATE_NAME.search(self.name) and _may_be_dates(numbers):
            self.stats.findings.append(
                warning(
                    "dates-as-numbers",
                    "Column '{column}' was read as numbers, which may be dates, such as 20240131 or a spreadsheet's "
                    "45322. If so, give it the type 'date' in 'types', or a format such as '%d%m%Y' or '%Y.%m'.",
                    column=self.name,
                )
            )


def _has_padded_codes(chunk: ColumnChunk) -> bool:
    """A lone `00` among numbers of several lengths is a zero."""
    values, codes = chunk.cells.values, chunk.numerals.codes & chunk.meant
    if not codes.any() or not matches(values.filter(codes), "0+").all() or is_code_name(chunk.name):
        return bool(codes.any())
    return len(pc.unique(pc.binary_length(values.filter(chunk.meant)))) == 1


def _may_be_dates(numbers: np.ndarray) -> bool:
    """Whether all are like 45322, 202401, 20240131, 31012024 or 2024.01."""
    values = numbers[~np.isnan(numbers)]

    def within(part: np.ndarray, least: float, most: float) -> bool:
        return len(part) > 0 and bool(least <= part.min() and part.max() <= most)

    return (
        any(within(values, *span) for span in ((2e4, 6e4), (190001, 210012), (19000101, 21001231)))
        or (within(values, 1_01_1900, 31_12_2100) and within(values % 10_000, 1900, 2100))
        or (within(values, 1800, 2100) and within(values % 1, 0.005, 0.125))
    )
