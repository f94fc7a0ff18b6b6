"""Registering a workspace's deployments, as a process: `python -m igarape.runtime.deployments FILE POOL own|shared`.

It prints the deployments as JSON. The file goes through Prefect's own `deploy` command, so that all its keys work.
"""

import asyncio
import json
import runpy
import sys
from contextlib import redirect_stdout, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from prefect import get_client
from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.client.schemas.filters import FlowRunFilter, WorkPoolFilter
from prefect.client.schemas.objects import FlowRun
from prefect.client.schemas.responses import DeploymentResponse
from prefect.client.schemas.schedules import SCHEDULE_TYPES, CronSchedule, IntervalSchedule
from prefect.client.schemas.sorting import FlowRunSort
from prefect.exceptions import ObjectAlreadyExists
from prefect.workers.process import ProcessWorker
from ruamel.yaml import YAML

from igarape.core.errors import IgarapeError
from igarape.core.text import joined, text
from igarape.runtime.prefect_client import require_answer
from igarape.study.deployment_file import ENTRYPOINT, STUDY_SLUG


async def overdue_runs(client: PrefectClient, pool: str) -> list[FlowRun]:
    """Return the runs of a work pool that should have started, oldest first."""
    overdue = FlowRunFilter.model_validate(
        {"state": {"type": {"any_": ["SCHEDULED"]}}, "next_scheduled_start_time": {"before_": datetime.now(UTC)}}
    )
    in_pool = WorkPoolFilter.model_validate({"name": {"any_": [pool]}})
    runs: list[FlowRun] = []
    while page := await client.read_flow_runs(
        flow_run_filter=overdue, work_pool_filter=in_pool, sort=FlowRunSort.EXPECTED_START_TIME_ASC, offset=len(runs)
    ):
        runs += page
    return runs


def create_pool(pool: str) -> None:
    template = ProcessWorker.get_default_base_job_template()
    with get_client(sync_client=True) as client, suppress(ObjectAlreadyExists):
        client.create_work_pool(WorkPoolCreate(name=pool, type="process", base_job_template=template))


def deploy(file: str) -> None:
    sys.argv = ["prefect", "--no-prompt", "deploy", "--all", "--prefect-file", file]
    try:
        with redirect_stdout(sys.stderr):
            runpy.run_module("prefect", run_name="__main__")
    except SystemExit as stop:
        if stop.code:
            raise


async def registered(client: PrefectClient, pool: str, own_server: bool) -> list[DeploymentResponse]:
    found: list[DeploymentResponse] = []
    while page := await client.read_deployments(offset=len(found)):
        found += page
    return [deployment for deployment in found if own_server or deployment.work_pool_name == pool]


async def drop_old_schedules(entries: dict[str, Any], pool: str, own_server: bool) -> None:
    """Prefect would keep a study's old schedule beside its new one, and refuse a user's that has no slug."""
    async with get_client() as client:
        for deployment in await registered(client, pool, own_server):
            slugs = {item.get("slug") for item in entries.get(deployment.name, {}).get("schedules") or []}
            for item in deployment.schedules:
                if STUDY_SLUG.fullmatch(item.slug or "") and (item.slug not in slugs or None in slugs):
                    await client.delete_deployment_schedule(deployment.id, item.id)


async def tidy(names: set[str], pool: str, own_server: bool) -> list[DeploymentResponse]:
    """Delete our deployments that the file no longer has, and return the file's."""
    async with get_client() as client:
        found = await registered(client, pool, own_server)
        for deployment in found:
            if deployment.entrypoint == ENTRYPOINT and deployment.name not in names:
                await client.delete_deployment(deployment.id)
        kept = {deployment.id: deployment for deployment in found if deployment.name in names}
        # A run scheduled before the services stopped would catch up with the study's old path, or an old mirror.
        for run in await overdue_runs(client, pool):
            if run.auto_scheduled and run.deployment_id in kept:
                current = kept[run.deployment_id].parameters
                parameters = {key: value for key, value in run.parameters.items() if key != "mirror"}
                parameters |= {key: current[key] for key in ("study", "mirror") if key in current}
                if parameters != run.parameters:
                    await client.update_flow_run(run.id, parameters=parameters)
    return sorted(kept.values(), key=lambda deployment: deployment.name)


def timetables(deployment: DeploymentResponse) -> list[str]:
    return [_in_words(item.schedule) for item in deployment.schedules if item.active and not deployment.paused]


def _in_words(schedule: SCHEDULE_TYPES) -> str:
    if isinstance(schedule, CronSchedule):
        return f"{schedule.cron} ({schedule.timezone or 'UTC'})"
    if isinstance(schedule, IntervalSchedule):
        days, clock = schedule.interval.days, timedelta(seconds=schedule.interval.seconds)
        interval = joined(text("{n:day|days}", n=days) if days else None, clock, by=", ")
        return str(text("every {interval}", interval=interval))
    return str(text("by a recurrence rule"))


def main(file: str, pool: str, server: str) -> None:
    try:
        require_answer()
    except IgarapeError as error:
        sys.exit(str(error))
    entries = {str(entry.get("name")): entry for entry in YAML(typ="safe").load(Path(file))["deployments"]}
    create_pool(pool)
    if entries:
        asyncio.run(drop_old_schedules(entries, pool, own_server=server == "own"))
        deploy(file)
    deployments = asyncio.run(tidy(set(entries), pool, own_server=server == "own"))
    print(json.dumps({deployment.name: timetables(deployment) for deployment in deployments}))


if __name__ == "__main__":
    main(*sys.argv[1:])
