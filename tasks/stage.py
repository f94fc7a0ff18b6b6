"""What makes a stage's function a Prefect task."""

from collections.abc import Callable, Sequence
from typing import Any

from prefect import Task, get_run_logger
from prefect.cache_policies import NO_CACHE

from igarape.pipeline.job import Job, Services
from igarape.pipeline.plan import StageResults
from igarape.pipeline.runner import StageCode, run_stage


class StageTask(Task[..., StageResults]):
    """Takes the job and the earlier stages' results, and returns those with its own: addresses, never frames."""

    def __init__(self, code: StageCode) -> None:
        def run(job: Job, done: StageResults | None = None, services: Services | None = None) -> StageResults:
            result = run_stage(job, code, done or {}, services or Services())
            get_run_logger().info("%s", f"Ran: {result.reason}" if result.reason else "Reused: nothing changed")
            return {**(done or {}), code.name: result}

        # Prefect's own cache sees neither a changed file nor a deleted output; the stage's manifest does.
        options: dict[str, Any] = {"cache_policy": NO_CACHE, "persist_result": False}
        super().__init__(run, name=code.name, description=code.function.__doc__, task_run_name=code.name, **options)
        self.code, self.__module__ = code, code.function.__module__

    def __reduce__(self) -> str:
        """Go to a Dask worker by name, as a function does."""
        return self.name


def stage(*, reads: Sequence[str] = (), writes: Sequence[str]) -> Callable[[Any], StageTask]:
    """Declare a stage's files. It runs again only if a file in `reads`, one of its study keys or the code changed."""
    return lambda function: StageTask(StageCode(function.__name__, function, reads, writes))
