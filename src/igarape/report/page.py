"""A run's report."""

from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass

from igarape.kinds import Metric, kinds
from igarape.pipeline.record import RunRecord
from igarape.report.pages import fill
from igarape.text import Label


@dataclass(frozen=True)
class _Score:
    name: str
    label: Label
    value: float
    interval: tuple[float, float] | None
    baselines: list[float | None]
    higher_is_better: bool | None


def render_report(record: RunRecord, figures: Mapping[str, bytes]) -> str:
    kind, scores = kinds()[record.study["kind"]], record.scores
    rows = [_score(record, name, kind.metrics.get(name)) for name in scores.metrics]
    findings = record.notes.findings
    return fill(
        "report.html",
        record.study["language"],
        record=record,
        study=record.study,
        source=record.study.get("source") or {},
        kind=kind,
        scores=rows,
        headline=next(row for row in rows if row.name == scores.headline),
        alerts=[finding for finding in findings if finding.level == "alert"],
        findings=[finding for finding in findings if finding.level != "alert"],
        pictures={name: b64encode(picture).decode() for name, picture in figures.items()},
        files=[file for files in record.origin.files.values() for file in files],
        most_rows=max((count.rows for count in record.notes.rows), default=1),
    )


def _score(record: RunRecord, name: str, metric: Metric | None) -> _Score:
    scores = record.scores
    return _Score(
        name,
        metric.label if metric else name,
        scores.metrics[name],
        scores.intervals.get(name),
        [metrics.get(name) for _, metrics in scores.baselines],
        metric.higher_is_better if metric else None,
    )
