import json
import os
import shutil
import time
from unittest.mock import patch

import pytest
from filelock import FileLock
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import ArtifactFilter, FlowRunFilter, LogFilter

from tests.harness import User


class Prefect:
    def __init__(self, client):
        self.client = client

    def flow_runs(self, name):
        found = self.client.read_flow_runs(flow_run_filter=FlowRunFilter(name={"any_": [name]}))
        return sorted(found, key=lambda run: run.created)

    def logs(self, flow_run):
        wanted = LogFilter(flow_run_id={"any_": [flow_run.id]})
        return [log.message for log in self.client.read_logs(wanted, limit=200)]

    def artifacts(self, flow_run):
        found = self.client.read_artifacts(artifact_filter=ArtifactFilter(flow_run_id={"any_": [flow_run.id]}))
        return {
            each.key.rpartition("-")[2]: json.loads(each.data) if each.type == "table" else each.data for each in found
        }

    def task_states(self, flow_run, count=0, of=lambda run: run.state_type.value):
        """The server records tasks a moment after they happen."""
        for _ in range(150):
            runs = self.client.read_task_runs(flow_run_filter=FlowRunFilter(id={"any_": [flow_run.id]}))
            if len(runs) >= count and all(run.state and run.state.is_final() for run in runs):
                break
            time.sleep(0.1)
        return {run.name: of(run) for run in runs}


@pytest.fixture
def prefect(prefect_server):
    url, secret = prefect_server["PREFECT_API_URL"], prefect_server["PREFECT_API_AUTH_STRING"]
    with SyncPrefectClient(url, auth_string=secret) as client:
        yield Prefect(client)


@pytest.fixture(scope="module")
def demo(new_user, prefect_server, common, tmp_path_factory):
    """Give a user who has run the demo, and its results by study. It runs once, and each module gets a copy."""
    first, results = common.root.with_name("first-demo"), common.root.with_name("first-demo.json")
    with patch.dict(os.environ, prefect_server), pytest.MonkeyPatch.context() as patched:
        with FileLock(first.with_suffix(".lock")):
            if not results.exists():
                user = new_user(first)
                patched.chdir(first)
                said = user.types("demo", "--json")
                assert said.status == 0, said.text
                results.write_text(said.out, "utf-8")
        user = User(shutil.copytree(first, tmp_path_factory.mktemp("demo"), dirs_exist_ok=True))
        patched.chdir(user.root)
        yield user, {result["study"]: result for result in json.loads(results.read_text("utf-8"))}
