"""The rules `iqr` and `zscore` of the outlier steps."""

import numpy as np
import pandas as pd
import pytest

from igarape.core.errors import DataError, StudyError
from igarape.data.prepare.apply import apply_steps
from igarape.data.splitting.outliers import learn_fences, within_fences
from igarape.lifecycle.model import open_stored
from igarape.pipeline.job import Job
from igarape.pipeline.plan import inputs_of
from igarape.pipeline.runner import run_stages
from igarape.pipeline.stage_io import StageIO
from igarape.storage.codec import dumps
from igarape.storage.workspace import Workspace
from igarape.study.load import load_study, parse_study
from igarape.tasks import IN_ORDER
from igarape.tasks.log import _model
from tests.stages import hashed_for, study_of

FIVE = pd.DataFrame({"area": [1, 2, 3, 4, 100], "price": [10.0, 20, 30, 40, -500]})


def ruled(*steps, kind="regression", **keys):
    return study_of(kind, prepare=list(steps), **({"target": "price"} if kind != "clustering" else {}) | keys)


def learn(table, *steps, held_out=True, **keys):
    return learn_fences(table, hashed_for(ruled(*steps, **keys), "split"), held_out=held_out)


@pytest.mark.parametrize(
    ("written", "iqr", "zscore"),
    [("iqr", 1.5, None), ("IQR", 1.5, None), ({"Iqr": 3}, 3, None), ({"iqr": True}, 1.5, None)]
    + [(word, None, 3) for word in ("zscore", "Z-Score", "z_score")]
    + [({"z-score": 2.5}, None, 2.5)],
)
def test_a_rule_has_several_spellings_and_survives_being_stored(written, iqr, zscore):
    stored = parse_study(ruled({"clip_outliers": {"area": written}}).published())
    rule = stored.prepare[0].action.rules["area"]
    assert (rule.iqr, rule.zscore) == (iqr, zscore)


@pytest.mark.parametrize(
    ("step", "left"),
    [("drop", [1, 2, 3, 4]), ("clip", [1, 2, 3, 4, 7]), ("blank", [1, 2, 3, 4, np.nan])],
)
def test_each_step_treats_the_training_rows_and_states_its_bounds(step, left):
    learnt = learn(FIVE, {f"{step}_outliers": {"Area": "iqr"}})
    np.testing.assert_array_equal(learnt.train["area"], left)
    assert learnt.fences == {"1": {"area": [-1, 7]}}
    assert "learnt from 5 training rows, area may run from -1 to 7" in str(learnt.findings[0])
    assert "area pode ir de -1 a 7" in learnt.findings[0].text.say("pt-BR")


def test_the_z_score_rule_reaches_so_many_deviations_from_the_mean_of_the_finite_values():
    table = pd.DataFrame({"area": [2, 4, 4, 4, 5, 5, 7, 9, np.nan, np.inf], "price": range(10)})
    learnt = learn(table, {"drop_outliers": {"area": {"zscore": 1.5}}})
    assert learnt.fences["1"]["area"] == [2, 8]
    assert learnt.train["price"].tolist() == [0, 1, 2, 3, 4, 5, 6, 8]


def test_the_columns_of_a_step_learn_from_the_same_rows_and_a_later_step_from_those_left():
    together = learn(FIVE, {"drop_outliers": {"area": "iqr", "price": "iqr"}})
    in_turn = learn(FIVE, {"drop_outliers": {"area": "iqr"}}, {"drop_outliers": {"price": "iqr"}})
    assert together.fences["1"]["price"] == [-20, 60]
    assert in_turn.fences["2"]["price"] == [-5, 55]


@pytest.mark.parametrize(
    ("values", "rule"), [([0, 0, 0, 0, 35], "iqr"), ([0.1] * 5, "zscore"), ([np.nan] * 5, "iqr"), ([None] * 5, "iqr")]
)
def test_a_column_with_no_spread_is_left_alone(values, rule):
    learnt = learn(table := FIVE.assign(area=values), {"drop_outliers": {"area": rule}})
    pd.testing.assert_frame_equal(learnt.train, table)
    assert not learnt.fences
    assert [finding.code for finding in learnt.findings] == ["outlier-rule-unused"]


@pytest.mark.parametrize("step", ["drop", "clip", "blank"])
def test_held_out_rows_all_stay_with_their_outcomes(step):
    steps = {f"{step}_outliers": {"price": "iqr"}}
    learnt = learn(FIVE, steps)
    assert learnt.train["price"].min() == (-20 if step == "clip" else 10)
    assert not learnt.train["price"].hasnans
    pd.testing.assert_frame_equal(within_fences(FIVE, ruled(steps), learnt.fences), FIVE)
    assert "test score counts such rows" in str(learnt.findings[0])


def test_training_scores_without_the_extremes_get_a_warning():
    (finding,) = learn(FIVE, {"drop_outliers": {"price": "iqr"}}, held_out=False, split="none").findings
    assert finding.level == "warning"
    assert "look better than they will" in str(finding)


def test_a_rule_may_not_drop_all_the_training_rows():
    with pytest.raises(DataError, match=r"step 1 \(drop_outliers\): it leaves 0 training rows"):
        learn(FIVE, {"drop_outliers": {"area": {"zscore": 0.01}}})


def test_prepare_applies_only_the_stated_bounds_and_refuses_text():
    steps = ruled({"drop_outliers": {"area": {"min": 2, "iqr": 1.5}}}).prepare
    assert apply_steps(FIVE, steps, lookup_tables={}, code={}).table["area"].tolist() == [2, 3, 4, 100]
    with pytest.raises(DataError, match="must hold numbers"):
        apply_steps(FIVE.assign(area="large"), steps, lookup_tables={}, code={})


CLIP = {"clip_outliers": {"area": "iqr"}}
FUTURE = {"future": {"column": "area", "ahead": "1 day"}}


@pytest.mark.parametrize(
    ("steps", "keys", "said"),
    [
        ([CLIP, {"derive": {"half": "area / 2"}}], {}, r"after step 2 \(derive\). Move it to the end"),
        ([CLIP, {"blank_outliers": {"area": [0, 5], "price": "iqr"}}], {}, "come after its rule"),
        ([CLIP], {"kind": "forecast", "time": "day", "horizon": 3}, "a forecast cannot use"),
        ([CLIP], {"key": "area"}, "cannot apply to 'area'"),
        ([CLIP], {"kind": "classification", "target": "area"}, "cannot apply to 'area'"),
        ([FUTURE, CLIP], {"time": "day"}, "cannot apply to 'area'"),
        ([{"join": {"source": {"path": "a.csv"}, "on": "id", "prepare": [CLIP]}}], {}, "has no training rows"),
        ([{"clip_outliers": {"area": "tukey"}}], {}, "the rule iqr or zscore, but found 'tukey'"),
        ([{"clip_outliers": {"area": {"iqr": 1, "zscore": 1}}}], {}, "not both"),
        ([{"clip_outliers": {"area": {"iqr": 0}}}], {}, "iqr"),
    ],
)
def test_what_cannot_be_done_honestly_is_refused(steps, keys, said):
    with pytest.raises(StudyError, match=said):
        ruled(*steps, **keys)


HOUSES = """
kind: regression
source: {path: houses.csv}
target: price
key: id
models: [linear]
prepare:
  - clip_outliers: {area: iqr}
  - drop_outliers: {price: zscore}
"""


def houses():
    area = np.random.default_rng(0).uniform(40, 120, 100).round()
    price = np.where(np.arange(100) % 33 == 0, 9000, 3 * area + np.arange(100) % 5)
    return pd.DataFrame({"id": range(100), "area": area, "price": price})


def run(folder, table, study=HOUSES, stop="split"):
    workspace = Workspace(folder).create()
    table.to_csv(folder / "houses.csv", index=False)
    (folder / "houses.yaml").write_text(study)
    job = Job.of(load_study(folder / "houses.yaml", workspace), workspace, stop=stop)
    return job, StageIO(job.store, inputs_of(["*"], run_stages(job, IN_ORDER)), folder)


def test_the_test_rows_do_not_move_the_bounds(tmp_path):
    _, first = run(tmp_path, table := houses())
    tested, fences = first.table("split/test.parquet").index, first.document(dict, "split/outliers.json")
    table.loc[tested, ["area", "price"]] *= 1000
    _, second = run(tmp_path, table)
    assert second.document(dict, "split/outliers.json") == fences
    pd.testing.assert_frame_equal(second.table("split/train.parquet"), first.table("split/train.parquet"))
    test = second.table("split/test.parquet")
    assert test["price"].tolist() == table["price"][tested].tolist()
    assert set(test["area"]) == {fences["fences"]["1"]["area"][1]}


def test_a_kind_with_no_split_learns_from_all_rows(tmp_path):
    study = "{kind: clustering, source: {path: houses.csv}, key: id, prepare: [drop_outliers: {price: iqr}]}"
    _, io = run(tmp_path, houses(), study)
    assert len(io.table("split/train.parquet")) == 96
    pd.testing.assert_frame_equal(io.table("split/test.parquet"), io.table("split/train.parquet"))


def test_the_stored_model_keeps_the_bounds_of_training(tmp_path):
    job, io = run(tmp_path, houses(), stop="evaluate")
    high = io.document(dict, "split/outliers.json")["fences"]["1"]["area"][1]
    model = open_stored(dumps(_model(job, io, open_stored(io.read("train/model.skops")))))
    given = pd.DataFrame({"area": [high, 5000, 6000, 7000, 80], "price": [1, 1, 1, 1, 1e6]})
    made = model.answer(given, "The file").predictions
    assert made["prediction"][:4].nunique() == 1
    assert made["note"].str.contains("clipped").tolist() == [False, True, True, True, False]
    assert "training left out such rows" in made["note"][4]
    np.testing.assert_allclose(model.predict(given[["area"]]), made["prediction"])
