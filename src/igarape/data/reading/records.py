"""JSON and JSON Lines, with the replies of IBGE's SIDRA among them."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from igarape.core.errors import DataError, listed
from igarape.core.findings import warning
from igarape.core.text import joined, text
from igarape.data.fetching.replies import has_more_pages, only_a_page
from igarape.data.reading.body import column_of, read_body
from igarape.data.reading.capacity import Sampler, require_memory
from igarape.data.reading.decoding import TextFile
from igarape.data.reading.header import HEAD_ROWS, find_layout, too_wide
from igarape.data.reading.labels import distinct_names
from igarape.data.reading.publishers import SIDRA
from igarape.data.reading.raw_table import RawTable, Request, Row

_MEMORY_PER_BYTE = 8
"""What Python's own objects take, for each byte of JSON."""


class _TooDeep(Exception):
    pass


def read_json(file: TextFile, request: Request, sampler: Sampler) -> RawTable:
    settings, part = request.settings, RawTable(file.name, unit="", usual_decimal=".")
    require_memory(file.name, file.path.stat().st_size * _MEMORY_PER_BYTE, settings, divisible=False)
    try:
        documents = _documents(file)
        _check_depth(documents, settings.limits.nesting)
    except (_TooDeep, RecursionError):
        raise DataError(
            text(
                "{name} nests lists and objects more than {most} deep. If it is a table, raise "
                "'source.limits.nesting'.",
                name=file.name,
                most=settings.limits.nesting,
            )
        ) from None
    part.remarks.decisions.append(text("JSON in {encoding}.", encoding=file.encoding))
    rows = documents if len(documents) != 1 else _find_rows(documents[0], part, settings.records)
    if (
        rows not in (documents, documents[0])
        and has_more_pages(documents[0])
        and settings.records is None
        and not request.predicting
    ):
        raise DataError(joined(only_a_page(file.name), text("To read this page alone, set 'records'.")))
    if not rows:
        raise DataError(text("{name} holds no records. Check the query or the export that made it.", name=file.name))
    if all(isinstance(row, list) for row in rows):
        _from_lists(rows, part, request, sampler)
    elif (odd := next((at for at, row in enumerate(rows) if not isinstance(row, dict)), None)) is not None:
        raise DataError(
            text(
                '{name}, record {record:d}: expected an object such as {{"a": 1}}, but found {found}.',
                name=file.name,
                record=odd + 1,
                found=repr(rows[odd])[:60],
            )
        )
    else:
        _from_records(rows, part, request)
    return part


def _documents(file: TextFile) -> list[Any]:
    """Parse one document, or the one on each line."""
    content = "".join(file.lines())
    decoder, documents, position = json.JSONDecoder(object_pairs_hook=_without_repeats), [], 0
    try:
        while position < len(content):
            if content[position].isspace():
                position += 1
            else:
                document, position = decoder.raw_decode(content, position)
                documents.append(document)
    except json.JSONDecodeError as error:
        found = content[error.pos : error.pos + 20].partition("\n")[0]
        raise DataError(
            text(
                "{name}, line {line:d}: this is not valid JSON ({reason}, at {found}). JSON allows no comments, single "
                "quotes or commas after the last item. Mend the file, or download it again if it is cut.",
                name=file.name,
                line=error.lineno,
                reason=error.msg,
                found=repr(found),
            )
        ) from None
    except ValueError as error:
        raise DataError(joined(file.name, error, by=": ")) from None
    return documents


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        repeated = [key for key, value in pairs if record[key] != value]
        if repeated:
            raise ValueError(
                text("one object gives two values for {repeated}. Keep one of them.", repeated=listed(repeated))
            )
    return record


def _check_depth(level: list[Any], most: int) -> None:
    for _ in range(most):
        inside = (item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list))
        level = [item for items in inside for item in items if type(item) in (dict, list)]
    if level:
        raise _TooDeep


def _find_rows(document: Any, part: RawTable, place: str | None) -> list[Any]:
    tables = dict(_tables(document, ""))
    if place is not None and place not in tables:
        raise DataError(
            text(
                "{name} has no list of records at '{place}'. It has them at: {tables}.",
                name=part.name,
                place=place,
                tables=listed(tables),
            )
        )
    if not tables:
        if any(isinstance(value, dict | list) for value in document.values()) or not document:
            raise DataError(
                text(
                    "{name} holds no table: expected a list of records, or a list of values per column.", name=part.name
                )
            )
        return [document]
    place = max(tables, key=lambda key: _size(tables[key])) if place is None else place
    if place:
        part.remarks.decisions.append(text("The rows are at '{place}'.", place=place))
    others = [key for key, rows in tables.items() if key != place and len(rows) > 1 and not key.endswith("fields")]
    if others and _size(tables[place]) == max(map(_size, tables.values())):
        part.remarks.findings.append(
            warning(
                "which-records",
                "The list at '{place}' was read, and there are others: {others}. Choose with 'records'.",
                place=place,
                others=[f"'{key}'" for key in others],
            )
        )
    return tables[place]


def _size(rows: list[Any]) -> tuple[bool, int]:
    """A list that describes the columns, as CKAN's does, may be longer than the list of rows."""
    describes = bool(rows) and isinstance(rows[0], dict) and "type" in rows[0] and len(rows[0]) <= 3
    return not describes or "properties" in rows[0], len(rows)


def _tables(value: Any, place: str) -> Iterator[tuple[str, list[Any]]]:
    """Give everything in a document that is shaped like a table, as a list of rows, with its place."""
    if isinstance(value, list):
        wrapped = [item for item in value if isinstance(item, list) and item and isinstance(item[0], dict)]
        if wrapped:
            for position, item in enumerate(value):
                yield from _tables(item, f"{place}.{position}".lstrip("."))
        elif not place or (value and isinstance(value[0], dict | list)):
            yield place, value
    elif isinstance(value, dict):
        if (rows := _transposed(value)) is not None:
            yield place, rows
        else:
            for key, item in value.items():
                yield from _tables(item, f"{place}.{key}".lstrip("."))


def _transposed(block: dict[str, Any]) -> list[Any] | None:
    """Return the rows of an object that keeps its table by column, as pandas and many services write it."""
    names, data, columns = block.get("columns"), block.get("data"), list(block.values())
    if isinstance(names, list) and isinstance(data, list) and all(isinstance(row, list) for row in data):
        fitting = all(len(row) == len(names) for row in data)
        return [dict(zip(map(str, names), row, strict=True)) for row in data] if fitting else None
    if columns and all(isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns):
        if not all(key.isdecimal() for key in columns[0]):
            return [{"key": key, **record} for key, record in block.items()] if len(columns) > 1 else None
        columns = [[column[key] for key in columns[0]] for column in columns]
    if not columns or not all(isinstance(column, list) and len(column) == len(columns[0]) for column in columns):
        return None
    if any(isinstance(cell, dict | list) for column in columns for cell in column[:1]):
        return None
    return [dict(zip(block, row, strict=True)) for row in zip(*columns, strict=True)]


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value
    return flat


def _from_records(rows: list[dict[str, Any]], part: RawTable, request: Request) -> None:
    rows = [_flat(row) if not {dict, list}.isdisjoint(map(type, row.values())) else row for row in rows]
    keys = list(dict.fromkeys(key for row in rows for key in row))
    if not keys:
        raise DataError(
            text("{name} holds only empty records. Check the query or the export that made it.", name=part.name)
        )
    if len(keys) > request.settings.limits.columns:
        raise too_wide(part, len(keys), request)
    require_memory(part.name, 16 * len(rows) * len(keys), request.settings, divisible=False)
    part.headers = [key.encode(errors="replace").decode() for key in keys]
    if "V" in keys and {"NC", "NN", "MC", "MN", "D1C", "D1N"}.intersection(keys):
        part.publisher, part.decimals = SIDRA, {"."}
        if rows[0].get("V") == "Valor":
            part.headers, rows = [str(rows[0].get(key, key)) for key in keys], rows[1:]
    part.names, findings = distinct_names(part.headers)
    part.remarks.findings += findings
    part.columns = [column_of([row.get(key) for row in rows]) for key in keys]
    part.lines = np.arange(1, len(rows) + 1)


def _from_lists(lists: list[list[Any]], part: RawTable, request: Request, sampler: Sampler) -> None:
    if (odd := next((at for at, cells in enumerate(lists) if len(cells) != len(lists[0])), None)) is not None:
        raise DataError(
            text(
                "{name}, record {record:d}: found {n} values, after {first} in the first.",
                name=part.name,
                record=odd + 1,
                n=len(lists[odd]),
                first=len(lists[0]),
            )
        )
    rows = [Row(at, cells) for at, cells in enumerate(lists, 1)]
    layout = find_layout(rows[:HEAD_ROWS], part, request)
    sampler.expect(len(rows))
    read_body(rows[layout.start :], layout, part, request, sampler)
