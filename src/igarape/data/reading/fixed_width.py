"""Text whose fields stand at fixed positions, which the study gives in `layout`."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from statistics import median_low
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from igarape.core.errors import DataError
from igarape.core.findings import warning
from igarape.core.spellings import fold
from igarape.core.text import text
from igarape.data.reading.body import RaggedRow
from igarape.data.reading.capacity import Sampler, require_memory
from igarape.data.reading.cells import flags, matches
from igarape.data.reading.columnar import choose_columns
from igarape.data.reading.decoding import TextFile
from igarape.data.reading.fields import guess_separator
from igarape.data.reading.raw_table import RawTable, Request, Row
from igarape.data.reading.settings import ALIGNED, SPACES, ReadSettings, Span
from igarape.data.reading.shapes import BLANKS, GAPS, excerpt, is_word

_HEAD, _EDGE = 200, 10
"""How many lines show what a record looks like, and how many at each end may be something else."""
_BATCH_CHARACTERS = 1 << 24
_ADVICE = text(
    "Set 'layout' to each column's positions, counted from 1, as its publisher lists them: 'layout: {{day: 3-10, "
    "price: {{at: 11-23, decimals: 2}}}}'."
)


class _Line(NamedTuple):
    number: int
    text: str


def has_layout(opening: str, request: Request) -> bool:
    """Whether `layout` applies. A new file may instead be delimited, and name training's columns."""
    names = [fold(name.strip('" ')) for name in re.split("[,;|\t]", next(iter(opening.splitlines()), ""))]
    delimited = len(names) > 1 and not request.known.isdisjoint(names)
    return request.settings.layout is not None and (request.insists("layout") or not delimited)


@contextmanager
def asking_for_layout(file: TextFile, request: Request) -> Iterator[None]:
    """Stop a reading by separators if the lines are all of one length, and their fields run together or go blank."""
    settings = request.settings
    with closing(file.lines()) as lines:
        head = [line.text for line in islice(_written(lines), 40)]
    records = head[1:-1] if len(head) > 3 else head
    even = len(records) > 1 and len(set(map(len, records))) == 1 and not settings.separator
    if not even or (separator := guess_separator(head, settings.quote)) not in (None, SPACES, ALIGNED):
        yield
        return
    found = text(
        "{name} looks like fixed-width text: its lines have {length:,} characters and no separator.",
        name=file.name,
        length=len(records[0]),
    )
    named = len(head[0]) != len(records[0]) and not re.search(r"\d{6}", head[0])
    if settings.header is None and not named and all(_runs_together(line, separator) for line in records):
        raise DataError(
            text(
                "{found} {advice} If each line is a single value, set 'header: none' or 'header: 1'.",
                found=found,
                advice=_ADVICE,
            )
        )
    try:
        yield
    except RaggedRow as error:
        raise DataError(
            text(
                "{found} {advice} Parting its fields by spaces failed: {error}",
                found=found,
                advice=_ADVICE,
                error=error,
            )
        ) from None


def _runs_together(line: str, separator: str | None) -> bool:
    """Whether a line has more digits in a row than one value would."""
    if " " not in line.strip():
        return len(line) > 50 and re.search(r"\d{20}", line) is not None
    return re.search(r"(?<![.\d])\d{21}" if separator else r"\d{8}.*  |  .*\d{8}|\d{21}", line) is not None


def read_fixed_width(file: TextFile, request: Request, sampler: Sampler) -> RawTable:
    settings, part = request.settings, RawTable(file.name, usual_decimal=".")
    layout = settings.layout or {}
    spans = [list(layout.values())[at] for at in choose_columns(part, list(layout), request)]
    part.remarks.decisions.append(text("Fixed-width text in {encoding}.", encoding=file.encoding))
    with closing(file.lines()) as lines:
        written = _written(lines)
        head = list(islice(written, _HEAD + max(settings.header or [0])))
        if not head:
            raise DataError(text("{name} is empty. Download or export it again.", name=file.name))
        length = median_low(len(line.text) for line in head)
        sampler.expect(expected := file.path.stat().st_size / (length + 1))
        row_bytes = sum(9 + min(span.at[1], length) - min(span.at[0], length) for span in spans)
        require_memory(file.name, 1.5 * expected * sampler.share * row_bytes, settings)
        skipped = head[: max(settings.header or [0])]
        if not any(len(line.text) != length or _Shape(head).is_odd(line.text, "0H") for line in skipped):
            settings = request.without("header").settings  # A new file may lack the header that training's had.
        records = _records(head, written, part, settings)
        chunks: list[list[pa.Array]] = [[] for _ in spans]
        longest, count = 0, 0
        while batch := list(islice(records, _BATCH_CHARACTERS // length + 1)):
            texts, numbers = _chosen(batch, length, part, settings)
            longest, count = max(longest, max(len(line.text) for line in batch)), count + len(numbers)
            drawn = sampler.likely(numbers)
            part.lines, texts = np.concatenate([part.lines, numbers[drawn]]), texts.filter(drawn)
            for own, span in zip(chunks, spans, strict=True):
                own.append(_cut(texts, span))
    if not request.predicting:
        _require_fit(file.name, layout, longest, count)
    for name, span in zip(part.names, spans, strict=True):
        cells = pa.chunked_array(chunks.pop(0), pa.string())
        part.columns.append(cells if span.decimals is None else _numbers(cells, span.decimals, name, part, settings))
    return part


def _written(lines: Iterator[str]) -> Iterator[_Line]:
    return (_Line(number, line.rstrip("\r\n\x1a")) for number, line in enumerate(lines, 1) if line.strip(BLANKS))


class _Shape:
    """What the records have in common: the places of their digits, and perhaps their first character."""

    def __init__(self, lines: list[_Line]) -> None:
        inner = [line.text for line in lines[1:-1] or lines]
        places = Counter(at for line in inner for at, character in enumerate(line[:2000]) if character.isdigit())
        self.digits = {at for at, count in places.items() if count >= 0.7 * len(inner)}
        leads = {line[0] for line in inner}
        self.lead = leads.pop() if len(leads) == 1 else None

    def is_odd(self, line: str, usual_marks: str) -> bool:
        """Whether a line is no record. `usual_marks` are the characters that commonly open such a line."""
        other_lead = self.lead not in (None, line[0])
        lacking = {at for at in self.digits if not line[at : at + 1].isdigit()}
        if other_lead and self.lead in ("1", "D") and line[0] in usual_marks and len(lacking) * 10 > len(self.digits):
            return True
        worded = any(is_word(word[0]) and lacking & set(range(*word.span())) for word in re.finditer(r"\S+", line))
        return len(lacking) * 2 > len(self.digits) and (worded or (other_lead and line[0] in usual_marks))


def _records(head: list[_Line], rest: Iterator[_Line], part: RawTable, settings: ReadSettings) -> Iterator[_Line]:
    """Give the lines between the header and trailer records, as `header` and `footer` say or as their shape shows."""
    below = [line for line in head if line.number > max(settings.header or [0])]
    shape, start = _Shape(below), 0
    while settings.header is None and start < min(_EDGE, len(below) - 1) and shape.is_odd(below[start].text, "0H"):
        start += 1
    part.titles = [Row(number, [written]) for number, written in head[: len(head) - len(below) + start]]
    tail: deque[_Line] = deque()
    held = max(_EDGE, settings.footer or 0)
    for line in chain(below[start:], rest):
        tail.append(line)
        if len(tail) > held:
            yield tail.popleft()
    end = max(0, len(tail) - (settings.footer or 0))
    while settings.footer is None and end > 1 and shape.is_odd(tail[end - 1].text, "9T"):
        end -= 1
    yield from islice(tail, end)
    part.notes = [Row(number, [written]) for number, written in islice(tail, end, None)]
    if guessed := [*part.titles[len(head) - len(below) :], *(part.notes if settings.footer is None else ())]:
        part.remarks.findings.append(
            warning(
                "edge-records",
                "Left out header or trailer records, which are unlike the others: line {lines}, from '{start}'. To "
                "keep them, set 'header: none' and 'footer: 0'.",
                lines=[str(row.line) for row in guessed],
                start=excerpt(guessed[0].cells),
            )
        )


def _chosen(batch: list[_Line], length: int, part: RawTable, settings: ReadSettings) -> tuple[pa.Array, np.ndarray]:
    """Return the lines that `only` admits, and their numbers. One that ends within a number would misstate it."""
    texts, numbers = pa.array([line.text for line in batch], pa.string()), np.array([line.number for line in batch])
    lengths = pc.utf8_length(texts).to_numpy()
    sizes = pc.binary_length(texts).to_numpy()
    if (sizes == lengths).all():
        texts = texts.cast(pa.binary())  # Bytes are cut without counting characters from the start.
    kept = np.ones(len(batch), bool)
    for span in (settings.layout or {}).values():
        if span.only:  # YAML reads 01 as 1.
            kept &= matches(_cut(texts, span), rf"\s*0*(?:{'|'.join(map(re.escape, span.only))})\s*")
    for name, span in (settings.layout or {}).items():
        short = kept & (lengths >= span.at[0]) & (lengths < span.at[1])
        if span.decimals is not None and span.at[1] <= length and short.any():
            if settings.ragged != "drop":
                raise DataError(
                    text(
                        "{name}, line {line:d}: the line ends after {length} characters, within the number "
                        "'{column}'. Mend the line, or set 'ragged: drop' to leave it out.",
                        name=part.name,
                        line=numbers[short][0],
                        length=lengths[short][0],
                        column=name,
                    )
                )
            kept &= ~short
            part.remarks.findings.append(
                warning(
                    "ragged-dropped",
                    "Left out {n:row|rows} with the wrong number of fields: line {lines}.",
                    n=int(short.sum()),
                    lines=[str(number) for number in numbers[short]],
                )
            )
    shifted = kept & (lengths != length) & (sizes >= length)
    if shifted.any() and max((lengths[kept] == length).mean(), (sizes[kept] == length).mean()) >= 0.9:
        part.remarks.findings.append(
            warning(
                "uneven-lines",
                "Fields may be out of place where a line's length is unlike the others': line {lines}. Check them.",
                lines=[str(number) for number in numbers[shifted][:20]],
            )
        )
    return texts.filter(kept), numbers[kept]


def _cut(texts: pa.Array, span: Span) -> pa.Array:
    cut = pc.binary_slice if texts.type == pa.binary() else pc.utf8_slice_codeunits
    return cut(texts, span.at[0] - 1, span.at[1]).cast(pa.string())


def _require_fit(name: str, layout: dict[str, Span], longest: int, records: int) -> None:
    for column, span in layout.items():
        if span.only and not records:
            raise DataError(
                text(
                    "{name}: no line has the values that 'only' lists for '{column}'. Check them in 'layout'.",
                    name=name,
                    column=column,
                )
            )
        if span.at[0] > longest > 0:
            raise DataError(
                text(
                    "{name}: 'layout' starts '{column}' at position {at:d}, but the longest line has {longest:,} "
                    "characters. Check the positions, which are counted from 1.",
                    name=name,
                    column=column,
                    at=span.at[0],
                    longest=longest,
                )
            )


def _numbers(
    cells: pa.ChunkedArray, decimals: int, name: str, part: RawTable, settings: ReadSettings
) -> pa.ChunkedArray:
    """Put in the decimal point that a field implies. A number that has its own is taken as written."""
    written = pc.utf8_trim(cells.combine_chunks(), BLANKS)
    marks = [mark.lower() for mark in (*GAPS, "", *settings.missing_in(name))]
    written = pc.if_else(pc.is_in(pc.utf8_lower(written), pa.array(marks)), pa.scalar(None, pa.string()), written)
    if (strays := flags(written.is_valid()) & ~matches(written, r"[+-]? *\d*[.,]?\d+|\d+[+-]")).any():
        row = int(strays.argmax())
        raise DataError(
            text(
                "{name}: 'layout' makes '{column}' a number, but {place} has '{written}'. Check its positions. Leave "
                "out other types of record with 'only', 'header' or 'footer', and add what means a missing value to "
                "'missing'.",
                name=part.name,
                column=name,
                place=part.place(row),
                written=written[row].as_py(),
            )
        )
    negative, pointed = flags(pc.match_substring(written, "-")), matches(written, ".*[.,].*")
    digits = pc.replace_substring(pc.utf8_trim(written, "+- "), ",", ".").cast(pa.float64())
    numbers = digits.to_numpy(zero_copy_only=False) / np.where(pointed, 1, 10.0**decimals) * np.where(negative, -1, 1)
    whole = not decimals and not pointed.any() and not (abs(numbers) > 2**53).any()
    return pa.chunked_array([pa.array(numbers, from_pandas=True).cast(pa.int64() if whole else pa.float64())])
