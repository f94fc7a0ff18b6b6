"""Never stale: whatever was edited, deleted or damaged, a run gives what a run from nothing gives."""

import itertools
import json
import shutil

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from igarape.core.errors import DataError
from igarape.core.settings import STAGES
from igarape.pipeline.job import Job
from igarape.pipeline.result import conclude
from igarape.pipeline.runner import run_stages
from igarape.study.load import load_study
from igarape.tasks import IN_ORDER
from tests.end_to_end.tables import LINE, line, save

TABLES = [line(60), line(60, seed=1), line(60).assign(x=lambda rows: rows["x"] + 100)]
SETTINGS = {
    "split": [{"test": 0.2}, {"test": 0.4}],
    "models": [["linear"], ["tree"]],
    "features": [["x", "zone"], ["x"]],
    "checks": [[], [{"column": "x", "max": 1, "on_fail": "drop"}], [{"column": "x", "max": 50}]],
    "prepare": [[], [{"filter": "x > -1"}]],
}
edits = st.one_of(
    st.tuples(st.just("data"), st.integers(0, len(TABLES) - 1)),
    st.tuples(st.sampled_from(list(SETTINGS)), st.integers(0, 2)),
    st.tuples(st.sampled_from(["delete", "damage"]), st.integers(0, 200)),
)


def outcome(user):
    job = Job.of(load_study(user.root / "study.yaml", user.workspace), user.workspace)
    try:
        result = conclude(job, run_stages(job, IN_ORDER))
    except DataError as error:
        return str(error)
    assert result.report.read_text("utf-8").count(result.record.run_id) == 1
    return result.metrics, result.table("split/test").to_json(), result.record.notes.rows


def apply(user, state, name, choice):
    if name in ("delete", "damage"):
        kept = [
            *user.workspace.processed.rglob("*.*"),
            *user.workspace.raw.glob("*/*.csv"),
            *user.root.glob("reports/*/*"),
        ]
        files = sorted((file for file in kept if file.is_file()), key=lambda file: (file.name, file.parent.parent))
        file = files[choice % len(files)]
        file.unlink() if name == "delete" else file.write_bytes(file.read_bytes()[::-1])
        return
    state[name] = choice % len(TABLES if name == "data" else SETTINGS[name])
    save(user, TABLES[state["data"]])
    user.writes(**LINE | {key: options[state[key]] for key, options in SETTINGS.items()})


@pytest.mark.parametrize("count", [3, pytest.param(20, marks=pytest.mark.exhaustive)])
def test_after_any_edits_the_result_is_that_of_a_run_from_nothing(new_user, tmp_path, no_figures, count):
    folders, from_nothing = (tmp_path / str(number) for number in itertools.count()), {}

    def started(state):
        user = new_user(next(folders))
        apply(user, state, "data", state["data"])
        return user

    @settings(max_examples=count, suppress_health_check=list(HealthCheck))
    @given(st.lists(edits, min_size=3, max_size=5))
    @example([("data", 1), ("data", 0), ("checks", 2), ("data", 2), ("damage", 3), ("data", 0)])
    def holds(sequence):
        state = dict.fromkeys(["data", *SETTINGS], 0)
        user = started(state)
        outcome(user)
        for edit in sequence:
            apply(user, state, *edit)
            if (key := tuple(state.values())) not in from_nothing:
                from_nothing[key] = outcome(started(dict(state)))
            assert outcome(user) == from_nothing[key]

    holds()


def test_only_what_a_change_reaches_runs_again(user, no_figures, no_flow):
    def ran(*options):
        return [stage for stage, state in user.runs(*options)["stages"].items() if state == "ran"]

    save(user, line())
    user.writes(**LINE)
    assert user.runs("--to", "split")["run_id"] is None
    assert ran() == list(STAGES[4:])
    save(user, line(), sep=";", lineterminator="\r\n")
    assert ran() == ["ingest"]
    assert ran("--set", "models=[tree]") == ["train", "evaluate", "log"]
    assert ran() == [] and user.champion() == 1
    assert ran("--from", "evaluate") == ["evaluate", "log"]
    user.writes(**LINE, schedule={"every": "6h"})
    status = json.loads(user.types("status", "study.yaml", "--json").out)
    assert set(status["stages"].values()) == {"reused"} and status["next_run"] and status["champion"]["version"] == 3
    user.mlflow.delete_run(status["champion"]["run_id"])
    assert ran() == ["log"]
    shutil.rmtree(user.workspace.mlruns)
    assert ran() == ["log"] and len(user.predicts("data.csv")) == 300


def test_an_edit_to_a_users_step_or_to_its_helper_is_seen(user, no_figures, no_flow):
    save(user, line())
    (user.root / "steps.py").write_text("import factor\ndef scale(t):\n    return t.assign(y=t.y * factor.F)\n")
    errors = []
    for factor in (1, 3):
        (user.root / "factor.py").write_text(f"F = {factor}\n")
        result = user.trains(**LINE, prepare=[{"python": "steps.py:scale"}])
        errors.append(result["metrics"]["rmse"])
    assert result["champion_changed"] and "prepared otherwise" in " ".join(result["changes"])
    assert errors[1] == pytest.approx(3 * errors[0])
