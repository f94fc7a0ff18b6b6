"""The worker of `igarape up`, as a process: `python -m igarape.runtime.worker WORKSPACE`."""

import asyncio
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from prefect.client.schemas.objects import FlowRun
from prefect.states import Cancelled
from prefect.utilities.processutils import command_to_string
from prefect.workers.process import ProcessJobConfiguration, ProcessWorker, ProcessWorkerResult

from igarape.core.text import text
from igarape.pipeline.recovery import close_abandoned
from igarape.pipeline.run_liveness import claim_flow_run, forget
from igarape.runtime import processes
from igarape.runtime.deployments import overdue_runs
from igarape.runtime.registration import StudyWatcher, registering
from igarape.runtime.supervisor import POOL_VARIABLE, WORKER, with_supervisor
from igarape.storage.service_lock import ServiceLock
from igarape.storage.workspace import Workspace


def superseded(due: Sequence[FlowRun]) -> list[FlowRun]:
    """Given runs oldest first, return those that a later one repeats. Runs that someone asked for are kept."""
    timed = [run for run in due if run.auto_scheduled]
    newest = {(run.deployment_id, json.dumps(run.parameters, sort_keys=True)): run.id for run in timed}
    return [run for run in timed if run.id not in newest.values()]


class DirectStart(ProcessJobConfiguration):
    """Goes straight to the engine. By default more processes come first, each importing Prefect, to prepare code."""

    def prepare_for_flow_run(self, *arguments: Any, **options: Any) -> None:
        self.command = self.command or command_to_string(processes.python("igarape.runtime.scheduled_run"))
        super().prepare_for_flow_run(*arguments, **options)


class StudyWorker(ProcessWorker):
    """Prefect's process worker, which also follows the study files, skips missed runs and closes killed ones."""

    job_configuration = DirectStart

    def __init__(self, workspace: Workspace, pool: str) -> None:
        # A study uses every core, so more runs would only compete for memory. With two, a slow one blocks nobody.
        super().__init__(pool, prefetch_seconds=0, limit=2)
        self.workspace, self.pool, self.follower = workspace, pool, StudyWatcher(workspace, pool)

    @classmethod
    def __dispatch_key__(cls) -> str:
        return "igarape"  # it serves ordinary process pools, without replacing their worker in Prefect's registry

    async def get_and_submit_flow_runs(self) -> list[FlowRun]:
        """After a stop or a laptop's sleep, one run of each study is left to catch up."""
        for problem in await asyncio.to_thread(self.follower.catch_up):
            print(problem, file=sys.stderr)
        for run in superseded(await overdue_runs(self.client, self.pool)):
            why = str(text("A later run is due too."))
            await self.client.set_flow_run_state(run.id, Cancelled(name="Skipped", message=why))
        return await super().get_and_submit_flow_runs()

    async def run(
        self, flow_run: FlowRun, configuration: ProcessJobConfiguration, task_status: Any = None
    ) -> ProcessWorkerResult:
        note = claim_flow_run(self.workspace, flow_run.id)
        result = await super().run(flow_run, configuration, task_status)
        if note.exists():  # else the workspace was moved, and nothing may be written where it was
            forget(self.workspace, note)
            await asyncio.to_thread(close_abandoned, self.workspace)
        return result


def main(root: str) -> None:
    workspace = Workspace(Path(root))

    def stop_runs() -> None:
        processes.end(processes.family(os.getpid())[1:])
        if workspace.exists():
            close_abandoned(workspace)

    with_supervisor(workspace, stop_runs)
    service = ServiceLock(workspace, WORKER)
    with service.claim():
        with registering(workspace):
            close_abandoned(workspace)
        worker = StudyWorker(workspace, os.environ[POOL_VARIABLE])
        asyncio.run(worker.start(printer=lambda _: service.announce()))


if __name__ == "__main__":
    main(*sys.argv[1:])
