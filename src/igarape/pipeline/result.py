"""What a run gives its caller."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from igarape.core.findings import Finding
from igarape.core.language import user_language
from igarape.core.text import Label, Text, show, text
from igarape.lifecycle.record import RECORD, RunRecord, Scores, gathered, read_record
from igarape.lifecycle.tracking.champion import find_champion
from igarape.lifecycle.tracking.connection import connect
from igarape.ml.metrics import metrics_of
from igarape.pipeline.job import Job
from igarape.pipeline.plan import StageResults, notes_of, outputs_of
from igarape.pipeline.promotion import promote_version
from igarape.pipeline.publishing import publish
from igarape.pipeline.stage_tables import StageTables
from igarape.pipeline.suites import save_suites
from igarape.storage.documents import from_json
from igarape.storage.files import remove_others
from igarape.storage.locks import logging_mark

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Result:
    """A run that was stopped before `log` has no `record` and no `report`; before `evaluate`, no `scores`."""

    job: Job
    steps: StageResults
    findings: list[Finding]
    scores: Scores | None = None
    record: RunRecord | None = None
    report: Path | None = None
    champion_changed: bool = False
    held: bool = False
    """Whether the refresh looked broken, and so changed nothing."""
    changes: list[Text] = field(default_factory=list)
    """How the run stands to the earlier ones, in sentences."""

    @property
    def metrics(self) -> dict[str, float]:
        return self.scores.metrics if self.scores else {}

    @property
    def baseline(self) -> dict[str, float]:
        """The metrics of the strongest baseline."""
        return self.scores.baseline if self.scores else {}

    def score_rows(self) -> list[dict[str, str]]:
        """Return each metric beside the baseline's and its interval, in the user's language."""
        intervals = self.scores.intervals if self.scores else {}
        spans = {name: text("{low} to {high}", low=low, high=high) for name, (low, high) in intervals.items()}
        headers = [str(each) for each in (text("metric"), text("model"), text("baseline"), text("95% interval"))]
        rows = [
            (metric_label(self.job.study.kind, name), value, self.baseline.get(name), spans.get(name))
            for name, value in self.metrics.items()
        ]
        return [
            {header: show(cell, user_language()) for header, cell in zip(headers, row, strict=True)} for row in rows
        ]

    @property
    def stage_tables(self) -> StageTables:
        return StageTables(self.job.name, self.job.store, self.steps)

    def tables(self) -> list[str]:
        """Return the names of the run's tables, such as `split/test`."""
        return list(self.stage_tables.files)

    def table(self, name: str) -> "pd.DataFrame":
        """Read one of `tables()`. It is there until a later run of the study replaces it."""
        return self.stage_tables.read(name)

    def summary(self) -> dict[str, Any]:
        """Return the document that `igarape run --json` prints. Its sentences are in English."""
        record = self.record
        document = {
            "study": self.job.name,
            "run_id": record.run_id if record else None,
            "version": record.version if record else None,
            "model": self.scores.model if self.scores else None,
            "metrics": self.metrics,
            "baseline": self.baseline,
            "intervals": self.scores.intervals if self.scores else {},
            "stages": {stage: "ran" if step.reason else "reused" for stage, step in self.steps.items()},
            "reasons": {stage: step.reason.say() for stage, step in self.steps.items() if step.reason},
            "seconds": {stage: round(step.seconds, 3) for stage, step in self.steps.items()},
            "findings": [finding.text.say() for finding in self.findings],
            "alerts": [finding.text.say() for finding in self.findings if finding.level == "alert"],
            "held": self.held,
            "report": str(self.report) if self.report else None,
        }
        if record and record.review.champion_before:
            document |= {
                "comparison": record.review.verdict,
                "champion_changed": self.champion_changed,
                "changes": [sentence.say() for sentence in self.changes],
            }
        return document


def metric_label(kind: str, name: str) -> Label:
    """Return what a metric is called. An earlier run, of another kind, may have one that this kind lacks."""
    return metric.label if (metric := metrics_of(kind).get(name)) else name


def conclude(job: Job, steps: StageResults) -> Result:
    """Put the report where people look for it, drop superseded outputs, and gather the result."""
    job.store.prune()
    if job.fetched and not job.overrides and (parsed := job.workspace.parsed(job.name)).exists():
        remove_others(parsed, {file.digest for each in job.fetched.values() for file in each.files})
    job.store.note_reached(list(steps)[-1])
    if logging_mark(job.workspace, job.name).exists():
        from igarape.lifecycle.tracking.runs import close_abandoned

        close_abandoned(connect(job.workspace), job.name)
    made = outputs_of(steps)
    unsaved = save_suites(job, steps)
    findings = gathered([notes_of(job, outputs) for outputs in made.values()]).findings
    if "log" not in made:
        scores = from_json(Scores, job.store.read(made["evaluate"], "scores.json")) if "evaluate" in made else None
        return Result(job, steps, findings + unsaved, scores)
    record = read_record(job.store.read(made["log"], RECORD))
    ran = steps["log"].reason is not None
    changed = ran and record.review.takes_over
    if job.promote and not ran:
        changed = promote_version(job, record.version).before != record.version
    in_use = champion.version if (champion := find_champion(job.workspace, job.name)) else record.left_in_use
    findings = [*record.findings_while(in_use), *(notes_of(job, made["log"]).findings if ran else ()), *unsaved]
    held = record.review.held and in_use == record.left_in_use
    report, stale = publish(job, made)
    return Result(
        job, steps, findings + stale, record.scores, record, report, changed, held, record.summary_while(in_use)
    )
