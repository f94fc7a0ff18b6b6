"""A team's servers, for real: PostgreSQL, an S3-compatible store, and a Dask scheduler with two workers."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pytest

from igarape.core.settings import STAGES
from tests.end_to_end.tables import LINE, line, save
from tests.runtime.tools import eventually

STUDY = LINE | {"models": ["linear", {"forest": {"max_depth": [2, 4, 6]}}]}
AWS = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_EC2_METADATA_DISABLED": "true"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def started(*command, **options):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    try:
        yield process
    finally:
        process.terminate()
        process.wait(60)


@pytest.fixture
def postgres():
    """Give a function that runs SQL on a new server with the databases `prefect` and `mlflow`, and its address."""
    psycopg2 = pytest.importorskip("psycopg2", reason="the extra 'postgres' is not installed")
    initdb = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or shutil.which("initdb")
    if not initdb:
        pytest.skip("PostgreSQL is not installed")
    owner, port = {"user": "postgres"} if os.geteuid() == 0 else {}, free_port()

    def sql(database, statement):
        with closing(psycopg2.connect(host="127.0.0.1", port=port, user="team", dbname=database)) as connection:
            connection.autocommit = True
            (cursor := connection.cursor()).execute(statement)
            return cursor.fetchall() if cursor.description else None

    with tempfile.TemporaryDirectory() as folder:
        if owner:
            shutil.chown(folder, "postgres")
        making = [initdb, "-D", folder, "-U", "team", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(making, check=True, capture_output=True, cwd=folder, **owner)
        server, ready = Path(initdb).with_name("postgres"), Path(initdb).with_name("pg_isready")
        with started(server, "-D", folder, "-F", "-h", "127.0.0.1", "-p", str(port), "-k", folder, cwd=folder, **owner):
            eventually(lambda: subprocess.run([ready, "-q", "-h", "127.0.0.1", "-p", str(port)]).returncode == 0)
            sql("postgres", "CREATE DATABASE prefect")
            sql("postgres", "CREATE DATABASE mlflow")
            yield sql, f"team:hunter2@127.0.0.1:{port}"


@pytest.fixture
def bucket():
    pytest.importorskip("s3fs", reason="the extra 's3' is not installed")
    import s3fs
    from moto.server import ThreadedMotoServer

    (server := ThreadedMotoServer("127.0.0.1", port := free_port(), verbose=False)).start()
    endpoint = f"http://127.0.0.1:{port}"
    files = s3fs.S3FileSystem(key="test", secret="test", endpoint_url=endpoint, use_listings_cache=False)
    files.mkdir("team")
    yield files, AWS | {"AWS_ENDPOINT_URL": endpoint, "IGARAPE_STORAGE": "s3://team/stages"}
    server.stop()


@contextmanager
def dask_cluster(folder, variables):
    distributed = pytest.importorskip("distributed", reason="the extra 'dask' is not installed")
    address, dask = f"tcp://127.0.0.1:{(port := free_port())}", [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    options = {"cwd": folder, "env": os.environ | variables}
    with ExitStack() as stack:
        stack.enter_context(started(*dask, "scheduler", "--port", str(port), *local, **options))
        worker = [*dask, "worker", address, "--nthreads", "1", "--no-nanny", "--memory-limit", "0", *local]
        workers = [stack.enter_context(started(*worker, **options)) for _ in range(2)]
        client = stack.enter_context(distributed.Client(address, timeout=90, set_as_default=False))
        client.wait_for_workers(2, 90)
        yield address, client, workers


def test_prefect_and_mlflow_run_on_postgresql(user, postgres):
    sql, address = postgres
    variables = {
        "PREFECT_API_URL": None,
        "PREFECT_SERVER_DATABASE_CONNECTION_URL": f"postgresql+asyncpg://{address}/prefect",
        "MLFLOW_TRACKING_URI": f"postgresql+psycopg2://{address}/mlflow",
    }
    save(user, line())
    user.writes(**LINE)
    said = user.launches("run", "study.yaml", "--json", **variables)
    assert said.status == 0, said.text
    assert dict(sql("prefect", "SELECT name, state_type FROM task_run")) == dict.fromkeys(STAGES, "COMPLETED")
    assert sql("mlflow", "SELECT value FROM metrics WHERE key = 'r2'") == [(json.loads(said.out)["metrics"]["r2"],)]
    assert user.launches("predict", "study.yaml", "data.csv", "-o", "out.csv", **variables).status == 0
    assert not [file for file in user.root.rglob("*") if file.is_file() and b"hunter2" in file.read_bytes()]


def test_dask_on_s3_gives_the_same_metrics_even_when_a_worker_is_killed(user, bucket, tmp_path, prefect):
    files, variables = bucket
    save(user, line(2000))
    expected = user.trains(**STUDY)["metrics"]
    user.writes("spread-a.yaml", **STUDY)
    user.writes("spread-b.yaml", **STUDY)
    with dask_cluster(tmp_path, variables) as (address, client, workers):
        by_pid = {worker.pid: worker for worker in workers}
        at = {address: by_pid[pid] for address, pid in client.run(os.getpid).items()}
        killed = []

        def kill_a_worker_that_is_fitting():
            def fitting():
                return [worker for worker, keys in client.processing().items() if any("_call" in key for key in keys)]

            at[eventually(fitting)[0]].kill()
            killed.append(True)

        threading.Thread(target=kill_a_worker_that_is_fitting, daemon=True).start()
        said = user.launches("run", "spread-a.yaml", "spread-b.yaml", "--dask", address, "--json", **variables)
    assert said.status == 0, said.text
    assert killed and [result["metrics"] for result in json.loads(said.out)] == [expected, expected]
    assert len(files.glob("team/stages/spread-a/*/*/manifest.json")) == 8
    assert not (user.workspace.processed / "spread-a").exists()
    assert prefect.task_states(*prefect.flow_runs("spread-a"), 8) == dict.fromkeys(STAGES, "COMPLETED")
