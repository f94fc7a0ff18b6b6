"""What a run shows in MLflow."""

from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ruamel.yaml import YAML

from igarape.core.digests import digest_of_value
from igarape.data.export import write_table
from igarape.data.sources.settings import ORIGINS
from igarape.data.study import MAIN
from igarape.lifecycle.champion import LEDGER, SCORED
from igarape.lifecycle.record import RunRecord
from igarape.lifecycle.refresh.matching import spelt
from igarape.lifecycle.tracking.history import (
    DEFINITION_TAG,
    EXPERIMENT_TAG,
    HEADLINE_TAG,
    HELD_TAG,
    STANDING_TAG,
    VERSION_TAG,
)
from igarape.lifecycle.tracking.runs import OpenRun
from igarape.pipeline.fits import FitSummary
from igarape.pipeline.job import Job
from igarape.pipeline.plan import StageResults, failed_stage, inputs_of
from igarape.pipeline.rerun import PREPARED
from igarape.pipeline.stage_io import StageIO
from igarape.storage.documents import to_json
from igarape.storage.tables import read_head

CAUSE_TAG = "cause"
OFFENDING, MOST_SHOWN = "offending-rows.csv", 1000
"""MLflow's pages show a CSV file, and not Parquet."""
_SIDES = {"training": "split/train.parquet", "testing": "split/test.parquet"}
_COPIED_CHECKS = {
    "validate/expectations.json": "validation/source.json",
    "validate/offending.parquet": "validation/source-offending.parquet",
    "prepare/expectations.json": "validation/prepared.json",
    "prepare/offending.parquet": "validation/prepared-offending.parquet",
}
_COPIED = _COPIED_CHECKS | {
    "evaluate/figures/": "figures/",
    "evaluate/tables/": "tables/",
    "split/ledger.parquet": LEDGER,
}


def _copy(io: StageIO, targets: dict[str, str]) -> None:
    for prefix, target in targets.items():
        for name in io.names(prefix):
            io.copy(name, target + name.removeprefix(prefix))


def _write_artifacts(io: StageIO, record: RunRecord) -> None:
    _copy(io, _COPIED | ({"train/model.skops": SCORED} if record.refitted else {}))
    study, writer = BytesIO(), YAML()
    writer.dump(record.study, study)
    io.write("study.yaml", study.getvalue())
    lines = [*(f"{finding.level}: {finding}" for finding in record.notes.findings), *map(str, record.review.summary)]
    io.write("libraries.txt", "".join(f"{name}=={number}\n" for name, number in record.libraries.items()).encode())
    io.write("findings.txt", "\n".join(lines).encode())


def log_record(run: OpenRun, io: StageIO, record: RunRecord) -> None:
    """Log the run's parameters, metrics, tags, datasets, candidates and files."""
    scores, review, fit = record.scores, record.review, io.document(FitSummary, "train/fit.json")
    params = {"model": fit.name, "libraries_digest": digest_of_value(record.libraries)} | _about_the_data(io, record)
    params |= dict(_flat(fit.params, "model.")) | dict(_flat(record.study, "study."))
    metrics: dict[str, Any] = {f"baseline_{name}": value for name, value in scores.baseline.items()}
    for name, (low, high) in scores.intervals.items():
        metrics |= {f"{name}_low": low, f"{name}_high": high}
    metrics |= {name: curve for name, curve in fit.curves.items() if name not in scores.metrics}
    alerts = [finding for finding in record.notes.findings if finding.level == "alert"]
    tags = {
        "mlflow.runName": f"v{record.version} {fit.name}"[:200] + " (held)" * review.held,
        VERSION_TAG: record.version,
        DEFINITION_TAG: record.definition,
        HEADLINE_TAG: scores.headline,
        EXPERIMENT_TAG: record.experiment,
        "validation": "passed" if all(check.passed for check in record.notes.checks) else "passed with findings",
        "findings": [finding.text.say() for finding in record.notes.findings],
        "champion_changed": review.takes_over,
        HELD_TAG: review.held,
        STANDING_TAG: to_json(record.standing).decode(),
        **({"comparison": review.verdict} if review.champion_before else {}),
        **({CAUSE_TAG: str(alerts[0])} if review.held else {}),
        **run.note(*alerts[: review.held], " ".join(map(str, record.answer)), " ".join(map(str, review.summary))),
    }
    run.log(params, metrics | {f"refresh_{name}": value for name, value in review.numbers.items()}, tags)
    run.show_first([scores.headline, f"baseline_{scores.headline}"])
    _log_datasets(run, io, record)
    for candidate in fit.candidates if len(fit.candidates) > 1 else ():
        run.log_child(candidate.name, candidate.params, candidate.scores)
    run.log_files(io.folder)
    with TemporaryDirectory() as scratch:
        _write_artifacts(replace(io, folder=Path(scratch), writes=["*"]), record)
        if (offending := io.folder / "tables" / "offending.parquet").exists():
            write_table(read_head(offending, MOST_SHOWN), Path(scratch, OFFENDING))
        run.log_files(Path(scratch))


def log_failure(run: OpenRun, job: Job, cause: str, done: StageResults) -> None:
    """Log why a run failed, with the study, the verdicts of the checks and the rows that offend them."""
    tags = {"mlflow.runName": "failed", CAUSE_TAG: cause, **run.note(*cause.splitlines())}
    with TemporaryDirectory() as scratch:
        io = StageIO(job.store, inputs_of(["*"], done), Path(scratch))
        if last := failed_stage(job, done):
            tags |= {"mlflow.runName": "failed its checks", "validation": "failed"}
            if io.has(offending := f"{last.stage}/offending.parquet"):
                write_table(io.head(offending, MOST_SHOWN), Path(scratch, OFFENDING))
        run.log(dict(_flat(job.study.published(), "study.")), tags=tags)
        _copy(io, _COPIED_CHECKS)
        io.write("cause.txt", cause.encode())
        run.log_files(Path(scratch))


def _about_the_data(io: StageIO, record: RunRecord) -> dict[str, Any]:
    """Return what tells one refresh from another, as parameters, which MLflow sets side by side."""
    files = [file for each in record.origin.files.values() for file in each]
    digests = [file.digest for file in files]
    about: dict[str, Any] = {
        "data_digest": digests[0] if len(digests) == 1 else digest_of_value(digests or record.study.get("source"))
    }
    if files:
        about |= {"data.files": len(files), "data.retrieved": max(file.retrieved for file in files)}
    for name, table in {"rows": PREPARED, "training_rows": _SIDES["training"], "test_rows": _SIDES["testing"]}.items():
        about |= {f"data.{name}": io.shape(table)[0]} if io.has(table) else {}
    if (time := record.study.get("time")) and len(times := io.table(PREPARED, [time])[time].dropna()):
        about |= {"data.first": spelt(times.min()), "data.last": spelt(times.max())}
    return about


def _log_datasets(run: OpenRun, io: StageIO, record: RunRecord) -> None:
    source, files = record.study.get("source", {}), record.origin.files.get(MAIN, [])
    origin = next((f"{key}:{source[key]}" if key == "dataset" else key for key in ORIGINS if source.get(key)), "")
    several = len(files) > 1 and not files[0].address.startswith("mirror:") and (source["url"] or source["path"])
    address = several or (files[0].address if files else origin)
    name = files[0].name if len(files) == 1 else record.study["name"]
    for context, table in _SIDES.items():
        if io.has(table):
            digest = digest_of_value([context, io.digest(table)])  # With no split, the two sides are the same rows.
            run.log_dataset(context, name, digest, address, io.head(table, 1), io.shape(table)[0])


def _flat(block: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    """Give nested settings dotted names. Lists, and the treatments of a study's many columns, stay whole."""
    for name, value in block.items():
        if isinstance(value, dict) and name != "features":
            yield from _flat(value, f"{prefix}{name}.")
        elif value not in (None, []):
            yield f"{prefix}{name}", value
