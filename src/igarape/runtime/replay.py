"""Running an old run again, from its kept bytes and study."""

from dataclasses import dataclass
from math import isclose
from tempfile import TemporaryDirectory

from igarape.data.fetching.fetched import Fetched
from igarape.lifecycle.record import RECORD, RunRecord, Scores, read_record
from igarape.lifecycle.tracking.connection import connect
from igarape.lifecycle.tracking.history import read_artifact
from igarape.pipeline.job import Job, Services
from igarape.pipeline.runner import run_stages
from igarape.storage.documents import from_json
from igarape.storage.manifest import library_versions
from igarape.storage.outputs import StageStore
from igarape.storage.workspace import Workspace
from igarape.tasks import IN_ORDER


@dataclass(frozen=True)
class Replay:
    record: RunRecord
    metrics: dict[str, float]
    libraries: dict[str, tuple[str | None, str | None]]
    """Those whose version differs, then and now."""

    @property
    def same(self) -> bool:
        then = self.record.scores.metrics
        return all(name in self.metrics and isclose(then[name], self.metrics[name], abs_tol=1e-12) for name in then)


def replay(workspace: Workspace, run_id: str, services: Services) -> Replay:
    """Nothing is fetched, reused or logged, and the champion stays as it is."""
    record = read_record(read_artifact(connect(workspace), run_id, RECORD))
    study = record.parsed_study()
    fetched = {name: Fetched(files) for name, files in record.origin.files.items()}
    with TemporaryDirectory(dir=workspace.state) as scratch:
        job = Job(
            study.name,
            study,
            workspace,
            StageStore(scratch),
            workspace.root / record.file,
            stop="evaluate",
            code=record.code,
            fetched=fetched,
            today=record.day,
        )
        evaluated = run_stages(job, IN_ORDER, services)["evaluate"].outputs
        assert evaluated
        scores = from_json(Scores, job.store.read(evaluated, "scores.json"))
    then, now = record.libraries, library_versions()
    differing = {name: (then.get(name), now.get(name)) for name in then | now if then.get(name) != now.get(name)}
    return Replay(record, scores.metrics, differing)
