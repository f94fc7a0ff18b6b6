"""Putting a run's report where people look for it."""

from collections.abc import Mapping
from pathlib import Path

from filelock import FileLock

from igarape.lifecycle.record import RECORD, REPORT, TREND, read_record
from igarape.lifecycle.tracking.champion import find_champion, noted_runs
from igarape.pipeline.job import Job
from igarape.storage.files import replacing, write_text
from igarape.storage.outputs import Outputs


def publish(job: Job, made: Mapping[str, Outputs]) -> Path:
    """Copy the report out of the stages' outputs, and list it in the index."""
    reports = job.workspace.reports
    folder = reports / job.name / "experiment" if job.overrides else reports / job.name
    contents = {REPORT: _report(job, made), TREND: job.store.read(made["log"], TREND)}
    contents |= {name: job.store.read(made["log"], name) for name in made["log"].files if name.endswith(".csv")}
    for stale in {"forecast-total.csv"} - contents.keys():
        (folder / stale).unlink(missing_ok=True)
    rewritten = [_copy_if_other(content, folder / name) for name, content in contents.items()]
    if any(rewritten) or not (reports / "index.html").exists():
        from igarape.report.index import read_trends, render_index

        with FileLock(job.workspace.state / "index.lock"):
            write_text(reports / "index.html", render_index(read_trends(reports)))
    return folder / REPORT


def republish(job: Job) -> None:
    """Have the study's latest report name the champion that was chosen since, if its outputs are still there."""
    manifests = [job.store.last("evaluate"), job.store.last("log")]
    made: dict[str, Outputs] = {each.stage: outputs for each in manifests if each and (outputs := job.store.find(each))}
    if len(made) == len(manifests):
        publish(job, made)


def _report(job: Job, made: Mapping[str, Outputs]) -> bytes:
    record, champion = read_record(job.store.read(made["log"], RECORD)), find_champion(job.workspace, job.name)
    names = {name: file.split("/", 1) for name, file in record.figure_files.items()}
    drawn = all(file in made[stage].files for stage, file in names.values())
    if champion is None or champion.version == record.left_in_use or not drawn:
        return job.store.read(made["log"], REPORT)
    from igarape.report.page import render_report

    figures = {name: job.store.read(made[stage], file) for name, (stage, file) in names.items()}
    return render_report(record, figures, champion.version, noted_runs(job.workspace, job.name)).encode()


def _copy_if_other(content: bytes, path: Path) -> bool:
    if path.is_file() and path.read_bytes() == content:
        return False
    with replacing(path) as partial:
        partial.write_bytes(content)
    return True
