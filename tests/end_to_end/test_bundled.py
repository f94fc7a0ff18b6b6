"""Every bundled study in one command, then one contract for every kind, and its report in a real browser."""

import json
import math
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

import igarape
from igarape.kinds import kinds
from igarape.lifecycle.tracking.champion import champion
from igarape.ml.metrics import metrics_of
from igarape.study.load import bundled_studies, load_study
from tests.end_to_end import every_step
from tests.end_to_end.browser import browser, first_page_problems, problems_of  # noqa: F401
from tests.end_to_end.tables import rows_to_predict
from tests.harness import numbers
from tests.paths import PUBLIC_DATA, needs_public_data
from tests.standalone import predict_standalone

every_kind = pytest.mark.parametrize("kind", kinds())


@pytest.fixture
def result(demo, kind):
    """The kind's first study that needs no download. A new kind gets the whole contract by bundling one."""
    user, results = demo
    return igarape.run(next(name for name in results if load_study(name, user.workspace).study.kind == kind))


@every_kind
def test_a_kind_runs_its_stages_and_reuses_them(demo, kind, result):
    first = demo[1][result.job.name]
    assert first["stages"] == dict.fromkeys(kinds()[kind].stages, "ran")
    assert result.summary()["stages"] == dict.fromkeys(kinds()[kind].stages, "reused")
    assert result.record.run_id == first["run_id"]


@every_kind
def test_a_kind_gives_an_answer_finite_metrics_a_baseline_and_figures(demo, kind, result):
    scores = result.scores
    assert scores.answer and scores.figures and scores.headline in scores.metrics and scores.headline in scores.baseline
    assert scores.metrics.keys() <= metrics_of(kind).keys() and all(map(math.isfinite, scores.metrics.values()))
    assert scores.metrics.items() <= demo[0].mlflow.get_run(result.record.run_id).data.metrics.items()


@every_kind
def test_a_kind_predicts_alike_from_a_file_a_frame_and_mlflow(demo, kind, result):
    user, name, rows = demo[0], result.job.name, rows_to_predict(result)
    rows.rename(columns=str.upper).iloc[:, ::-1].to_csv(user.root / "new.csv", index=False, sep=";")
    from_frame, from_file = igarape.predict(name, rows), igarape.predict(name, user.root / "new.csv")
    assert list(from_frame)[-1] == "note" and from_frame["prediction"].notna().all()
    if result.record.forecast:
        pd.testing.assert_frame_equal(from_frame, igarape.predict(name))
    else:
        assert list(from_frame)[: rows.shape[1]] == list(rows) and len(from_frame) == len(rows)
    assert from_file["prediction"].tolist() == approx(from_frame["prediction"].tolist())
    served = user.pyfunc(name).predict(rows)
    assert list(served["prediction"] if kinds()[kind].answers_with_table else served) == approx(
        from_frame["prediction"].tolist()
    )


def test_a_prediction_is_explained_through_the_command(demo):
    user, rows = demo[0], igarape.run("breast-cancer").table("split/test")[:5]
    rows.to_csv(user.root / "few.csv", index=False)
    made = user.predicts("few.csv", "--explain", study="breast-cancer")
    effects = made.filter(regex="^effect_").astype(float)
    assert effects.shape == (5, 31) and made["note"].str.contains("largest effects").all() and list(made)[-1] == "note"
    assert any(numbers(made, name) == approx(effects.sum(axis=1).tolist()) for name in made.filter(like="probability_"))
    assert "regression and classification" in user.types("predict", "el-nino-forecast", "--explain").text


def test_every_kind_and_step_predicts_alike_with_only_the_models_requirements(demo, tmp_path, monkeypatch):
    user, results = demo
    rows = {name: rows_to_predict(igarape.run(name)).head(200) for name in results}
    rows["steps"] = every_step.write_study(user.root)
    user.runs(study="steps.yaml")
    folders = {name: champion(user.workspace, name).folder for name in rows}
    monkeypatch.setenv("IGARAPE_LANGUAGE", "pt-BR")  # which also needs the translations that the model carries
    alone = predict_standalone({folders[name]: rows[name] for name in rows}, tmp_path)
    for name, folder in folders.items():
        expected = igarape.load_model(name).predict(rows[name])
        pd.testing.assert_frame_equal(pd.DataFrame(alone[folder]), pd.DataFrame(expected), check_exact=True)
        environments = [folder / file for file in ("requirements.txt", "conda.yaml", "python_env.yaml")]
        assert not any("igarape" in file.read_text() for file in environments)


@every_kind
def test_a_kind_replays_exactly(demo, kind, result):
    user = demo[0]
    assert json.loads(user.types("replay", result.record.run_id, "--json").out)["metrics"] == result.metrics


@every_kind
def test_a_kinds_report_opens_cleanly_on_a_phone_and_leads_with_one_page(browser, kind, result):  # noqa: F811
    assert problems_of(browser, result.report) + first_page_problems(browser, result.report) == []
    assert result.scores.brief.about


def test_the_index_lists_every_study(browser, demo):  # noqa: F811
    index = demo[0].workspace.reports / "index.html"
    assert problems_of(browser, index) == []
    assert all(f'href="./{name}/report.html"' in index.read_text("utf-8") for name in demo[1])


def test_the_book_studies_give_their_reference_values(demo):
    metrics = {name: result["metrics"] for name, result in demo[1].items()}
    assert metrics["book-deforestation"]["roc_auc"] == approx(0.990002, abs=1e-6)
    assert metrics["book-deforestation-l2"]["f1"] == approx(0.941176, abs=1e-6)
    assert (metrics["book-clusters"]["k"], metrics["book-clusters"]["inertia"]) == approx((4, 354.8152))
    assert (metrics["wine-pca"]["components"], metrics["book-energy"]["anomalies"]) == (10, 16)
    assert metrics["maze"]["episode_return"] == 7
    (rain,) = igarape.load_model("book-acai").raw_inputs()
    assert numbers(igarape.predict("book-acai", pd.DataFrame({rain: [130]}))) == approx([57.1333], abs=1e-4)


@needs_public_data
def test_the_studies_that_download_run_from_a_mirror_in_one_command(browser, demo):  # noqa: F811
    user, offline = demo
    names = [name for name in bundled_studies() if name not in offline]
    said = user.types("run", *names, "--mirror", PUBLIC_DATA, "--json")
    assert said.status == 0, said.text
    results = {result["study"]: result for result in json.loads(said.out)}
    metrics = {name: result["metrics"] for name, result in results.items()}
    assert metrics["rent"]["r2"] == approx(0.3528410684969181, abs=1e-12)
    assert (metrics["sms-spam"]["accuracy"], metrics["sms-spam"]["f1"]) == approx((0.9807, 0.9213), abs=1e-4)
    assert metrics["movielens"]["rmse"] <= 0.86 and metrics["mall-customers"]["k"] == 5
    assert metrics["grid-load"]["r2"] > results["grid-load"]["baseline"]["r2"]
    for name in ("rio-negro", "amazon-fires", "grid-load-forecast", "dengue"):
        assert metrics[name]["sql"] < results[name]["baseline"]["sql"]
    for name in ("rio-negro", "grid-load-forecast", "dengue", "manaus-rain"):
        assert first_page_problems(browser, Path(results[name]["report"])) == [], name
    assert "4 readings of level" in " ".join(results["rio-negro"]["findings"])
    assert igarape.predict("amazon-fires")["date"].min() == pd.Timestamp("2022-10-01")
    dengue = igarape.run("dengue", mirror=PUBLIC_DATA)
    weeks = dengue.table("prepare/table")
    yearly = weeks["cases"].groupby((weeks["date"] + pd.Timedelta(days=3)).dt.year).sum()
    assert yearly.tolist() == [258_303, 665_415, 61_613, 59_382, 617_372, 148_092, 53_792, 183_180, 705_763]
    assert weeks["municipality_code"].nunique() == 853 and len(dengue.record.maps) == 2
    past = dengue.table("evaluate/backtest").merge(weeks[["municipality_code", "population"]].drop_duplicates())
    cities = past[past["population"] > 100_000]
    assert 0.82 < cities["actual"].between(cities["lower"], cities["upper"]).mean() < 0.97 and past["lower"].min() == 0
    large = igarape.predict("rent", pd.DataFrame({"area_m2": [500]})).iloc[0]
    assert large["prediction"] == approx(2520.90, abs=0.005) and "20 to 160" in large["note"]
