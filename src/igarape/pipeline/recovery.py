"""Closing the runs, in Prefect and in MLflow, that a killed process left open."""

from contextlib import suppress
from uuid import UUID

from prefect import get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowFilter, FlowRunFilter, FlowRunFilterId, TaskRunFilter
from prefect.exceptions import ObjectNotFound
from prefect.runtime import flow_run as current
from prefect.states import Crashed

from igarape.core.text import text
from igarape.lifecycle.tracking.connection import connect
from igarape.pipeline.run_liveness import abandoned_flow_runs, claim_flow_run
from igarape.storage.locks import known_studies, logging_mark, study_lock
from igarape.storage.workspace import Workspace

_MESSAGE = text("Its process ended without a word. The next run resumes from the last stage that finished.")


def close_abandoned(workspace: Workspace) -> None:
    """Mark as Crashed what the workspace's dead processes left open, and answer for the current flow run.

    Call it first thing in a flow, before waiting for any lock: only runs that did so can be closed later. Live runs
    and those of other workspaces are never touched.
    """
    if current.id:
        claim_flow_run(workspace, current.id)
    with get_client(sync_client=True) as client:
        for flow_run in abandoned_flow_runs(workspace):
            with suppress(ObjectNotFound):
                _close(client, flow_run)
    for name in known_studies(workspace):
        if logging_mark(workspace, name).exists():
            _close_in_mlflow(workspace, name)


def _close_in_mlflow(workspace: Workspace, name: str) -> None:
    """A study whose lock is taken is still running, or about to close the run itself. No other run fails for this."""
    from igarape.lifecycle.tracking import runs

    with suppress(Exception), study_lock(workspace, name, blocking=False):
        runs.close_abandoned(connect(workspace), name)


def close_late_tasks(*flow_names: str) -> None:
    """Close the tasks that still run in a crashed flow run. Call it last thing in a flow.

    The server records a task a moment after it starts, which may be after `close_abandoned` has looked.
    """
    crashed = FlowRunFilter.model_validate({"state": {"type": {"any_": ["CRASHED"]}}})
    open_tasks = TaskRunFilter.model_validate({"state": {"type": {"any_": ["PENDING", "RUNNING"]}}})
    ours = FlowFilter.model_validate({"name": {"any_": flow_names}})
    with get_client(sync_client=True) as client:
        for task_run in client.read_task_runs(flow_filter=ours, flow_run_filter=crashed, task_run_filter=open_tasks):
            client.set_task_run_state(task_run.id, Crashed(message=str(_MESSAGE)), force=True)


def _close(client: SyncPrefectClient, flow_run: UUID) -> None:
    state = client.read_flow_run(flow_run).state
    if state is None or state.is_completed() or state.is_scheduled():
        return
    for task_run in client.read_task_runs(flow_run_filter=FlowRunFilter(id=FlowRunFilterId(any_=[flow_run]))):
        if not (task_run.state and task_run.state.is_final()):
            client.set_task_run_state(task_run.id, Crashed(message=str(_MESSAGE)), force=True)
    if not state.is_final():
        client.set_flow_run_state(flow_run, Crashed(message=str(_MESSAGE)), force=True)
