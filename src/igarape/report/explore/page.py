"""The page that describes a table."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from igarape.core.findings import Finding
from igarape.core.language import Language
from igarape.report.charts.draw import draw
from igarape.report.explore.columns import doubts, is_amount, summary
from igarape.report.explore.figures import correlations, impossible_readings, over_time
from igarape.report.pages import fill
from igarape.study.drafting.series import groups_of

MOST_COLUMNS, MOST_EXAMINED, MOST_OVER_TIME = 200, 12, 3


@dataclass(frozen=True)
class Subject:
    """A table, with what is known of it: a study's `time`, `groups` and `target`, and the findings of its reading."""

    name: str
    table: pd.DataFrame
    findings: Sequence[Finding]
    time: str | None = None
    groups: list[str] | None = None
    target: str | None = None


def render_exploration(subject: Subject, language: Language) -> tuple[str, list[Finding]]:
    """Return the page, and the findings on it."""
    table = subject.table
    names = sorted(table, key=lambda name: name != subject.target)[:MOST_COLUMNS]
    time = subject.time or next((name for name in names if table[name].dtype.kind == "M"), None)
    amounts = [name for name in names if is_amount(name, table)]
    summaries = [summary(name, table, name in amounts) for name in names]
    varying = [each.name for each in summaries if each.name in amounts and each.distinct > 1 and each.name != time]
    charts, findings = list(correlations(table, varying)), []
    if time in table and table[time].dtype.kind in "Mif" and varying:
        assert time
        groups = groups_of(table, time, varying[0]) if subject.groups is None else subject.groups
        varying = [name for name in varying if name not in groups]
        charts += [chart for name in varying[:MOST_OVER_TIME] for chart in over_time(table, time, name)]
        findings += [
            each for name in varying[:MOST_EXAMINED] for each in impossible_readings(table, time, groups, name)
        ]
    findings = sorted([*findings, *doubts(table, summaries), *subject.findings], key=lambda each: each.level == "note")
    figures = [(chart, b64encode(draw(chart, language)).decode()) for chart in charts]
    page = fill(
        "explore.html",
        language,
        name=subject.name,
        shape=table.shape,
        columns=summaries,
        findings=findings,
        figures=figures,
    )
    return page, findings
