"""Each column's summary and distribution, and the doubts that it raises."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from igarape.core.findings import Finding, note, warning
from igarape.core.names import is_code_name
from igarape.core.spellings import by_key, label
from igarape.core.summaries import ColumnSummary
from igarape.core.text import cell, joined, text
from igarape.data.columns.identifiers import holds_codes, identifier
from igarape.data.columns.values import as_numbers, is_free_text, is_whole

BINS, COMMONEST, LONGEST_LABEL, MOST_LABELS = 24, 5, 40, 5000
FENCE = 1.5
"""Tukey's, in interquartile ranges."""


def is_amount(name: str, table: pd.DataFrame) -> bool:
    """Whether a column holds numbers that can be averaged, as codes and identifiers cannot."""
    is_code = is_code_name(name) and is_whole(table[name])
    return table[name].dtype.kind in "if" and not is_code and not _names_rows(name, table)


def _names_rows(name: str, table: pd.DataFrame) -> bool:
    return bool((found := identifier(name, table)) and found.named)


def summary(name: str, table: pd.DataFrame, amount: bool) -> ColumnSummary:
    cells = table[name].dropna()
    common: dict[str, Any] = {"name": name, "missing": 1 - len(cells) / len(table), "distinct": cells.nunique()}
    if cells.dtype.kind == "M" and len(cells):
        span = [(text("First"), joined(cells.min())), (text("Last"), joined(cells.max()))]
        return ColumnSummary(
            kind=text("date"), figures=span, bars=_bars(cells.astype("int64").to_numpy(float)), **common
        )
    if not amount or not len(numbers := (values := as_numbers(cells))[np.isfinite(values)]):
        counts = cells.value_counts()[:COMMONEST]
        # A value that stands once among many says nothing of the column, and may be a person's name.
        counts = counts[counts > (common["distinct"] > COMMONEST)]
        commonest = [(cell(name, label(value)[:LONGEST_LABEL]), count / len(cells)) for value, count in counts.items()]
        free = cells.dtype == "str" and len(cells) and is_free_text(cells)
        return ColumnSummary(kind=text("free text") if free else text("category"), commonest=commonest, **common)
    least, low, median, high, greatest = np.quantile(numbers, [0, 0.25, 0.5, 0.75, 1])
    inside = numbers[(numbers >= low - FENCE * (high - low)) & (numbers <= high + FENCE * (high - low))]
    figures = [
        (text("Mean"), numbers.mean()),
        (text("Standard deviation"), numbers.std(ddof=min(1, len(numbers) - 1))),
        (text("Least"), least),
        (text("First quartile"), low),
        (text("Median"), median),
        (text("Third quartile"), high),
        (text("Greatest"), greatest),
        (text("Beyond the whiskers"), len(numbers) - len(inside)),
    ]
    written = [(what, joined(value)) for what, value in figures]
    box = (np.array([inside.min(), low, median, high, inside.max()]) - least) / (greatest - least or 1)
    return ColumnSummary(kind=text("number"), figures=written, bars=_bars(numbers), box=box.tolist(), **common)


def _bars(numbers: np.ndarray) -> list[float]:
    places = (numbers - numbers.min()) / (np.ptp(numbers) or 1)
    counts = np.histogram(places, BINS, (0, 1))[0]
    return (counts / counts.max()).tolist()


def doubts(table: pd.DataFrame, summaries: list[ColumnSummary]) -> Iterator[Finding]:
    if repeated := int(table.duplicated().sum()):
        yield warning("rows-repeated", "Rows that repeat an earlier one in every column: {n}.", n=repeated)
    if names := [each.name for each in summaries if each.distinct < 2]:
        yield note("constant", "Empty, or the same in every row: {columns}.", columns=names)
    if names := [each.name for each in summaries if each.distinct and each.missing > 0.5]:
        yield warning("mostly-missing", "Missing in most rows: {columns}.", columns=names)
    if names := [each.name for each in summaries if _names_rows(each.name, table)]:
        yield note("identifiers", "These seem to name their rows rather than measure them: {columns}.", columns=names)
    if names := [each.name for each in summaries if holds_codes(table[each.name])]:
        yield note("codes", "These numbers seem to be codes, whose mean is meaningless: {columns}.", columns=names)
    for each in (each for each in summaries if table[each.name].dtype == "str" and each.distinct <= MOST_LABELS):
        if alike := [labels for labels in by_key(table[each.name].dropna().unique()).values() if len(labels) > 1]:
            yield warning(
                "spellings",
                "{column} spells some labels in several ways, such as {labels}.",
                column=each.name,
                labels=[f"'{spelling}'" for spelling in alike[0]],
            )
