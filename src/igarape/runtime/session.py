"""Running studies from the command or from Python: Prefect is started only if there is something to do."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from dataclasses import dataclass, field
from importlib.util import find_spec

from igarape.core.errors import IgarapeError
from igarape.core.shell import command_line
from igarape.pipeline.failures import watched
from igarape.pipeline.job import Job, Services
from igarape.pipeline.plan import plan, stop_if_failed
from igarape.pipeline.result import Result, conclude
from igarape.pipeline.run_liveness import left_open
from igarape.storage.locks import study_lock
from igarape.storage.workspace import Workspace

STUDIES_AT_ONCE = 4
_INSTALL_DASK = command_line("pip", "install", ".[dask]")


@dataclass
class Session:
    """Runs the jobs of one workspace on one Prefect server, and optionally on one Dask cluster."""

    workspace: Workspace
    services: Services
    dask: str | None
    stack: ExitStack
    _run_flow: Callable[[Job, Services], Result] | None = field(default=None, init=False)

    def run(self, job: Job) -> Result:
        with watched(job.name, job.study.notify), study_lock(self.workspace, job.name, self.services.progress):
            job = job.with_files(self.services.progress)
            steps = plan(job)
            if any(step.reason for step in steps.values()) or left_open(self.workspace):
                return self._flow(job)(job, self.services)
            stop_if_failed(job, steps)
            return conclude(job, steps)

    def run_all(self, jobs: Sequence[Job]) -> Iterator[Result | Exception]:
        """Give each job's result or error, in order. One that fails does not stop the others."""
        if not self.dask or len(jobs) < 2:
            yield from map(self._attempt, jobs)
            return
        self._flow(jobs[0])
        threads = ThreadPoolExecutor(STUDIES_AT_ONCE)
        self.stack.callback(threads.shutdown, cancel_futures=True)
        for started in [threads.submit(copy_context().run, self._attempt, job) for job in jobs]:
            yield started.result()

    def _attempt(self, job: Job) -> Result | Exception:
        try:
            return self.run(job)
        except Exception as error:
            return error

    def _flow(self, job: Job) -> Callable[[Job, Services], Result]:
        if self._run_flow is None:
            with ExitStack() as starting:
                self._run_flow = self._start(job, starting)
                self.stack.enter_context(starting.pop_all())
        return self._run_flow

    def _start(self, job: Job, stack: ExitStack) -> Callable[[Job, Services], Result]:
        from igarape.runtime.prefect_server import prefect_api

        if self.dask and not find_spec("prefect_dask"):
            raise IgarapeError(f"--dask needs the extra 'dask'. In Igarapé's folder, run: {_INSTALL_DASK}")
        self.services.progress(f"{job.name}: starting")
        api = stack.enter_context(prefect_api(self.workspace))
        from igarape.flows.study import run_job  # the libraries load while the server starts
        from igarape.runtime.prefect_client import connected

        stack.enter_context(connected(api))
        if not self.dask:
            return run_job
        from igarape.runtime.cluster import cluster_at

        return stack.enter_context(cluster_at(self.dask, api)).run_job


@contextmanager
def session(workspace: Workspace, services: Services | None = None, dask: str | None = None) -> Iterator[Session]:
    with ExitStack() as stack:
        yield Session(workspace.create().activate(), services or Services(), dask, stack)
