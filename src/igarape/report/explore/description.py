"""A table's description: its columns' summaries, its figures and the doubts that it raises."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from igarape.core.arrays import sample
from igarape.core.chart import Chart
from igarape.core.findings import Finding
from igarape.core.summaries import ColumnSummary
from igarape.core.text import Glossary
from igarape.report.explore.columns import doubts, is_amount, summary
from igarape.report.explore.figures import correlations, impossible_readings, over_time


@dataclass(frozen=True)
class Subject:
    """A table, with what is known of it: a study's `time`, `groups` and `target`, and the findings of its reading."""

    name: str
    table: pd.DataFrame
    findings: Sequence[Finding] = ()
    time: str | None = None
    groups: list[str] | None = None
    target: str | None = None
    glossary: Glossary = field(default_factory=Glossary)


@dataclass(frozen=True)
class Depth:
    """The most columns to summarise, to examine as series and to draw over time, and the most rows to summarise."""

    columns: int = 200
    examined: int = 12
    over_time: int = 3
    rows: int | None = None


@dataclass(frozen=True)
class Description:
    rows: int
    """How many the summaries rest on."""
    columns: list[ColumnSummary]
    charts: list[Chart]
    findings: list[Finding]


def describe(subject: Subject, depth: Depth) -> Description:
    """The target comes first. Series are always taken from all the rows."""
    table = subject.table
    rows = sample(table, depth.rows) if depth.rows else table
    names = sorted(table, key=lambda name: name != subject.target)[: depth.columns]
    time = subject.time or next((name for name in names if table[name].dtype.kind == "M"), None)
    amounts = [name for name in names if is_amount(name, rows)]
    summaries = [summary(name, rows, name in amounts) for name in names]
    varying = [each.name for each in summaries if each.name in amounts and each.distinct > 1 and each.name != time]
    charts = list(correlations(rows, varying))
    findings: list[Finding] = []
    if time and time in table and table[time].dtype.kind in "Mif" and varying:
        from igarape.study.drafting.series import groups_of

        groups = groups_of(table, time, varying[0]) if subject.groups is None else subject.groups
        varying = [name for name in varying if name not in groups]
        for number, name in enumerate(varying[: depth.over_time], 1):
            charts += over_time(table, time, name, number)
        for name in varying[: depth.examined]:
            findings += impossible_readings(table, time, groups, name)
    findings += [*doubts(rows, summaries), *subject.findings]
    return Description(len(rows), summaries, charts, sorted(findings, key=lambda each: each.level == "note"))
