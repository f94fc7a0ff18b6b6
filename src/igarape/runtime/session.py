"""Running studies from the command or from Python: Prefect is started only if there is something to do."""

from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager
from contextvars import copy_context
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from igarape.core.errors import DataError, IgarapeError
from igarape.core.memory import making_lasting_objects
from igarape.core.settings import Stage
from igarape.core.shell import command_line
from igarape.core.text import text
from igarape.pipeline.failures import keeping_failed_checks, watched
from igarape.pipeline.job import Job, Services
from igarape.pipeline.plan import is_unlogged_failure, plan, stop_if_failed
from igarape.pipeline.result import Result, conclude
from igarape.pipeline.run_liveness import left_open
from igarape.pipeline.sources import failed_upstream, not_after, upstream_of, with_files, with_upstream
from igarape.storage.locks import study_lock
from igarape.storage.workspace import Workspace

Outcome = Result | Exception
Outcomes = Generator[tuple[Job, Outcome | None], None, None]
RunFlow = Callable[[Job, Services, IgarapeError | None], Result]
STUDIES_AT_ONCE = 4
_INSTALL_DASK = command_line("pip", "install", ".[dask]")


@dataclass
class Session:
    """Runs the jobs of one workspace on one Prefect server, and optionally on one Dask cluster."""

    workspace: Workspace
    services: Services
    dask: str | None
    stack: ExitStack
    _run_flow: RunFlow | None = field(default=None, init=False)

    def run(self, job: Job) -> Result:
        outcomes: list[Outcome] = []
        self.run_all([job], lambda _, outcome: outcomes.append(outcome))
        if isinstance(outcomes[-1], Exception):
            raise next(
                each for each in outcomes if isinstance(each, Exception)
            )  # that of a study that it reads, if any
        return outcomes[-1]

    def run_all(self, jobs: Sequence[Job], report: Callable[[Job, Outcome], None]) -> None:
        """Run the jobs after the studies that they read, and report each. One that fails does not stop the others.

        From the first that needs a flow onwards, several are subflows of one.
        """
        sound = []
        for job in jobs:
            try:
                with_upstream([job])
                sound.append(job)
            except IgarapeError as error:
                report(job, error)
        ordered = with_upstream(sound)
        outcomes = self._together(ordered) if self.dask and len(ordered) > 1 else self._in_turn(ordered)

        def drain() -> list[str]:
            failed = []
            for job, outcome in outcomes:
                if outcome is not None:
                    report(job, outcome)
                    failed += [job.name] * isinstance(outcome, Exception)
            return failed

        with closing(outcomes):
            for job, outcome in outcomes:
                if outcome is not None:
                    report(job, outcome)
                elif len(ordered) > 1:
                    from igarape.flows.studies import run_studies

                    names = [each.name for each in ordered]
                    named = run_studies.with_options(flow_run_name=", ".join(names)[:100])
                    named(names, str(self.workspace.root), given=drain, return_state=True)

    def _in_turn(self, jobs: Sequence[Job], failed: list[Job] | None = None) -> Outcomes:
        """Give each job's outcome and, just before it starts a flow, `None`. `failed` gains those that fail."""
        failed = [] if failed is None else failed
        for job in jobs:
            outcome: Outcome
            try:
                lock = study_lock(self.workspace, job.name, self.services.progress)
                with watched(job.name, job.study.notify), lock, keeping_failed_checks(job):
                    if other := failed_upstream(job, failed):
                        raise not_after(other)
                    fetched, failure = self._fetched(job)
                    steps = {} if failure else plan(fetched)
                    due = any(step.reason for step in steps.values()) or is_unlogged_failure(job, steps)
                    if failure or due or left_open(self.workspace):
                        run_flow = self._flow(job, [stage for stage, step in steps.items() if step.reason])
                        yield job, None
                        outcome = run_flow(fetched, self.services, failure)
                    else:
                        stop_if_failed(fetched, steps)
                        outcome = conclude(fetched, steps)
            except Exception as error:
                outcome = error
                failed.append(job)
            yield job, outcome

    def _together(self, jobs: Sequence[Job]) -> Outcomes:
        """The same, with several jobs running at once."""
        self._flow(jobs[0])
        yield jobs[0], None
        threads, failed = ThreadPoolExecutor(STUDIES_AT_ONCE), list[Job]()
        self.stack.callback(threads.shutdown, cancel_futures=True)
        started: list[Future[tuple[Job, Outcome | None]]] = []

        def run(job: Job, earlier: list[Future[Any]]) -> tuple[Job, Outcome | None]:
            wait(earlier if upstream_of(job) else [])
            return list(self._in_turn([job], failed))[-1]

        for job in jobs:
            started.append(threads.submit(copy_context().run, run, job, started.copy()))
        yield from (each.result() for each in started)

    def _fetched(self, job: Job) -> tuple[Job, DataError | None]:
        """A download that fails is left to the flow, which may retry it, and records it."""
        try:
            return with_files(job, self.services.progress), None
        except DataError as error:
            if not job.downloads:
                raise
            return job, error

    def _flow(self, job: Job, due: Sequence[Stage] = ()) -> RunFlow:
        if self._run_flow is None:
            with ExitStack() as starting, making_lasting_objects():
                self._run_flow = self._start(job, due, starting)
                self.stack.enter_context(starting.pop_all())
        return self._run_flow

    def _start(self, job: Job, due: Sequence[Stage], stack: ExitStack) -> RunFlow:
        from igarape.runtime.prefect_server import prefect_api

        if self.dask and not find_spec("prefect_dask"):
            raise IgarapeError(
                text(
                    "--dask needs the extra 'dask'. In Igarapé's folder, run: {command}",
                    command=_INSTALL_DASK,
                )
            )
        self.services.progress(text("{name}: starting", name=job.name))
        api = stack.enter_context(prefect_api(self.workspace))
        if "train" in due:  # It searches every loaded module as it loads, and so goes before the others.
            import_module("skops.io")
        from igarape.flows.study import run_job  # the libraries load while the server starts
        from igarape.runtime.prefect_client import connected

        if "validate" in due:
            import_module("great_expectations")
        stack.enter_context(connected(api))
        if not self.dask:
            return run_job
        from igarape.runtime.cluster import cluster_at

        return stack.enter_context(cluster_at(self.dask, api)).run_job


@contextmanager
def session(workspace: Workspace, services: Services | None = None, dask: str | None = None) -> Iterator[Session]:
    with ExitStack() as stack:
        yield Session(workspace.create().activate(), services or Services(), dask, stack)
