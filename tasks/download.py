"""Download the sources. This is the only task that is retried, and only for what may pass."""

from typing import Any

from prefect import State, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.runtime import task_run

from igarape.core.text import text
from igarape.data.fetching.fetched import Fetched
from igarape.data.fetching.web import Unavailable
from igarape.pipeline.job import Job, Services
from igarape.pipeline.sources import with_files


def _may_pass(_: Any, __: Any, state: State[Any]) -> bool:
    return isinstance(state.result(raise_on_failure=False), Unavailable)


@task(
    task_run_name="download",
    retries=2,
    retry_delay_seconds=[10, 60],
    retry_condition_fn=_may_pass,
    cache_policy=NO_CACHE,
    persist_result=False,
)
def download(job: Job, services: Services, failure: Exception | None = None) -> dict[str, Fetched]:
    """Keep the publisher's present bytes.

    A command fetches before its flow, to see whether it needs one. The `failure` of that is the first attempt's.
    """
    if failure and task_run.run_count == 1:
        raise failure
    fetched = with_files(job, services.progress).fetched or {}
    for file in (file for each in fetched.values() for file in each.files):
        said = text("{address}: {n} bytes, first seen {when}.", address=file.address, n=file.size, when=file.retrieved)
        get_run_logger().info("%s", said)
    return fetched
