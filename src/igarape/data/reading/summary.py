"""Saying once, for a whole table, what reading its files and columns met."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import accumulate, islice, pairwise

import numpy as np
import pandas as pd

from igarape.core.findings import Finding, note, warning
from igarape.core.text import Text, text
from igarape.data.reading.column_chunk import ParseStats
from igarape.data.reading.publishers import Publisher
from igarape.data.reading.raw_table import ColumnFormat, RawTable, Remarks
from igarape.data.reading.shapes import PLAIN_GAPS

_MOST_TRIED = 5


def of_files(parts: list[RawTable]) -> Remarks:
    """Name the files that a remark is about. What all the stacked files share is said once."""
    findings: dict[str, tuple[Finding, list[str]]] = {}
    decisions: dict[str, tuple[Text, list[str]]] = {}
    for part in parts:
        for finding in part.remarks.findings:
            findings.setdefault(finding.text.say(), (finding, []))[1].append(part.name)
        for decision in part.remarks.decisions:
            decisions.setdefault(decision.say(), (decision, []))[1].append(part.name)
    return Remarks(
        [replace(finding, text=_about(files, finding.text)) for finding, files in findings.values()],
        [said if len(files) == len(parts) else _about(files, said) for said, files in decisions.values()],
    )


def _about(files: list[str], said: Text) -> Text:
    return text("{files}: {said}", files=files, said=said)


def of_columns(
    column_stats: Mapping[str, ParseStats], rules: Mapping[str, ColumnFormat], publisher: Publisher
) -> Remarks:
    distinct = {found.text.say(): found for stats in column_stats.values() for found in stats.findings}
    remarks = Remarks(list(distinct.values()))
    gaps, columns = _summed(column_stats, lambda stats: stats.gaps)
    plain = {mark: count for mark, count in gaps.items() if mark.lower() in PLAIN_GAPS}
    if plain:
        remarks.decisions.append(text("Read as missing: {marks}.", marks=counted_marks(plain)))
    if "-" in gaps and "-" not in publisher.zeros:
        remarks.findings.append(
            warning(
                "dash",
                "'-' was read as a missing value in {n:cell|cells} of {columns}. If it means zero, as in IBGE's "
                "tables, set 'zero: \"-\"'; else confirm it with 'missing: \"-\"'.",
                n=gaps.pop("-"),
                columns=columns["-"],
            )
        )
    if others := {mark: count for mark, count in gaps.items() if mark not in plain}:
        where = list(dict.fromkeys(column for mark in others for column in columns[mark]))
        code = f"{publisher.name}-marks" if set(others) <= set(publisher.gaps) else "missing-marks"
        remarks.findings.append(
            note(code, "Read as missing values: {marks}, in {columns}.", marks=counted_marks(others), columns=where)
        )
    if zeros := _summed(column_stats, lambda stats: stats.zeros)[0]:
        remarks.findings.append(note("zero-marks", "Read as exactly zero: {marks}.", marks=counted_marks(zeros)))
    doubts, columns = _summed(column_stats, lambda stats: stats.doubts)
    for mark, count in doubts.items():
        remarks.findings.append(
            warning(
                "may-be-missing",
                "{mark} stands far from the other values in {n:cell|cells} of {columns}, and was kept as a number. "
                "If it means a missing value, add it to 'missing'.",
                mark=mark,
                n=count,
                columns=columns[mark],
            )
        )
    remarks.decisions += _conventions(rules)
    return remarks


def _summed(
    column_stats: Mapping[str, ParseStats], pick: Callable[[ParseStats], Counter[str]]
) -> tuple[Counter[str], dict[str, list[str]]]:
    counts: Counter[str] = Counter()
    columns = defaultdict(list)
    for name, stats in column_stats.items():
        counts.update(pick(stats))
        for mark in pick(stats):
            columns[mark].append(f"'{name}'")
    return counts, columns


def counted_marks(marks: Mapping[str, int]) -> list[Text]:
    return [text("'{mark}' in {n:cell|cells}", mark=mark, n=count) for mark, count in marks.items()]


def _conventions(rules: Mapping[str, ColumnFormat]) -> list[Text]:
    def having(test: Callable[[ColumnFormat], object]) -> list[str]:
        return [f"'{name}'" for name, rule in rules.items() if test(rule)]

    said = [
        text("Decimal comma: {columns}.", columns=having(lambda rule: rule.type == "number" and rule.decimal == ",")),
        text("Day first: {columns}.", columns=having(lambda rule: rule.type == "date" and rule.day_first)),
        text("Month first: {columns}.", columns=having(lambda rule: rule.type == "date" and rule.day_first is False)),
        text("Codes with leading zeros, kept as text: {columns}.", columns=having(lambda rule: rule.code_widths)),
        text("Percentages, with 12% read as 12: {columns}.", columns=having(lambda rule: rule.percent)),
    ]
    return [decision for decision in said if decision.values["columns"]]


def of_totals(table: pd.DataFrame, sizes: list[int]) -> list[Finding]:
    """A total under any label, such as the name of the country, shows by being the sum of its file's other rows.

    `sizes` are the files' numbers of rows. A subtotal is labelled as one, and sums the rows since the one before.
    """
    if not 3 < len(table) <= 100_000:
        return []
    numeric = [np.nan_to_num(cells.to_numpy()) for _, cells in table.items() if cells.dtype.kind in "if"]
    files = [(start, stop) for start, stop in pairwise([0, *accumulate(sizes)]) if stop > start][:_MOST_TRIED]

    def is_sum(row: int, start: int, stop: int, fewest: int = 3) -> bool:
        sums = [
            np.isclose(2 * numbers[row], numbers[start:stop].sum(), rtol=1e-6)
            for numbers in numeric
            if 10 < abs(numbers[row]) < 1e18 and np.count_nonzero(numbers[start:stop]) > fewest
        ]
        return any(sums) and sum(sums) * 2 >= len(sums)

    found = []
    for end in (0, -1):  # In one small file of many, it may be chance.
        rows = [row for span in files if is_sum(row := range(*span)[end], *span)]
        found += rows * (2 * len(rows) > len(files))
    for _, labels in islice(table.select_dtypes("str").items(), 3):
        ends = np.flatnonzero(labels.str.match(r"(sub-?)?total\b", case=False, na=False))[:_MOST_TRIED]
        found += [row for before, row in pairwise([-1, *ends]) if is_sum(row, before + 1, row + 1, 2)]
    return [
        warning(
            "total-row",
            "Row {row} is the sum of other rows, and was kept. If it is a total, leave it and its like out "
            "with 'footer' or a 'filter' step.",
            row=str(row + 1),
        )
        for row in found[:1]
    ]
