"""Files, as their publisher saved them, to one typed table."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from igarape.core.errors import DataError
from igarape.core.findings import Finding
from igarape.core.spellings import fold
from igarape.core.text import Text
from igarape.data.reading import summary
from igarape.data.reading.blockwise import blocks_of, read_blockwise
from igarape.data.reading.capacity import Sampler
from igarape.data.reading.cells import as_text, blanks_as_nulls, is_text
from igarape.data.reading.column_chunk import ParseStats
from igarape.data.reading.columnar import frame_part
from igarape.data.reading.containers import read_file, unpacked
from igarape.data.reading.lone_sentinels import note_lone_sentinel
from igarape.data.reading.offsets import SECOND_HOUR
from igarape.data.reading.parsed_files import ParsedFiles
from igarape.data.reading.publishers import UNKNOWN, Publisher
from igarape.data.reading.raw_table import RawTable, Request
from igarape.data.reading.rules import start_rules
from igarape.data.reading.settings import ReadSettings
from igarape.data.reading.stacking import align
from igarape.data.reading.titles import complete, year_label
from igarape.data.reading.typed_columns import read_columns
from igarape.storage.spill import Spill

SPELT_ROWS = 200_000
"""How many rows are spelt at a time, where they wait on disk."""


@dataclass(frozen=True)
class Reading:
    table: pd.DataFrame
    """Columns of float64, int64, bool, str or datetime64. Whole numbers and truth values with gaps are float64."""
    findings: list[Finding]
    decisions: list[Text]
    inferred_schema: dict[str, Any]
    """JSON: what was settled for each column, to be passed back when new files are read for `predict`."""
    parts: list[tuple[str, int]]
    """Each file's name and number of rows, in order."""
    spelt: pd.DataFrame | None = None
    """With `as_spelt`: the same rows, with the headers and cells as the file spelt them."""
    blocks: Callable[[], Iterator[pd.DataFrame]] | None = None
    """With a `spill`: gives the rows a block at a time. `table` then has their types and `attrs`, and no rows."""
    size: int = 0
    """With a `spill`: the bytes that all the rows would take."""
    publisher: Publisher = UNKNOWN
    year_label: str | None = None
    """That of a line above the header which gives each file one year."""

    @property
    def rows(self) -> int:
        return sum(rows for _, rows in self.parts)


def read_files(
    files: Sequence[tuple[str, Path]],
    settings: ReadSettings,
    *,
    inferred_schema: Mapping[str, Any] | None = None,
    as_spelt: bool = False,
    spill: Spill | None = None,
    parsed: ParsedFiles | None = None,
) -> Reading:
    """Read and stack `files`, each a name to show and the place of its bytes.

    With `inferred_schema`, they are new files for a trained model. Their columns get training's names and types, every
    row is read, and the study's layout is used only where a file's own cannot be worked out. A setting that differs
    from training's was given for these files, and is obeyed.

    With `spill`, the cells wait there and take their types a block at a time.
    `parsed` has the files that need no parsing.
    """
    request = Request(settings, inferred_schema, as_spelt, spill)
    if request.predicting:
        request = request.without("footer", "columns", "sample")
    sampler = Sampler(request.settings.sample)
    parts: list[RawTable] = []

    if sampler.size is not None:  # A sample is drawn across the files, so one file's share of it cannot be kept.
        parsed = None
    parse = partial(_parse, request=request, sampler=sampler, parts=parts)
    if parsed:
        parsed.parse_ahead(files, parse)
    for name, path in files:
        for part in parsed.tables(name, path, parse, spill) if parsed else parse(name, path):
            parts.append(_spilled(part, spill) if spill else part)
    reading = _assemble(parts, request)
    return replace(reading, findings=reading.findings + sampler.findings(reading.rows))


def conform(frame: pd.DataFrame, inferred_schema: Mapping[str, Any]) -> pd.DataFrame:
    """Return a frame that a caller made, with training's names and types, and its own index."""
    if frame.columns.empty:
        return frame
    table = _assemble([frame_part(frame)], Request(ReadSettings(), inferred_schema)).table
    return table.set_axis(frame.index)


def _parse(name: str, path: Path, request: Request, sampler: Sampler, parts: list[RawTable]) -> Iterator[RawTable]:
    """Yield a file's tables. The sample is drawn among the `parts`, to which the caller adds them."""
    with closing(unpacked(name, path, request)) as inner:
        for each in inner:
            yield from _read_parts(*each, request, sampler)
            sampler.draw(parts)
            sampler.file += 1


def _read_parts(name: str, path: Path, request: Request, sampler: Sampler) -> list[RawTable]:
    parts = _read_new(name, path, request, sampler) if request.predicting else read_file(name, path, request, sampler)
    for part in parts:
        part.file = sampler.file
        complete(part, request)
    return parts


def _spilled(part: RawTable, spill: Spill) -> RawTable:
    """Move its cells to disk, unless its reader has put them there already."""
    if part.columns and not spill.holds(part.lines):
        part.columns = spill.keep(pa.table(part.columns, list(map(str, range(len(part.columns)))))).columns
        part.lines = spill.numbers([part.lines], part.rows)
    return part


def _read_new(name: str, path: Path, request: Request, sampler: Sampler) -> list[RawTable]:
    """Try the study's layout and the file's own, and keep the one that finds more of training's columns."""
    attempts = [request.without("separator", "quote", "header", "sheet", "records"), request]
    # Only these choose among tables that look alike, or find the same columns wherever the rows start.
    if request.settings.sheet or request.settings.records or request.settings.layout:
        attempts.reverse()
    readings, errors = [], []
    for attempt in attempts[: 1 if attempts[0] == attempts[1] else 2]:
        try:
            readings.append(read_file(name, path, attempt, sampler))
        except DataError as error:
            errors.append(error)
    found = [sum(fold(column) in request.known for column in parts[0].names) for parts in readings]
    if errors and not any(found) and not any(parts[0].headerless for parts in readings):
        raise errors[-1]
    return readings[found.index(max(found))]


def _assemble(parts: list[RawTable], request: Request) -> Reading:
    spellings, findings = align(parts, request)
    spelt = _as_spelt(parts, request.spill) if request.as_spelt else None
    rules = start_rules(spellings, request, parts[0].name)
    typed = (
        read_blockwise(parts, rules, request, request.spill) if request.spill else read_columns(parts, rules, request)
    )
    table, rules, column_stats = typed.table, typed.rules, typed.stats
    of_files = summary.of_files(parts)
    publisher = parts[0].publisher if len({part.publisher.name for part in parts}) == 1 else UNKNOWN
    of_columns = summary.of_columns(column_stats, rules, publisher)
    if not request.predicting:
        _note_lone_sentinels(table, column_stats)
    if repeated := sorted({row for stats in column_stats.values() for row in stats.second_hour}):
        table.attrs[SECOND_HOUR] = repeated
    for rule in rules.values():
        rule.zero = list(publisher.zeros) if rule.zero is None and publisher.zeros else rule.zero
    return Reading(
        table,
        of_files.findings + findings + of_columns.findings + summary.of_totals(table, [part.rows for part in parts]),
        of_files.decisions + of_columns.decisions,
        {
            "columns": {name: asdict(rule) for name, rule in rules.items()},
            "headerless": parts[0].headerless,
            "settings": request.settings.stated(),
        },
        [(part.name, part.rows) for part in parts],
        spelt,
        typed.blocks,
        typed.size,
        publisher,
        year_label(parts),
    )


def _note_lone_sentinels(table: pd.DataFrame, column_stats: Mapping[str, ParseStats]) -> None:
    for name, stats in column_stats.items():
        for mark, row in stats.lone.items():
            if sum(other.gaps[mark] for other in column_stats.values()) == 1:
                note_lone_sentinel(table, name, row, float(mark))


def _as_spelt(parts: list[RawTable], spill: Spill | None) -> pd.DataFrame:
    headers: dict[str, str] = {}
    frames = []
    for part in (stretch for block in blocks_of(parts, SPELT_ROWS) for _, stretch in block) if spill else parts:
        own = list(zip(part.names, part.headers, part.columns, strict=False))  # Columns from title lines come last.
        headers = {**{name: header for name, header, _ in own}, **headers}
        frame = pd.DataFrame({name: _spelt_cells(column) for name, _, column in own})
        frames.append(spill.keep_texts(frame) if spill else frame)
    spelt = pd.concat(frames, ignore_index=True)
    return spelt.set_axis([headers[name] for name in spelt.columns], axis="columns")


def _spelt_cells(column: pa.ChunkedArray) -> pd.Series:
    if is_text(column) or pa.types.is_struct(column.type):
        return blanks_as_nulls(as_text(column).cast(pa.large_string())).to_pandas()
    return column.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get if column.null_count else None)
