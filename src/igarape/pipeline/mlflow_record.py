"""What a run shows in MLflow."""

from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ruamel.yaml import YAML

from igarape.core.digests import digest_of_value
from igarape.lifecycle.champion import LEDGER, SCORED
from igarape.lifecycle.record import RunRecord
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
from igarape.pipeline.stage_io import StageIO
from igarape.storage.documents import to_json

_COPIED = {
    "evaluate/figures/": "figures/",
    "evaluate/tables/": "tables/",
    "split/ledger.parquet": LEDGER,
    "validate/expectations.json": "validation/source.json",
    "validate/offending.parquet": "validation/source-offending.parquet",
    "prepare/expectations.json": "validation/prepared.json",
    "prepare/offending.parquet": "validation/prepared-offending.parquet",
}


def _write_artifacts(io: StageIO, record: RunRecord) -> None:
    for prefix, target in (_COPIED | ({"train/model.skops": SCORED} if record.refitted else {})).items():
        for name in io.names(prefix):
            io.copy(name, target + name.removeprefix(prefix))
    study, writer = BytesIO(), YAML()
    writer.dump(record.study, study)
    io.write("study.yaml", study.getvalue())
    lines = [*(f"{finding.level}: {finding}" for finding in record.notes.findings), *map(str, record.review.summary)]
    io.write("findings.txt", "\n".join(lines).encode())


def log_record(run: OpenRun, io: StageIO, record: RunRecord) -> None:
    """Log the run's parameters, metrics, tags, sources, candidates and files."""
    scores, review, fit = record.scores, record.review, io.document(FitSummary, "train/fit.json")
    files = [file for each in record.origin.files.values() for file in each]
    digests = [file.digest for file in files]
    data = digests[0] if len(digests) == 1 else digest_of_value(digests or record.study.get("source"))
    params = {"model": fit.name, "data_digest": data} | dict(_flat(fit.params, "model."))
    params |= dict(_flat(record.study, "study."))
    metrics: dict[str, Any] = {f"baseline_{name}": value for name, value in scores.baseline.items()}
    for name, (low, high) in scores.intervals.items():
        metrics |= {f"{name}_low": low, f"{name}_high": high}
    metrics |= {name: curve for name, curve in fit.curves.items() if name not in scores.metrics}
    tags = {
        "mlflow.runName": f"v{record.version} {fit.name}"[:200],
        VERSION_TAG: record.version,
        DEFINITION_TAG: record.definition,
        HEADLINE_TAG: scores.headline,
        EXPERIMENT_TAG: record.experiment,
        "validation": "passed" if all(check.passed for check in record.notes.checks) else "passed with findings",
        "findings": [str(finding) for finding in record.notes.findings],
        "champion_changed": review.takes_over,
        HELD_TAG: review.held,
        STANDING_TAG: to_json(record.standing).decode(),
        **({"comparison": review.verdict} if review.champion_before else {}),
        **{f"version.{name}": number for name, number in record.libraries.items()},
    }
    run.log(params, metrics | {f"refresh_{name}": value for name, value in review.numbers.items()}, tags)
    if files:
        run.log_sources(files)
    for candidate in fit.candidates if len(fit.candidates) > 1 else ():
        run.log_child(candidate.name, candidate.params, candidate.scores)
    run.log_files(io.folder)
    with TemporaryDirectory() as scratch:
        _write_artifacts(replace(io, folder=Path(scratch), writes=["*"]), record)
        run.log_files(Path(scratch))


def _flat(block: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    """Give nested settings dotted names. Lists, and the treatments of a study's many columns, stay whole."""
    for name, value in block.items():
        if isinstance(value, dict) and name != "features":
            yield from _flat(value, f"{prefix}{name}.")
        elif value not in (None, []):
            yield f"{prefix}{name}", value
