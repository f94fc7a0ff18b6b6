"""What someone who knows Prefect or MLflow finds there after a good, a held and a failed run."""

import json
import os
import sys
from http.server import BaseHTTPRequestHandler
from io import StringIO
from pathlib import Path

import httpx
import pandas as pd
import pytest
from mlflow.models import Model

from igarape.core.settings import STAGES
from igarape.flows.studies import run_studies
from igarape.flows.study import run_study
from igarape.lifecycle.tracking.champion import champion
from igarape.lifecycle.tracking.connection import connect
from igarape.lifecycle.tracking.history import read_artifact
from igarape.runtime.prefect_client import connected
from igarape.runtime.prefect_server import prefect_api
from tests.end_to_end.tables import LINE, line, save
from tests.end_to_end.test_team import free_port, started
from tests.runtime.tools import eventually, web_server

pytestmark = pytest.mark.usefixtures("no_figures")


def mlflow_runs(user, name):
    return user.mlflow.search_runs([user.mlflow.get_experiment_by_name(name).experiment_id])[::-1]


def offending(user, run):
    return pd.read_csv(StringIO(read_artifact(connect(user.workspace), run.info.run_id, "offending-rows.csv").decode()))


def aliases(user, name):
    return {alias: int(version) for alias, version in user.mlflow.get_registered_model(name).aliases.items()}


def deployed(user, flow, *arguments, **parameters):
    """Run a flow as a worker would, and return its last state."""
    with prefect_api(user.workspace) as api, connected(api):
        return flow(*arguments, str(user.root), **parameters, return_state=True)


def test_a_good_run_from_the_command(user, prefect):
    save(user, line())
    user.writes(**LINE, name="Good run", checks=[{"column": "x", "max": 2, "on_fail": "warn"}])
    said = user.launches("run", "study.yaml", "--json")
    result, (flow_run,), (run,) = json.loads(said.out), prefect.flow_runs("Good run"), mlflow_runs(user, "Good run")
    assert "INFO" not in said.err and {"Good run", "regression"} == set(flow_run.tags)
    logs = prefect.logs(flow_run)
    assert logs.count("Ran: first run.") == 8 and {"Read 300 rows of 4 columns.", *result["findings"]} <= set(logs)
    shown = prefect.artifacts(flow_run)
    assert [(row["file"], row["change"]) for row in shown["sources"]] == [("data.csv", "new")]
    assert (shown["checks"][0]["check"], shown["checks"][0]["result"]) == ("x is at most 2", "failed (warn)")
    assert [(row["model"], row["chosen"]) for row in shown["leaderboard"]] == [("linear", "yes")]
    assert float(shown["scores"][0]["model"]) == pytest.approx(result["metrics"]["r2"], abs=1e-4)
    assert "promoted" in shown["verdict"] and run.info.run_id in shown["mlflow"] and "report.html" in shown["report"]

    assert abs(run.info.start_time / 1000 - flow_run.start_time.timestamp()) < 1
    assert (run.info.end_time - run.info.start_time) / 1000 > sum(run.data.metrics[f"seconds_{s}"] for s in STAGES)
    assert f"/runs/flow-run/{flow_run.id}" in run.data.tags["mlflow.note.content"]
    assert not [tag for tag in run.data.tags if tag.startswith("version.")]
    datasets = {each.tags[0].value: each.dataset for each in run.inputs.dataset_inputs}
    rows = {context: json.loads(dataset.profile)["num_rows"] for context, dataset in datasets.items()}
    assert rows == {"training": int(run.data.params["data.training_rows"]), "testing": 300 - rows["training"]}
    assert json.loads(datasets["testing"].source) == {"uri": "data.csv"}
    assert {"name": "x", "type": "double"} in json.loads(datasets["testing"].schema)["mlflow_colspec"]

    folder = champion(user.workspace, "Good run").folder
    model = Model.load(folder)
    assert len(user.pyfunc("Good run").predict(model.load_input_example(str(folder)))) == 5
    assert model.signature.outputs.to_dict() == [{"name": "prediction", "type": "double", "required": True}]
    assert f"r2 {result['metrics']['r2']:.3f}"[:-1] in user.mlflow.get_model_version("Good run", "1").description


def test_a_held_and_a_failed_run_say_so_and_name_their_rows(user, prefect):
    save(user, line())
    user.trains(**LINE, name="troubled", checks=[{"column": "x", "min": -9}])
    save(user, pd.concat([line(), line(3, seed=1, first=300).assign(y=5000)]))
    assert user.runs()["held"]
    save(user, pd.concat([line(), line(2, seed=1, first=300).assign(x=-50)]))
    assert [user.types("run", "study.yaml", *to).status for to in (["--to", "validate"], [], [])] == [1, 1, 1]

    flow_runs, (good, held, failed) = prefect.flow_runs("troubled"), mlflow_runs(user, "troubled")
    assert [run.state_name for run in flow_runs] == ["Completed", "Held", "ChecksFailed", "ChecksFailed"]
    assert prefect.task_states(flow_runs[3], 2, lambda run: run.state_name)["validate"] == "ChecksFailed"
    assert prefect.artifacts(flow_runs[3])["checks"][0]["offending rows"] == "2"
    assert failed.info.run_id in prefect.artifacts(flow_runs[3])["mlflow"]
    assert "far outside its history" in held.data.tags["cause"] and "row 301 (-50)" in failed.data.tags["cause"]
    assert (offending(user, held)["id"].tolist(), offending(user, failed)["id"].tolist()) == (
        [300, 301, 302],
        [300, 301],
    )
    assert (failed.info.status, aliases(user, "troubled")) == ("FAILED", {"champion": 1, "challenger": 2})
    differing = {name for name, value in held.data.params.items() if good.data.params[name] != value}
    assert {"data_digest", "data.rows"} <= differing and not [name for name in differing if name.startswith("study.")]

    save(user, line(320))
    assert user.runs()["champion_changed"] and aliases(user, "troubled") == {"champion": 3}


def test_a_failure_that_is_no_check_is_in_mlflow_and_new_bytes_alone_are_not(user):
    save(user, line())
    user.trains(**LINE)
    save(user, line(), sep=";")
    assert user.runs()["stages"]["log"] == "reused"
    user.writes(**LINE, prepare=[{"filter": "nothing > 1"}])
    assert user.types("run", "study.yaml").status == 1
    good, failed = mlflow_runs(user, "study")
    assert (good.info.status, failed.info.status) == ("FINISHED", "FAILED") and "nothing" in failed.data.tags["cause"]


def test_a_custom_run_takes_start_stop_overrides_and_promote(user, prefect):
    def stages(state):
        flow_run = prefect.client.read_flow_run(state.state_details.flow_run_id)
        return prefect.task_states(flow_run, len(state.result()["stages"]), lambda run: run.state_name)

    save(user, line())
    user.trains(**LINE)
    named = stages(deployed(user, run_study, "study.yaml", start="split", stop="features"))
    assert named == dict.fromkeys(STAGES[:3], "Reused") | dict.fromkeys(STAGES[3:5], "Completed")
    assert deployed(user, run_study, "study", overrides=["models=[tree]"]).result()["model"] == "tree"
    assert aliases(user, "study") == {"champion": 1, "challenger": 2}
    deployed(user, run_study, "study", overrides=["models=[tree]"], promote=True)
    assert aliases(user, "study") == {"champion": 2}


@pytest.mark.parametrize(
    ("name", "replies", "attempts", "status"),
    [("passing", [503] * 5, 2, 0), ("gone", [404], 1, 1), ("no table", [200], 1, 1)],
)
def test_a_download_is_retried_only_for_what_may_pass(user, prefect, monkeypatch, name, replies, attempts, status):
    left = list(replies)

    class Portal(BaseHTTPRequestHandler):
        def do_GET(self):
            code, body = (left.pop(), b"<html>Sorry</html>") if left else (200, line().to_csv(index=False).encode())
            self.send_response(code)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    monkeypatch.setattr("igarape.data.fetching.web._BACK_OFF", lambda state: 0)
    with web_server(Portal) as portal:
        user.writes(**LINE | {"source": {"url": f"{portal}/rows.csv"}}, name=name)
        assert user.types("run", "study.yaml").status == status
    assert prefect.task_states(*prefect.flow_runs(name), 1, lambda run: run.run_count)["download"] == attempts
    assert [run.info.status for run in mlflow_runs(user, name)] == ["FAILED" if status else "FINISHED"]


def test_a_study_runs_after_the_one_that_it_reads_as_subflows_of_one_flow(user, prefect):
    save(user, line().assign(ice="private"))
    user.writes("upper.yaml", **LINE, prepare=[{"derive": {"twice": "2 * x"}}], features=["x", "zone"])
    user.writes("lower.yaml", **LINE | {"source": {"study": "upper"}}, features=["twice"])
    user.writes(
        "errors.yaml", **LINE | {"source": {"study": "upper.yaml", "table": "predictions"}}, features=["prediction"]
    )
    lower, errors = json.loads(user.types("run", "lower.yaml", "errors.yaml", "--json").out)
    example = Model.load(folder := champion(user.workspace, "upper").folder).load_input_example(str(folder))
    assert "x" in example and "ice" not in example
    assert lower["metrics"]["r2"] > 0.6 and errors["metrics"]["r2"] > 0.3
    (parent,) = prefect.flow_runs("upper, lower, errors")
    subflows = [prefect.flow_runs(name)[0] for name in ("upper", "lower", "errors")]
    assert {prefect.client.read_task_run(each.parent_task_run_id).flow_run_id for each in subflows} == {parent.id}
    assert user.runs(study="lower.yaml")["run_id"] == lower["run_id"] and len(prefect.flow_runs("lower")) == 1

    save(user, line(330))
    assert deployed(user, run_study, "lower").result()["version"] == 2 and user.champion("upper") == 2
    assert user.types("replay", lower["run_id"]).status == 0
    save(user, pd.concat([line(330), line(3, seed=1, first=330).assign(y=5000)]))
    assert "the last refresh of upper was held" in user.types("run", "lower.yaml").err
    (user.root / "data.csv").unlink()
    assert "upper failed, so this study did not run" in user.types("run", "lower.yaml").err
    assert deployed(user, run_studies, ["typo", "lower"]).message == "These studies failed: 'typo', 'upper', 'lower'."
    assert user.champion("lower") == 2


def test_studies_that_read_each_other_are_refused(user):
    user.writes("a.yaml", **LINE | {"source": {"study": "b"}})
    user.writes("b.yaml", **LINE | {"source": {"study": "a"}})
    assert "a reads b reads a" in user.types("run", "a.yaml").err


def test_a_real_mlflow_server_with_proxied_artifacts(user, tmp_path, monkeypatch):
    address, files = f"http://127.0.0.1:{(port := free_port())}", tmp_path / "artifacts"
    database = user.workspace.mlflow_db.rename(tmp_path / "team.db")
    command = [sys.executable, "-m", "mlflow", "server", "--host", "127.0.0.1", "--port", str(port), "--workers", "1"]
    command += ["--backend-store-uri", f"sqlite:///{database}", "--artifacts-destination", str(files)]
    quiet = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_MODEL_CATALOG_URI": ""}

    def answers():
        try:
            return httpx.get(f"{address}/health", trust_env=False).is_success
        except httpx.TransportError:
            return False

    with started(*command, cwd=tmp_path, env=os.environ | quiet):
        eventually(answers)
        monkeypatch.setenv("MLFLOW_TRACKING_URI", address)
        save(user, line())
        first = user.trains(**LINE)
        save(user, line(330))
        assert user.runs()["champion_changed"] and len(user.predicts("data.csv")) == 330
        assert user.mlflow.get_run(first["run_id"]).info.artifact_uri.startswith("mlflow-artifacts:")
        assert len(user.pyfunc().predict(line(4))) == 4 and user.types("replay", first["run_id"]).status == 0
    assert len(list(files.rglob("report.html"))) == 2 and not list(Path(user.workspace.mlruns).iterdir())
