"""What a run leaves in Prefect and MLflow, and how its champion is chosen."""

import json
import shutil
from unittest.mock import patch

import pandas as pd
import pytest
from ruamel.yaml import YAML

import igarape
from igarape.core.settings import STAGES
from igarape.lifecycle.model import StudyModel
from igarape.lifecycle.tracking.champion import noted_runs
from igarape.lifecycle.tracking.model_code import requirements
from igarape.pipeline.cleaning import clean
from tests.end_to_end.tables import LINE, line, save
from tests.harness import User, numbers, said_everywhere
from tests.in_blocks import events

pytestmark = pytest.mark.usefixtures("no_figures")


def test_a_run_is_eight_tasks_and_one_mlflow_run_however_often_it_is_repeated(user, prefect):
    save(user, line())
    result = user.trains(**LINE, name="eight")
    assert user.runs()["run_id"] == result["run_id"]
    assert "Nothing changed" in user.types("run", "study.yaml").out
    (flow_run,) = prefect.flow_runs("eight")
    assert prefect.task_states(flow_run, 8) == dict.fromkeys(STAGES, "COMPLETED")
    (run,) = user.mlflow.search_runs([user.mlflow.get_experiment_by_name("eight").experiment_id])
    assert {name: run.data.metrics[name] for name in result["metrics"]} == result["metrics"]
    assert run.data.metrics["baseline_r2"] == result["baseline"]["r2"]
    assert (run.data.params["study.split.test"], run.data.tags["validation"]) == ("0.2", "passed")
    assert run.inputs.dataset_inputs[0].dataset.name == "data.csv"
    artifacts = {each.path for each in user.mlflow.list_artifacts(run.info.run_id)}
    assert {
        "report.html",
        "study.yaml",
        "findings.txt",
        "figures",
        "validation",
        "record.json",
        "libraries.txt",
    } <= artifacts
    assert (
        list(user.pyfunc("eight").predict(line(9, seed=5)))
        == igarape.predict("eight", line(9, seed=5))["prediction"].tolist()
    )


@pytest.mark.usefixtures("no_flow")
def test_the_champion_changes_only_when_it_should(user):
    def refresh(table, *options):
        save(user, table)
        result = user.runs(*options)
        return result["comparison"], result["champion_changed"], user.champion()

    old, more = line(1000), line(3000, seed=1, first=1000)
    save(user, old)
    assert "comparison" not in user.trains(**LINE)
    assert refresh(pd.concat([old, more])) == ("undecided", True, 2)
    assert refresh(pd.concat([old, more]), "--set", "models=[tree]") == ("worse", False, 2)
    assert refresh(pd.concat([old, more]), "--set", "models=[tree]", "--promote") == ("worse", True, 3)
    assert refresh(pd.concat([old, more[:-1]])) == ("better", True, 4)
    user.writes(**LINE | {"models": ["tree"]})
    assert refresh(pd.concat([old, more[:-1]])) == ("worse", True, 5)
    assert user.types("promote", "study.yaml", "2").status == 0
    assert "version 2" in user.predicts("data.csv").attrs["said"]
    assert refresh(pd.concat([old, more[:-2]])) == ("worse", False, 2)
    user.mlflow.set_registered_model_alias("study", "champion", "1")
    assert "version 1" in user.predicts("data.csv").attrs["said"]
    assert "no version 99" in user.types("promote", "study.yaml", "99").text
    assert user.root.joinpath("reports/index.html").read_text("utf-8").count("<circle") == 5


@pytest.mark.usefixtures("no_flow")
def test_a_refresh_says_what_changed_and_scores_earlier_predictions(user):
    before, coming = line(), line(40, seed=1, first=300)
    save(user, before)
    first = user.trains(**LINE)
    igarape.predict("study.yaml", pd.concat([before, coming]).drop(columns="y"))
    after = pd.concat([before[5:], coming])
    after.loc[after["id"].between(10, 12), "y"] += 1
    save(user, after)
    result = user.runs()
    assert "40 rows came, 5 went and 3 changed" in result["changes"][0]
    assert said_everywhere(result, "40 earlier predictions")
    logged = user.mlflow.get_run(result["run_id"]).data.metrics
    assert [logged[f"refresh_rows_{name}"] for name in ("added", "removed", "revised")] == [40, 5, 3]
    move = logged["refresh_move_from_data"] + logged["refresh_move_from_retraining"]
    assert move == pytest.approx(result["metrics"]["r2"] - first["metrics"]["r2"])


def test_clean_frees_disk_and_keeps_what_replay_needs(user):
    save(user, line())
    first = user.trains(**LINE)
    save(user, line(seed=1).assign(y=None))
    assert user.types("run", "study.yaml").status == 1
    own = [user.workspace.raw / "mine.csv", user.workspace.processed / "study" / "train" / "mine" / "a.csv"]
    for file in own:
        file.parent.mkdir(exist_ok=True)
        file.write_text("a\n1\n")
    assert user.types("clean").status == 0
    assert not list(user.workspace.processed.rglob("*.parquet")) and all(file.exists() for file in own)
    assert len(list(user.workspace.raw.glob("snapshots/*.csv"))) == 1
    replayed = json.loads(user.types("replay", first["run_id"], "--json").out)
    assert replayed["same"] and replayed["metrics"] == first["metrics"] and replayed["libraries"] == {}
    assert "no run nothing" in user.types("replay", "nothing").text


@pytest.mark.usefixtures("no_flow")
def test_clean_drops_older_runs_but_never_the_champions(user):
    def disk():
        return json.loads(user.types("status", "study.yaml", "--json").out)["disk"]

    runs = []
    for rows in (200, 220, 240):
        save(user, line(300).head(rows))
        runs.append(user.trains(**LINE)["run_id"])
    assert user.types("promote", "study.yaml", 1).status == 0
    before, files = disk(), {file: file.stat().st_size for file in user.workspace.raw.glob("snapshots/*.csv")}
    assert before["raw"] == sum(files.values()) and all(before.values())
    with patch("mlflow.MlflowClient.delete_run", side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
        clean(user.workspace, print, keep=1)
    assert "Dropped 1 older run" in user.types("clean", "--keep", 1).out
    assert [run.run_id for run in noted_runs(user.workspace, "study")] == [runs[0], runs[2]]
    assert [file.exists() for file in sorted(files, key=files.get)] == [True, False, True]
    assert 0.5 < disk()["runs"] / before["runs"] < 0.8 and len(list(user.workspace.mlruns.rglob("model.skops"))) == 2
    assert json.loads(user.types("replay", runs[0], "--json").out)["same"]
    save(user, line(300))
    assert user.runs()["version"] == 4


@pytest.mark.usefixtures("no_flow")
def test_a_source_larger_than_the_memory_allowed_is_summarised_and_refreshed(user):
    rows = events()
    steps = [{"resample": {"every": "day", "min_coverage": 0, "columns": {"cost": "sum", "age": "mean"}}}]
    study = {"kind": "regression", "time": "day", "group": "town", "target": "cost", "models": "linear"}
    study |= {"source": {"path": "events.csv", "limits": {"memory": "1MB"}}, "checks": [{"column": "age", "min": 0}]}
    rows[rows["day"] < "2023-04-10"].to_csv(user.root / "events.csv", index=False)
    user.writes(**study)
    assert "takes about" in user.types("run", "study.yaml").text
    user.trains(**study, prepare=steps)
    rows.to_csv(user.root / "events.csv", index=False)
    assert "44 rows came, 0 went and 0 changed" in " ".join(user.runs()["changes"])
    prepared = igarape.run("study.yaml").table("prepare/table")
    assert prepared["cost"].tolist() == pytest.approx(rows.groupby(["town", "day"])["cost"].sum().tolist())


@pytest.mark.usefixtures("no_flow")
def test_replay_names_a_library_that_differs(user, monkeypatch):
    save(user, line())
    run_id = user.trains(**LINE)["run_id"]
    monkeypatch.setattr("igarape.runtime.replay.library_versions", lambda: {"numpy": "99"})
    assert "and is now 99" in user.types("replay", run_id).out


@pytest.mark.parametrize("transfer", [shutil.move, shutil.copytree])
def test_a_moved_or_copied_workspace_stands_alone(user, tmp_path, monkeypatch, transfer):
    def files_left():
        return {file: file.stat().st_mtime_ns for file in user.root.rglob("*")}

    save(user, line())
    user.trains(**LINE)
    expected = numbers(user.predicts("data.csv"))
    moved = User(transfer(user.root, tmp_path / "mudança 100%"))
    monkeypatch.chdir(moved.root)
    left = files_left()
    assert numbers(moved.predicts("data.csv")) == expected
    assert set(moved.runs()["stages"].values()) == {"reused"}
    save(moved, line(400))
    assert moved.runs()["report"].startswith(str(moved.root))
    assert len(moved.pyfunc().predict(line(3))) == 3
    assert files_left() == left


def test_the_users_own_tracking_server_is_obeyed(user, tmp_path, monkeypatch):
    shutil.move(user.workspace.mlflow_db, tmp_path / "team.db")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path / 'team.db'}")
    save(user, line())
    result = user.trains(**LINE)
    assert user.mlflow.get_run(result["run_id"]).info.status == "FINISHED" and not user.workspace.mlflow_db.exists()
    assert user.runs()["run_id"] == result["run_id"] and len(user.predicts("data.csv")) == 300


def test_one_failing_study_does_not_stop_the_others(user):
    save(user, line())
    user.writes("typo.yaml", **LINE, modles=[])
    user.writes("lost.yaml", **LINE | {"source": "gone.csv"})
    user.writes("good.yaml", **LINE)
    said = user.types("run", "typo.yaml", "lost.yaml", "good.yaml", "--json")
    typo, lost, good = json.loads(said.out)
    assert said.status == 1 and "modles" in typo["error"] and "gone.csv" in lost["error"] and good["run_id"]


def test_the_tasks_compose_into_a_flow_of_ones_own(user):
    from prefect import flow

    from igarape import tasks

    save(user, line())
    user.writes(**LINE)

    @flow
    def mine(job):
        return tasks.split(job, tasks.prepare(job, tasks.validate(job, tasks.ingest(job))))

    with igarape.open_job("study.yaml") as job:
        result = igarape.conclude(job, mine(job))
    assert len(result.table("split/train")) + len(result.table("split/test")) == 300


@pytest.mark.usefixtures("no_flow")
def test_rows_that_share_a_feature_are_still_compared_under_a_random_split(user):
    save(user, line(1000).drop(columns="id").assign(area=lambda rows: (rows["x"] * 40).round()))
    user.trains(kind="regression", source="data.csv", target="y", features=["area"], models=["linear"], split="random")
    result = user.runs("--set", "models=[tree]")
    assert user.mlflow.get_run(result["run_id"]).data.metrics["refresh_compared_rows"] > 150


@pytest.mark.usefixtures("no_flow")
def test_a_lock_file_in_the_folder_stays_out_of_mlflow(user):
    for name in ("uv.lock", "pyproject.toml"):
        (user.root / name).write_text('index = "https://me:secret@packages.example/simple"\n')
    save(user, line())
    user.trains(**LINE)
    kept = {file.name: file for file in user.workspace.mlruns.rglob("*")}
    assert not kept.keys() & {"uv.lock", "pyproject.toml"}
    pins = kept["requirements.txt"].read_text().split()
    assert pins == requirements({}) == YAML().load(kept["conda.yaml"])["dependencies"][-1]["pip"]


@pytest.mark.parametrize("kind", ["regression", "classification", "anomaly"])
@pytest.mark.usefixtures("no_flow")
def test_a_large_file_is_predicted_in_blocks_as_it_would_be_whole(user, monkeypatch, kind):
    zones = {"rows": [{"zone": zone, "depth": len(zone)} for zone in line()["zone"].unique()]}
    steps = [{"filter": "x > 1"}, {"join": {"source": zones, "on": "zone"}}]
    study = {"regression": {"prepare": steps}, "classification": {"target": "zone", "models": "logistic"}}
    save(user, line())
    user.trains(**LINE | {"kind": kind} | study.get(kind, {"target": None, "models": "gaussian"}))
    rows = pd.concat([line(), line(2700, seed=1, first=300)], ignore_index=True).assign(remark="=São")
    rows.loc[::70, "x"], rows.loc[5::400, "zone"] = None, "NORTH"
    rows.loc[rows.index[1::50], "zone"] = [f"zone {int(n**0.8)}" for n in range(60)]
    rows[:2000].to_csv(user.root / "a.csv", index=False, sep=";", decimal=",")
    rows[2000:].drop(columns="remark").to_csv(user.root / "b.csv", index=False)
    whole = user.predicts("a.csv", "b.csv")
    monkeypatch.setattr("igarape.data.reading.capacity.LARGE_FROM", 1000)
    monkeypatch.setattr("igarape.data.reading.blockwise.BLOCK_CELLS", 2000)
    monkeypatch.setattr("igarape.data.reading.read.SPELT_ROWS", 700)
    with patch.object(StudyModel, "answer", autospec=True, side_effect=StudyModel.answer) as answer:
        cut = user.predicts("a.csv", "b.csv")
    assert answer.call_count > 5 and sorted(cut.attrs["said"].split()) == sorted(whole.attrs["said"].split())
    pd.testing.assert_frame_equal(
        cut.apply(pd.to_numeric, errors="coerce"), whole.apply(pd.to_numeric, errors="coerce")
    )
    pd.testing.assert_frame_equal(cut[[*rows, "note"]], whole[[*rows, "note"]])
