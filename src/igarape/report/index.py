"""The workspace's page: every study, with its score over the refreshes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from igarape.core.language import Language
from igarape.core.text import Label, Text
from igarape.kinds import kinds
from igarape.lifecycle.record import TREND, RunRecord
from igarape.lifecycle.tracking.history import LoggedRun
from igarape.ml.metrics import metrics_of
from igarape.report.pages import fill
from igarape.storage.documents import from_json

WIDTH, HEIGHT, MARGIN = 240, 48, 6


@dataclass(frozen=True)
class Trend:
    """A study's entry. `scores` are those of its runs with this headline metric, oldest first."""

    name: str
    kind: Text
    language: Language
    description: str | None
    metric: Label
    baseline: float | None
    scores: list[tuple[str, float]]
    alerts: int
    experiment: bool

    @classmethod
    def of(cls, record: RunRecord, runs: Sequence[LoggedRun]) -> Self:
        kind, headline = kinds()[record.study["kind"]], record.scores.headline
        alike = [run for run in runs if run.headline == headline and run.experiment == record.experiment]
        alike = [run for run in alike if not run.held]  # A score on a broken file is no part of the trend.
        return cls(
            record.study["name"],
            kind.title,
            record.study["language"],
            record.parsed_study().described,
            metrics_of(kind.name)[headline].label if headline in metrics_of(kind.name) else headline,
            None if record.review.held else record.scores.baseline.get(headline),
            [(run.created, run.score) for run in alike if run.score is not None],
            sum(finding.level == "alert" for finding in record.notes.findings),
            record.experiment,
        )

    def points(self) -> list[tuple[float, float]]:
        """Place the scores in the trend's little picture."""
        values = [score for _, score in self.scores]
        low, span = min(values), max(values) - min(values)
        step = (WIDTH - 2 * MARGIN) / max(len(values) - 1, 1)
        heights = [(value - low) / span if span else 0.5 for value in values]
        return [
            (round(MARGIN + position * step, 1), round(HEIGHT - MARGIN - height * (HEIGHT - 2 * MARGIN), 1))
            for position, height in enumerate(heights)
        ]


def read_trends(reports: Path) -> list[Trend]:
    """A study that has only been run as an experiment is listed by that."""
    trends: dict[str, Trend] = {}
    for file in [*reports.glob(f"*/experiment/{TREND}"), *reports.glob(f"*/{TREND}")]:
        with suppress(ValueError):  # its study writes it again on its next run
            trend = from_json(Trend, file.read_bytes())
            trends[trend.name] = trend
    return [trends[name] for name in sorted(trends) if trends[name].scores]


def render_index(trends: Sequence[Trend]) -> str:
    languages = [trend.language for trend in trends]
    language: Language = max(sorted(set(languages)), key=languages.count) if languages else "en"
    return fill("index.html", language, trends=trends, width=WIDTH, height=HEIGHT)
