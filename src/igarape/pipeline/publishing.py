"""Putting a run's report where people look for it."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from igarape.core.errors import IgarapeError
from igarape.core.findings import Finding, alert
from igarape.lifecycle.record import RECORD, REPORT, TREND, RunRecord, read_record
from igarape.lifecycle.tracking.champion import Version, find_champion, noted_runs
from igarape.lifecycle.tracking.connection import Tracker
from igarape.lifecycle.tracking.history import read_artifact
from igarape.pipeline.job import Job
from igarape.storage.files import remove, replacing, write_text
from igarape.storage.outputs import Outputs

_FORECASTS = ("forecast.csv", "forecast-total.csv")


def publish(job: Job, made: Mapping[str, Outputs]) -> tuple[Path, list[Finding]]:
    """Copy the report and any forecast out of the stages' outputs, and list it in the index. Return the report."""

    def read(stage: str, name: str) -> bytes:
        return job.store.read(made[stage], name)

    record, champion = read_record(read("log", RECORD)), find_champion(job.workspace, job.name)
    contents = {name: read("log", name) for name in (REPORT, *_FORECASTS) if name in made["log"].files}
    doubts: list[Finding] = []
    if champion and champion.version != record.left_in_use:
        again, doubts = _under(job, champion, record, read)
        contents = contents | again if record.experiment else again
    report, unwritten = _put(job, contents | {TREND: read("log", TREND)})
    return report, [*doubts, *unwritten]


def republish(job: Job, tracker: Tracker) -> list[Finding]:
    """Bring the study's latest report up to a champion that was chosen since. Its stages' outputs may be gone."""
    runs = [run.run_id for run in noted_runs(job.workspace, job.name) if not run.experiment]
    if runs and (champion := find_champion(job.workspace, job.name)):
        with suppress(IgarapeError):  # The run's files are lost, and the next run writes a new report.
            record = read_record(read_artifact(tracker, runs[-1], RECORD))
            contents, doubts = _under(job, champion, record, lambda _, name: read_artifact(tracker, runs[-1], name))
            return [*doubts, *_put(job, contents)[1]]
    return []


def _under(
    job: Job, champion: Version, record: RunRecord, read: Callable[[str, str], bytes]
) -> tuple[dict[str, bytes], list[Finding]]:
    """Return a run's report as it stands under this champion, with the forecast that `predict` now gives."""
    from igarape.pipeline.forecasting import forecast_again
    from igarape.report.page import render_report

    files: dict[str, bytes] = {}
    doubts: list[Finding] = []
    if record.study["kind"] == "forecast" and not record.experiment:
        forecast, files, doubts = forecast_again(job, champion)
        # A forecast's maps show the forecast that the run left in use.
        record = replace(record, forecast=forecast, maps=record.maps * (champion.version == record.left_in_use))
    places = {name: file.split("/", 1) for name, file in record.figure_files.items()}
    figures = {name: files[file] if file in files else read(stage, file) for name, (stage, file) in places.items()}
    page = render_report(record, figures, champion.version, noted_runs(job.workspace, job.name))
    return {name: files[name] for name in _FORECASTS if name in files} | {REPORT: page.encode()}, doubts


def _put(job: Job, contents: Mapping[str, bytes]) -> tuple[Path, list[Finding]]:
    """A file that is open in a spreadsheet keeps none of the others from being written."""
    reports = job.workspace.reports
    folder = reports / job.name / "experiment" if job.overrides else reports / job.name
    rewritten, held = False, []
    for name in dict.fromkeys([*contents, *_FORECASTS]):
        try:
            rewritten |= _make_so(folder / name, contents.get(name))
        except PermissionError:
            held.append(name)
    if rewritten or not (reports / "index.html").exists():
        from igarape.report.index import read_trends, render_index

        with FileLock(job.workspace.state / "index.lock"):
            write_text(reports / "index.html", render_index(read_trends(reports)))
    stale = alert(
        "not-published",
        "{files} could not be replaced, and is out of date. Close it in other programs, and repeat the command.",
        files=held,
    )
    return folder / REPORT, [stale] * bool(held)


def _make_so(path: Path, content: bytes | None) -> bool:
    """Give a file this content, or remove it for `None`. Return whether that changed anything."""
    if (path.read_bytes() if path.is_file() else None) == content:
        return False
    if content is None:
        remove(path)
        return True
    with replacing(path) as partial:
        partial.write_bytes(content)
    return True
