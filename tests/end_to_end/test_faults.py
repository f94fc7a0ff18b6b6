"""A run that is killed, interrupted or out of disk harms nothing, and the next one resumes."""

import errno
import json
import multiprocessing
import os
import signal

import psutil
import pytest

from igarape.core.settings import STAGES
from igarape.pipeline.stage_io import StageIO
from igarape.storage.files import PARTIAL
from tests.end_to_end.crashing import run_and_die
from tests.end_to_end.tables import LINE, line, save
from tests.harness import User

ALONE = {"PREFECT_API_URL": None, "PREFECT_API_AUTH_STRING": None, "PREFECT_HOME": None, "MPLCONFIGDIR": None}


@pytest.fixture(scope="module")
def processes():
    """Children are forked from a process that has paid for the imports."""
    context = multiprocessing.get_context("forkserver")
    heavy = ["great_expectations", "prefect.main", "igarape.flows.study", "mlflow.store.tracking.sqlalchemy_store"]
    context.set_forkserver_preload(["skops.io", *heavy, "igarape.cli.main", "mlflow.pyfunc"])
    return context


def statuses(user, name):
    runs = user.mlflow.search_runs([user.mlflow.get_experiment_by_name(name).experiment_id])
    return sorted(run.info.status for run in runs)


def test_killed_at_each_stage_in_turn_a_study_still_ends_as_if_undisturbed(user, prefect, prefect_server, processes):
    (temporary := user.root.with_name("tmp")).mkdir()
    variables = prefect_server | {"TMPDIR": str(temporary)}
    save(user, line(400))
    undisturbed = user.trains(**LINE, name="calm")
    save(user, line())
    user.trains(**LINE, name="killed")
    save(user, line(400))
    for stage, sign in [
        ("ingest", signal.SIGINT),
        ("ingest", signal.SIGTERM),
        *((stage, signal.SIGKILL) for stage in STAGES),
    ]:
        child = processes.Process(target=run_and_die, args=(user.root, variables, stage, sign))
        child.start()
        child.join(120)
        assert child.exitcode == (-sign if sign == signal.SIGKILL else 128 + sign), stage
        assert user.champion("killed") == 1
        assert sign == signal.SIGKILL or not [*user.root.rglob(f"{PARTIAL}*"), *temporary.iterdir()]
        assert statuses(user, "killed").count("RUNNING") == (stage != "ingest")
    resumed = user.runs()
    assert resumed["metrics"] == undisturbed["metrics"]
    assert list(resumed["stages"].values()) == ["reused"] * 7 + ["ran"]
    assert statuses(user, "killed") == ["FINISHED"] * 2 + ["KILLED"] * 7
    assert len(user.mlflow.search_model_versions("name = 'killed'")) == 2
    flow_runs = prefect.flow_runs("killed")
    assert sorted(run.state_type.value for run in flow_runs) == ["COMPLETED"] * 2 + ["CRASHED"] * 10
    assert not any("RUNNING" in prefect.task_states(run).values() for run in flow_runs)
    assert not list(user.workspace.processed.rglob(f"{PARTIAL}*"))


@pytest.mark.parametrize("stage", ["split", "log"])
def test_a_full_disk_is_named_and_leaves_nothing_half_written(user, monkeypatch, stage):
    write = StageIO.write

    def write_or_fail(io, name, data):
        write(io, name, data[:10] if io.folder.parents[1].name == stage else data)
        if io.folder.parents[1].name == stage:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    save(user, line())
    user.trains(**LINE)
    save(user, line(400))
    with monkeypatch.context() as full:
        full.setattr(StageIO, "write", write_or_fail)
        assert "The disk is full" in user.types("run", "study.yaml").err
    assert user.champion() == 1 and "RUNNING" not in statuses(user, "study")
    assert not list(user.root.rglob(f"{PARTIAL}*"))
    assert next(name for name, state in user.runs()["stages"].items() if state == "ran") == stage


def test_four_runs_at_once_in_a_new_workspace_succeed_and_leave_no_process_and_no_home(tmp_path):
    user, home = User(tmp_path / "new"), tmp_path / "home"
    user.root.mkdir(), home.mkdir()
    save(user, line())
    user.writes("a.yaml", **LINE), user.writes("b.yaml", **LINE)
    started = [user.spawns("run", f"{name}.yaml", "--json", HOME=str(home), **ALONE) for name in "aabb"]
    outputs = [process.communicate(timeout=300) for process in started]
    assert [process.returncode for process in started] == [0] * 4, outputs
    assert len({json.loads(out)["run_id"] for out, _ in outputs}) == 2
    assert not any("Warning" in err or "INFO" in err or "\x1b" in err for _, err in outputs)
    assert [each for each in psutil.process_iter(["cmdline"]) if str(user.root) in (each.info["cmdline"] or ())] == []
    assert list(home.iterdir()) == []


def test_a_table_too_large_for_the_later_stages_is_refused_with_the_way_out(user, monkeypatch):
    monkeypatch.setattr("igarape.data.reading.capacity.free_memory", lambda: 400_000)
    save(user, line(5000))
    user.writes(**LINE)
    refusal = user.types("run", "study.yaml").err
    assert "5,000 rows and 4 columns takes about" in refusal and "'sample: 0.6" in refusal
    assert user.runs("--set", "source.sample=0.3", "--to", "ingest")["stages"] == {"ingest": "ran"}
