"""A run's result in the terminal."""

from collections.abc import Sequence
from itertools import groupby

from rich.console import Console

from igarape.cli.output import print_findings, print_table, printable, shortened, tell
from igarape.cli.table import print_first_rows
from igarape.core.language import user_language
from igarape.core.shell import command_line
from igarape.core.text import Label, Text, joined, show, text
from igarape.lifecycle.record import ABOUT_USE, Scores
from igarape.pipeline.plan import StageResults
from igarape.pipeline.result import Result, metric_label
from igarape.storage.workspace import Workspace

_SHOWN = {
    "ingest": ["ingest/source"],
    "validate": ["validate/offending", "ingest/source"],
    "prepare": ["prepare/table"],
    "split": ["split/train"],
    "evaluate": ["evaluate/predictions", "evaluate/backtest"],
}
"""The tables to show after a stage, where that is not its first."""


def print_result(reference: str, result: Result, console: Console) -> None:
    """The answer and the findings call the columns by the study's labels."""
    scores, record, language = result.scores, result.record, user_language()
    glossary = result.job.study.glossary(language)
    unchanged = not any(step.reason for step in result.steps.values())
    version = text("version {version:d}", version=record.version) if record else None
    tell(joined(joined(result.job.name, scores and _model(scores), by=": "), version, by=", "), console, "bold")
    if unchanged:
        tell(text("Nothing changed: this is the earlier result."), console)
    alerts = [finding for finding in result.findings if finding.level == "alert"]
    if scores:
        print_findings([finding for finding in alerts if finding.code in ABOUT_USE], console, glossary)
        if record and record.forecast and record.forecast.version != record.version:
            tell(
                text(
                    "The forecast is by version {version:d}, and the scores are this run's.",
                    version=record.forecast.version,
                ),
                console,
            )
        tell(joined(*(record.answer if record else scores.answer)).say(language, glossary), console)
        print_findings([finding for finding in alerts if finding.code not in ABOUT_USE], console, glossary)
        if scores.brief and scores.brief.about:
            tell(joined(*scores.brief.about).say(language, glossary), console)
        rows = result.score_rows()
        print_table(list(rows[0]), [list(row.values()) for row in rows], console)
    others = [finding for finding in result.findings if not scores or finding.level != "alert"]
    print_findings(others, console, glossary)
    for sentence in record.review.summary if record and record.review.champion_before and not unchanged else ():
        tell(sentence.say(language, glossary), console)
    print_steps(result.steps, console, text("ran"), text("reused"))
    if record is None:
        _print_last_table(command_line(reference), result, console)
    if result.report:
        tell(text("Report: {path}", path=shortened(result.report)), console)
    tell(text("Next: {command}", command=_next_command(command_line(reference), result)), console, "bold")
    console.print()


def _model(scores: Scores) -> Label:
    return scores.brief.model if scores.brief else scores.model


def _print_last_table(reference: str, result: Result, console: Console) -> None:
    """Show what the stage that a run stopped at has made."""
    tables, stage = result.stage_tables, result.job.stages[-1]
    made = [name for name in tables.files if name.startswith(f"{stage}/")]
    if name := next((name for name in (*_SHOWN.get(stage, ()), *made) if name in tables.files), None):
        print_first_rows(tables, name, console)
    if outputs := result.steps[stage].outputs:
        tell(text("Outputs of {stage}: {path}", stage=stage, path=shortened(result.job.store.place(outputs))), console)
    tell(text("All tables: igarape table {study}", study=reference), console, "dim")


def print_steps(steps: StageResults, console: Console, ran: Text, reused: Text) -> None:
    """Give one line to each stretch of stages that share a reason."""
    for reason, stretch in groupby(steps.items(), lambda item: item[1].reason):
        stages = ", ".join(stage for stage, _ in stretch)
        console.print(printable(f"  {ran} {stages}: {reason}" if reason else f"  {reused} {stages}"), style="dim")


def print_results(results: Sequence[Result], workspace: Workspace, console: Console) -> None:
    rows: list[list[Label]] = [
        [
            result.job.name,
            result.job.study.kind,
            _model(scores),
            metric_label(result.job.study.kind, scores.headline),
            show(scores.metrics.get(scores.headline), user_language()),
            show(result.baseline.get(scores.headline), user_language()),
        ]
        for result in results
        if (scores := result.scores)
    ]
    print_table(
        [text("study"), text("kind"), text("model"), text("metric"), text("score"), text("baseline")], rows, console
    )
    tell(text("The book- studies run on simulated data."), console, "dim")
    tell(text("Reports: {path}", path=shortened(workspace.reports / "index.html")), console)
    tell(text("Next: igarape ui, or igarape new FILE --target COLUMN -o study.yaml"), console, "bold")


def _next_command(reference: str, result: Result) -> Label:
    if result.record and result.record.forecast:
        return text("igarape predict {study} -o forecast.xlsx", study=reference)
    if result.record is None:
        return f"igarape run {reference}"
    if result.held:
        return text(
            "mend the data and run again; or, if it is right, igarape promote {study} {version:d}",
            study=reference,
            version=result.record.version,
        )
    if result.job.overrides and not result.champion_changed:
        return f"igarape promote {reference} {result.record.version}"
    return text("igarape predict {study} FILE -o predictions.csv", study=reference)
