"""A run's result in the terminal."""

from collections.abc import Sequence
from itertools import groupby

from rich.console import Console

from igarape.cli.output import print_findings, print_table, printable, shortened
from igarape.cli.table import print_first_rows
from igarape.core.shell import command_line
from igarape.core.text import show
from igarape.lifecycle.record import ABOUT_USE
from igarape.pipeline.plan import StageResults
from igarape.pipeline.result import Result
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
    scores, record = result.scores, result.record
    unchanged = not any(step.reason for step in result.steps.values())
    title = (
        result.job.name + (f": {scores.model}" if scores else "") + (f", version {record.version}" if record else "")
    )
    console.print(printable(title), style="bold")
    if unchanged:
        console.print("Nothing changed: this is the earlier result.")
    alerts = [finding for finding in result.findings if finding.level == "alert"]
    if scores:
        print_findings([finding for finding in alerts if finding.code in ABOUT_USE], console)
        console.print(printable(" ".join(map(str, record.answer if record else scores.answer))))
        print_findings([finding for finding in alerts if finding.code not in ABOUT_USE], console)
        rows = result.score_rows()
        print_table(list(rows[0]), [list(row.values()) for row in rows], console)
    print_findings([finding for finding in result.findings if not scores or finding.level != "alert"], console)
    for sentence in record.review.summary if record and record.review.champion_before and not unchanged else ():
        console.print(printable(sentence))
    print_steps(result.steps, console, "ran", "reused")
    if record is None:
        _print_last_table(command_line(reference), result, console)
    if result.report:
        console.print(f"Report: {shortened(result.report)}")
    console.print(f"Next: {_next_command(command_line(reference), result)}\n", style="bold")


def _print_last_table(reference: str, result: Result, console: Console) -> None:
    """Show what the stage that a run stopped at has made."""
    tables, stage = result.stage_tables, result.job.stages[-1]
    made = [name for name in tables.files if name.startswith(f"{stage}/")]
    if name := next((name for name in (*_SHOWN.get(stage, ()), *made) if name in tables.files), None):
        print_first_rows(tables, name, console)
    if outputs := result.steps[stage].outputs:
        console.print(printable(f"Outputs of {stage}: {shortened(result.job.store.place(outputs))}"))
    console.print(f"All tables: igarape table {reference}", style="dim")


def print_steps(steps: StageResults, console: Console, ran: str, reused: str) -> None:
    """Give one line to each stretch of stages that share a reason."""
    for reason, stretch in groupby(steps.items(), lambda item: item[1].reason):
        stages = ", ".join(stage for stage, _ in stretch)
        console.print(printable(f"  {ran} {stages}: {reason}" if reason else f"  {reused} {stages}"), style="dim")


def print_results(results: Sequence[Result], workspace: Workspace, console: Console) -> None:
    rows = [
        [
            result.job.name,
            result.job.study.kind,
            scores.model,
            scores.headline,
            show(scores.metrics.get(scores.headline)),
            show(result.baseline.get(scores.headline)),
        ]
        for result in results
        if (scores := result.scores)
    ]
    print_table(["study", "kind", "model", "metric", "score", "baseline"], rows, console)
    console.print("The book- studies run on simulated data.", style="dim")
    console.print(f"Reports: {shortened(workspace.reports / 'index.html')}")
    console.print("Next: igarape ui, or igarape new FILE --target COLUMN -o study.yaml", style="bold")


def _next_command(reference: str, result: Result) -> str:
    if result.record and result.record.forecast:
        return f"igarape predict {reference} -o forecast.xlsx"
    if result.record is None:
        return f"igarape run {reference}"
    if result.held:
        return f"mend the data and run again; or, if it is right, igarape promote {reference} {result.record.version}"
    if result.job.overrides and not result.champion_changed:
        return f"igarape promote {reference} {result.record.version}"
    return f"igarape predict {reference} FILE -o predictions.csv"
