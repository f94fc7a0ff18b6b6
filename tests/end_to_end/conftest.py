import time

import pytest
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter


class Prefect:
    def __init__(self, client):
        self.client = client

    def flow_runs(self, name):
        return self.client.read_flow_runs(flow_run_filter=FlowRunFilter(name={"any_": [name]}))

    def task_states(self, flow_run, count=0):
        """The server records tasks a moment after they happen."""
        for _ in range(150):
            runs = self.client.read_task_runs(flow_run_filter=FlowRunFilter(id={"any_": [flow_run.id]}))
            if len(runs) >= count and all(run.state and run.state.is_final() for run in runs):
                break
            time.sleep(0.1)
        return {run.name: run.state_type.value for run in runs}


@pytest.fixture
def prefect(prefect_server):
    url, secret = prefect_server["PREFECT_API_URL"], prefect_server["PREFECT_API_AUTH_STRING"]
    with SyncPrefectClient(url, auth_string=secret) as client:
        yield Prefect(client)
