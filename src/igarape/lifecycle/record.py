"""What the stages note down, and the record of a whole run, from which the result and the report are made."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, get_args

from igarape.core.brief import Brief
from igarape.core.errors import IgarapeError
from igarape.core.findings import Finding, Level, RowCount
from igarape.core.study import Study
from igarape.core.summaries import ColumnSummary
from igarape.core.text import Label, Text, text
from igarape.data.checks.outcome import CheckOutcome
from igarape.lifecycle.refresh.values import Failing, Incomplete, Probation, Standing
from igarape.storage.documents import from_json
from igarape.storage.raw import Snapshot
from igarape.study.load import stored_study

FORMAT = 1
RECORD, REPORT, TREND = "record.json", "report.html", "trend.json"
ABOUT_USE = ("held", "champion-failing")
"""The findings that are about the model in use, rather than about a run's own."""


@dataclass(frozen=True)
class Notes:
    """What any stage may have to say."""

    findings: list[Finding] = field(default_factory=list)
    rows: list[RowCount] = field(default_factory=list)
    checks: list[CheckOutcome] = field(default_factory=list)
    failure: Label | None = None
    """Why the checks stop the run. It is kept, so that a reused stage fails again."""
    account: list[Label] = field(default_factory=list)
    """What the stage did, for Prefect's log."""


@dataclass(frozen=True)
class Origin:
    """The bytes that a table came from, by source, and how they were read."""

    files: dict[str, list[Snapshot]] = field(default_factory=dict)
    decisions: list[Text] = field(default_factory=list)


@dataclass(frozen=True)
class Figure:
    name: str
    title: Text
    caption: Text
    leading: bool = False


@dataclass(frozen=True)
class Excerpt:
    """The top left of a table, for the report."""

    name: str
    title: Text
    caption: Text | None
    headers: list[Label]
    rows: list[list[Text | str | bool | int | float | None]]
    shape: tuple[int, int]


@dataclass(frozen=True)
class RowsDescribed:
    """The description of the training rows. `summarised` is how many of them the columns' summaries rest on."""

    shape: tuple[int, int]
    summarised: int
    columns: list[ColumnSummary]
    figures: list[Figure]
    doubts: list[Finding]


@dataclass(frozen=True)
class Scores:
    """An evaluation, with its figures drawn and its tables stored."""

    model: str
    answer: list[Text]
    headline: str
    metrics: dict[str, float]
    baselines: list[tuple[Label, dict[str, float]]]
    beats_baseline: bool
    intervals: dict[str, tuple[float, float]]
    figures: list[Figure]
    tables: list[Excerpt]
    brief: Brief | None = None
    statistics: list[Text] = field(default_factory=list)
    """The sentences of `answer` that stand with the scores, and not on the first page."""
    training: RowsDescribed | None = None

    @property
    def baseline(self) -> dict[str, float]:
        """The metrics of the strongest baseline."""
        return self.baselines[0][1] if self.baselines else {}

    @property
    def in_short(self) -> Text:
        ours, theirs = (each.get(self.headline) for each in (self.metrics, self.baseline))
        return text(
            "{model}: {metric} {ours}, against the baseline's {theirs}.",
            model=self.model,
            metric=self.headline,
            ours=ours,
            theirs=theirs,
        )


@dataclass(frozen=True)
class Opening:
    """The forecast that a run left in use, with its figures drawn. `version` is the model's that made it."""

    version: int
    answer: list[Text]
    figures: list[Figure]
    tables: list[Excerpt]


@dataclass(frozen=True)
class Review:
    """How a run stands to the earlier ones. `summary` says all of it in sentences."""

    takes_over: bool
    summary: list[Text] = field(default_factory=list)
    champion_before: int | None = None
    verdict: str = "undecided"
    numbers: dict[str, float] = field(default_factory=dict)
    """The counts and scores that the sentences give, by name."""
    tables: list[Excerpt] = field(default_factory=list)
    held: bool = False
    """Whether the refresh looked broken, and so changed nothing."""
    probation: Probation = field(default_factory=Probation)
    champion_failing: Failing | None = None
    own_failing: Failing | None = None
    """How the champion, and this run's model, fail on the latest rows."""
    last_sound: int | None = None
    """Where an edit ended a hold, the version that held it. Later edits answer to its data, since one may undo that."""
    incomplete: Incomplete | None = None


@dataclass(frozen=True)
class RunRecord:
    """Logged with every run. Later releases must open it, and `replay` needs nothing else but the raw bytes."""

    study: dict[str, Any]
    file: str
    experiment: bool
    code: dict[str, str]
    run_id: str
    version: int
    created: str
    day: date
    """The day against which the data's freshness was checked."""
    refitted: bool
    scores: Scores
    notes: Notes
    origin: Origin
    review: Review
    libraries: dict[str, str]
    format: int = FORMAT
    experiment_id: str | None = None
    """MLflow's, for links to the run."""
    forecast: Opening | None = None
    maps: list[Figure] = field(default_factory=list)

    @property
    def answer(self) -> list[Text]:
        """The run's result in sentences: any forecast, then how well the model did."""
        return [*(self.forecast.answer if self.forecast else ()), *self.scores.answer]

    @property
    def figure_files(self) -> dict[str, str]:
        """Where the stages keep the report's figures, by name."""
        drawn = {
            "log": [*self.maps, *(self.forecast.figures if self.forecast else ())],
            "evaluate": [*self.scores.figures, *(self.scores.training.figures if self.scores.training else ())],
        }
        return {each.name: f"{stage}/figures/{each.name}.png" for stage, figures in drawn.items() for each in figures}

    @property
    def left_in_use(self) -> int:
        """The version that was the champion when this run ended."""
        return self.version if self.review.takes_over else self.review.champion_before or self.version

    @property
    def standing(self) -> Standing:
        review = self.review
        failing = {review.champion_before: review.champion_failing, self.version: review.own_failing}
        return Standing({version: how for version, how in failing.items() if version and how}, review.incomplete)

    def findings_while(self, in_use: int) -> list[Finding]:
        """Return the run's findings as they stand under a champion that may have been chosen since."""
        if in_use == self.left_in_use:
            return self.notes.findings
        failing = [self.standing.failing[in_use].finding] if in_use in self.standing.failing else []
        return [*failing, *(each for each in self.notes.findings if each.code not in ABOUT_USE)]

    def summary_while(self, in_use: int) -> list[Text]:
        """Return the review's sentences, less the decision if a later choice has overruled it."""
        return self.review.summary if in_use == self.left_in_use else self.review.summary[:-1]

    @property
    def definition(self) -> str:
        """Computed afresh, since another release may spell the same study otherwise."""
        return self.parsed_study().definition(self.code)

    def parsed_study(self) -> Study:
        return stored_study(json.dumps(self.study), text("The study of run {run_id}", run_id=self.run_id))


def read_record(data: bytes) -> RunRecord:
    if json.loads(data)["format"] > FORMAT:
        raise IgarapeError(text("This run was logged by a newer Igarapé. Upgrade to use it."))
    return from_json(RunRecord, data)


def gathered(notes: Sequence[Notes]) -> Notes:
    """Join the stages' notes, with the gravest findings first and none said twice."""
    findings = {finding.text.say(): finding for each in notes for finding in each.findings}
    return Notes(
        sorted(findings.values(), key=lambda finding: get_args(Level).index(finding.level)),
        [count for each in notes for count in each.rows],
        [check for each in notes for check in each.checks],
    )
