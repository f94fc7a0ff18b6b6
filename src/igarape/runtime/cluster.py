"""Spreading work over a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any
from uuid import uuid4

import dask
import fsspec
from distributed import Client, LocalCluster, Security
from prefect.client.orchestration import get_client
from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings
from prefect_dask import DaskTaskRunner

from igarape.core.errors import IgarapeError
from igarape.core.settings import Stage
from igarape.core.text import text
from igarape.flows.study import run_job
from igarape.pipeline.job import STORAGE_VARIABLE, Job, Services
from igarape.pipeline.result import Result
from igarape.runtime.prefect_server import Api
from igarape.storage.manifest import library_versions, product_digest

# Ingest and log need the workspace, and train stays with them. Ingest spreads its files instead, and train its fits.
REMOTE: tuple[Stage, ...] = ("validate", "prepare", "split", "features", "evaluate")
WAIT_SECONDS = 60


@dataclass(frozen=True)
class Cluster:
    client: Client

    def run_job(self, job: Job, services: Services, failure: IgarapeError | None) -> Result:
        self._require_shared_storage(job)
        runner = DaskTaskRunner(address=self.client.scheduler.address, client_kwargs={"security": self.client.security})
        return run_job(job, replace(services, parallel_map=self._parallel_map), failure, runner, REMOTE)

    def _parallel_map(self, work: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        # Sent inside the graph rather than scattered, so that the scheduler can give it out again if a worker dies.
        shared = self.client.submit(_same, _Sealed(work), pure=False)
        return self.client.gather([self.client.submit(_call, shared, _Sealed(item), pure=False) for item in items])

    def _require_shared_storage(self, job: Job) -> None:
        files, probe = fsspec.url_to_fs(f"{job.store.address}/probe-{uuid4().hex}")
        files.makedirs(probe.rpartition("/")[0], exist_ok=True)
        files.pipe_file(probe, b"")
        try:
            seen = self.client.run(_exists, files.unstrip_protocol(probe), on_error="ignore")
        finally:
            files.rm_file(probe)
        if not seen or not all(seen.values()):
            raise IgarapeError(
                text(
                    "The cluster's workers cannot see {address}. Set {variable} to a folder or an S3 address "
                    "that every machine reaches.",
                    address=job.store.address,
                    variable=STORAGE_VARIABLE,
                )
            )


@contextmanager
def cluster_at(address: str, api: Api) -> Iterator[Cluster]:
    """Join the scheduler at `address`, or start workers on this machine for `local`."""
    with ExitStack() as stack:
        security = Security.temporary() if address == "local" else None
        if security:
            address = stack.enter_context(_local_cluster(security)).scheduler_address
        try:
            client = stack.enter_context(Client(address, timeout=15, security=security, set_as_default=False))
            client.wait_for_workers(1, WAIT_SECONDS)
            reports = client.run(_worker_report, api.url, api.credential)
        except (OSError, ValueError, ImportError) as error:
            raise IgarapeError(
                text(
                    "--dask {address}: {error}. Start its scheduler, and workers with Igarapé.",
                    address=address,
                    error=error,
                )
            ) from error
        for worker, (toolchain, reaches_prefect) in reports.items():
            if differing := [name for name, own in _toolchain().items() if toolchain.get(name) != own]:
                raise IgarapeError(
                    text(
                        "The worker {worker} has another version of {differing}. Match them.",
                        worker=worker,
                        differing=", ".join(differing),
                    )
                )
            if not reaches_prefect:
                raise IgarapeError(
                    text(
                        "The worker {worker} cannot reach Prefect. Set PREFECT_API_URL to a team's server.",
                        worker=worker,
                    )
                )
        yield Cluster(client)


@contextmanager
def _local_cluster(security: Security) -> Iterator[LocalCluster]:
    """Only this run holds the keys to it, and its web servers serve nothing."""
    closed: dict[str, Any] = {"distributed.scheduler.http.routes": [], "distributed.worker.http.routes": []}
    options = {"dashboard_address": None, "threads_per_worker": 1, "memory_limit": None, "security": security}
    with dask.config.set(closed), LocalCluster(host="127.0.0.1", protocol="tls://", **options) as local:
        yield local


class _Sealed:
    """Keeps Dask from reading a tuple or a dataclass as a graph of its own."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _same(sealed: _Sealed) -> _Sealed:
    return sealed


def _call(work: _Sealed, item: _Sealed) -> Any:
    return work.value(item.value)


def _exists(address: str) -> bool:
    files, path = fsspec.url_to_fs(address, skip_instance_cache=True)
    return bool(files.exists(path))


def _toolchain() -> dict[str, str]:
    return library_versions() | {"igarape": product_digest(), "python": library_versions()["python"].rpartition(".")[0]}


def _worker_report(url: str, credential: str | None) -> tuple[dict[str, str], bool]:
    settings: dict[Any, str | None] = {PREFECT_API_URL: url, PREFECT_API_AUTH_STRING: credential}
    with temporary_settings(settings), get_client(sync_client=True) as client:
        return _toolchain(), client.api_healthcheck() is None
