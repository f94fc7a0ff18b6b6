"""The requests and replies of MLflow's `/invocations`. Values are only moved here: the reader gives them meaning."""

import csv
import json
import re
from collections import Counter
from collections.abc import Sequence
from io import StringIO
from typing import Any

import numpy as np
import pandas as pd
from mlflow.pyfunc import scoring_server

from igarape.core.encodings import decoded
from igarape.core.errors import DataError, listed
from igarape.data.reading.fields import guess_separator

FORMS = ("dataframe_records", "dataframe_split", "instances", "inputs")
VERSION = scoring_server.VERSION
_BLANK_ROW = re.compile(rb'\n *[",;\t|][ ",;\t|]*\r?(\n|$)')


def json_object(body: bytes) -> dict[str, Any] | None:
    """Return the body if it is one JSON object. Anything else is for the reader to take or to refuse."""
    try:
        document = json.loads(body, object_pairs_hook=_object)
    except (ValueError, RecursionError):
        return None
    return document if isinstance(document, dict) else None


def is_wrapped(document: dict[str, Any]) -> bool:
    """Whether the request names its form. MLflow answers a bare object of columns with a bare list."""
    return any(form in document for form in FORMS)


def records(document: dict[str, Any], inputs: Sequence[str]) -> list[Any]:
    """Return the rows of any of MLflow's forms as records. `inputs` are the columns that the model reads."""
    forms = [form for form in FORMS if form in document]
    if len(forms) > 1:
        raise DataError(f"The request has both {listed(forms)}. Send the rows in one of them.")
    if not forms:
        return _from_columns(document, "its top level")
    form, rows = forms[0], document[forms[0]]
    if form == "dataframe_split":
        return _from_split(rows)
    if isinstance(rows, dict):
        return _from_columns(rows, f"'{form}'")
    rows = rows if isinstance(rows, list) else [rows]
    if not rows or any(isinstance(row, dict) for row in rows):
        return rows
    if len(inputs) != 1 or any(isinstance(row, list) and len(row) != 1 for row in rows):
        raise DataError(
            f"The request's '{form}' has values with no column names, and the model reads {listed(inputs, most=20)}. "
            'Send records, such as [{"column": 1}].'
        )
    return [{inputs[0]: row[0] if isinstance(row, list) else row} for row in rows]


def csv_with_blank_rows(body: bytes) -> list[Any] | None:
    """Return the records of a plain CSV that has a row of nothing but blanks, as `DataFrame.to_csv` writes one.

    The reader skips such a line of a file. Here a client matches predictions to its rows by position.
    """
    if not _BLANK_ROW.search(body):
        return None
    try:
        content = decoded(body)[0]
        found = guess_separator(content.splitlines()[:100], '"')
        separator = found if found in (";", "\t", "|") else ","
        names, *rows = filter(None, csv.reader(StringIO(content, newline=""), delimiter=separator))
    except (ValueError, csv.Error):
        return None
    plain = len(set(names)) == len(names) and all(names[1:]) and all(len(row) == len(names) for row in rows)
    return [dict(zip(names, row, strict=True)) for row in rows] if plain else None


def reply(output: np.ndarray | pd.DataFrame, *, wrapped: bool) -> str:
    if isinstance(output, np.ndarray) and output.dtype == object:
        output = np.array([None if value is pd.NA else value for value in output], object)
    written = StringIO()
    write = scoring_server.predictions_to_json if wrapped else scoring_server.unwrapped_predictions_to_json
    write(output, written)
    return written.getvalue()


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        _require_distinct([key for key, _ in pairs])
    return record


def _require_distinct(names: Sequence[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise DataError(f"The request names {listed(repeated)} twice. Keep one.")


def _from_split(split: Any) -> list[Any]:
    names, rows = (split.get("columns"), split.get("data")) if isinstance(split, dict) else (None, None)
    if not isinstance(names, list) or not isinstance(rows, list):
        raise DataError(
            "The request's 'dataframe_split' needs two lists, as in " + '{"columns": ["a", "b"], "data": [[1, 2]]}.'
        )
    names = [str(name) for name in names]
    _require_distinct(names)
    table = []
    for number, row in enumerate(rows, 1):
        cells = [row.get(name) for name in names] if isinstance(row, dict) else row if isinstance(row, list) else [row]
        if len(cells) != len(names):
            raise DataError(
                f"The request's 'dataframe_split', row {number}: found {len(cells)} values for {len(names)} columns. "
                "Write null for a missing one."
            )
        table.append(dict(zip(names, cells, strict=True)))
    return table


def _from_columns(columns: dict[str, Any], where: str) -> list[Any]:
    """A single value among lists holds for every row."""
    lengths = {name: len(cells) for name, cells in columns.items() if isinstance(cells, list)}
    if len(set(lengths.values())) > 1:
        found = ", ".join(f"{count} for '{name}'" for name, count in list(lengths.items())[:10])
        raise DataError(f"The request has lists of unequal length at {where}: {found}. Write null for a missing value.")
    rows = range(max(lengths.values(), default=1))
    return [{name: cells[row] if name in lengths else cells for name, cells in columns.items()} for row in rows]
