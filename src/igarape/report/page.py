"""A run's report."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import ceil

from igarape.core.labels import worded
from igarape.core.text import Label, Text
from igarape.kinds import kinds
from igarape.lifecycle.record import ABOUT_USE, Excerpt, RunRecord
from igarape.lifecycle.tracking.history import LoggedRun
from igarape.ml.metrics import Metric, metrics_of
from igarape.ml.written_scores import written_score
from igarape.report.pages import fill
from igarape.report.row_path import row_path

MOST_LEADING, MOST_LEADING_ROWS = 2, 10


@dataclass(frozen=True)
class _Score:
    name: str
    label: Label
    value: Text
    interval: list[Text] | None
    baselines: list[Text | None]
    higher_is_better: bool | None


def render_report(record: RunRecord, figures: Mapping[str, bytes], in_use: int, runs: Sequence[LoggedRun]) -> str:
    """`in_use` is the champion's version, and `runs` are the study's, among which its score is looked up."""
    study, source = record.parsed_study(), record.study.get("source")
    kind, scores = kinds()[record.study["kind"]], record.scores
    rows = [_score(record, name, metrics_of(kind.name).get(name), study.outcome) for name in scores.metrics]
    findings = record.findings_while(in_use)
    answer = [sentence for sentence in scores.answer if sentence not in scores.statistics]
    leading = (
        [] if record.forecast else [*record.maps[:1], *(each for each in scores.figures if each.leading)][:MOST_LEADING]
    )
    others = [finding for finding in findings if finding.level != "alert" and finding.text not in answer]
    champion = next((run for run in runs if run.version == in_use), None)
    return fill(
        "report.html",
        study.language,
        study.glossary(),
        record=record,
        description=study.described,
        study=record.study,
        source=source
        and {key: source.get(key) and worded(source[key], study.language) for key in ("citation", "licence")},
        kind=kind,
        in_use=in_use,
        champion=champion,
        champion_metric=metrics_of(kind.name).get(champion.headline) if champion else None,
        scores=rows,
        headline=next(row for row in rows if row.name == scores.headline),
        about_use=[finding for finding in findings if finding.code in ABOUT_USE],
        alerts=[finding for finding in findings if finding.level == "alert" and finding.code not in ABOUT_USE],
        findings=others,
        warnings=sum(finding.level == "warning" for finding in others),
        answer=answer,
        leading=leading,
        glimpse=_glimpse(record.forecast.tables[0]) if record.forecast and record.forecast.tables else None,
        figures=[each for each in (*record.maps[1:], *scores.figures) if each not in leading],
        pictures={name: b64encode(picture).decode() for name, picture in figures.items()},
        files=[file for files in record.origin.files.values() for file in files],
        row_path=row_path(record.notes.rows),
        most_rows=max((count.rows for count in record.notes.rows), default=1),
    )


def _glimpse(table: Excerpt) -> Excerpt:
    """Return as many evenly spaced rows, ending with the last, as the first page has room for."""
    step = max(1, ceil(len(table.rows) / MOST_LEADING_ROWS))
    return replace(table, rows=table.rows[::-step][::-1])


def _score(record: RunRecord, name: str, metric: Metric | None, target: str | None) -> _Score:
    scores, interval = record.scores, record.scores.intervals.get(name)
    written = partial(written_score, metric=metric, target=target, interval=interval)
    return _Score(
        name,
        metric.label if metric else name,
        written(scores.metrics[name]),
        list(map(written, interval)) if interval else None,
        [written(metrics[name]) if name in metrics else None for _, metrics in scores.baselines],
        metric.higher_is_better if metric else None,
    )
