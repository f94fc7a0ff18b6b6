"""Intervals that fit the row, and predictions that are possible."""

import numpy as np
import pandas as pd
import pytest

from igarape.data.prepare.apply import apply_steps
from igarape.kinds.regression.intervals import conformal_quantile
from igarape.storage.codec import dumps, loads
from tests.lifecycle.refresh.seasons import dengue_by_town
from tests.ml.supervised.studies import case, case_study, run_study, simulated, study_of, table_of, train
from tests.ml.supervised.uneven import SIMULATIONS, counts, coverage_by_fifth, interval_score, panel
from tests.paths import PUBLIC_DATA, needs_public_data


def assert_fits_every_size(trained, rows):
    """It must also beat the best interval of one width, which is chosen knowing these rows' errors."""
    predicted, actual = trained.predict(rows), rows["y"]
    assert coverage_by_fifth(predicted, actual) == pytest.approx([0.895] * 5, abs=0.075)
    estimate = predicted["prediction"]
    margin = np.quantile(np.abs(estimate - actual), 0.9)
    one_width = interval_score(estimate - margin, estimate + margin, actual)
    assert interval_score(predicted["lower"], predicted["upper"], actual) < 0.95 * one_width
    assert ((predicted["lower"] <= estimate) & (estimate <= predicted["upper"])).all()


@pytest.mark.parametrize("simulation", SIMULATIONS)
@pytest.mark.parametrize(("model", "rows", "seed"), [("linear", 2000, 10), ("linear", 4000, 11), ("auto", 2000, 12)])
def test_intervals_hold_in_every_fifth_by_size(simulation, model, rows, seed):
    table, keys = simulation(np.random.default_rng(seed), rows + 4000)
    assert_fits_every_size(train(table[:rows], "regression", models=model, **keys), table[rows:])


@needs_public_data
def test_and_on_rent():
    table = pd.read_csv(PUBLIC_DATA / "rent" / "dataset.csv").rename(columns={"valor_aluguel": "y"})
    trained = train(table, "regression", features="area_m2", models="linear", split="random")
    assert_fits_every_size(trained, trained.test)


@needs_public_data
def test_dengue_is_never_negative_and_the_capital_has_an_interval_of_its_size():
    study, source = dengue_by_town()
    trained = run_study(study, apply_steps(source, study.prepare, lookup_tables={}, code={}).table)
    predicted = trained.predict(trained.test).join(trained.test[["y", "town"]])
    assert predicted["lower"].min() == 0
    capital = predicted[predicted["town"].str.contains("BELO HORIZONTE")]
    assert capital["y"].between(capital["lower"], capital["upper"]).mean() > 0.8


def test_the_conformal_quantile_allows_for_few_errors():
    assert conformal_quantile(np.arange(1.0, 20), 0.9) == 18
    assert conformal_quantile(np.arange(1.0, 10), 0.9) == 9
    assert conformal_quantile(np.arange(1.0, 9), 0.9) is None


def test_one_town_of_twelve_is_two_hundred_times_the_others():
    trained = case_study("one-interval-all-series", "visits.csv")
    evaluation = trained.evaluation
    towns = table_of(evaluation, "coverage-by-group")
    assert towns["coverage"].is_monotonic_increasing and len(table_of(evaluation, "coverage-by-size")) == 5
    towns = towns.set_index("group")
    assert towns.loc["Capital", "coverage"] >= 9 / 12 and towns["width"].drop("Capital").max() < 2 * 27.94


def test_series_of_one_size_get_intervals_by_their_own_noise():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"day": np.arange(300).repeat(4), "town": list("abcd") * 300, "x": random.normal(size=1200)})
    table["y"] = table["x"] + np.tile([0.2, 0.2, 0.2, 4], 300) * random.normal(size=1200)
    trained = train(table, "regression", time="day", group="town", models="linear")
    towns = table_of(trained.evaluation, "coverage-by-group").set_index("group")
    assert towns["coverage"].min() > 0.8 and towns["width"]["d"] > 10 * towns["width"]["a"]
    assert trained.predict(table.drop(columns="town"))["upper"].notna().all()


def test_counts_are_never_negative():
    trained = case_study("negative-counts", "fires.csv")
    predicted = trained.predict(pd.concat([case("negative-counts", "new.csv"), trained.train], ignore_index=True))
    assert predicted[["prediction", "lower"]].min().min() >= 0
    assert any("poisson" in candidate.name for candidate in trained.fit.candidates)


@pytest.mark.parametrize(
    ("name", "scale", "checks", "limits"),
    [
        ("y", 0.1, [], (0, 1)),
        ("cover (%)", 10, [], (0, 100)),
        ("y", 1, [{"column": "y", "min": -2, "max": 12}], (-2, 12)),
        ("y", 1, [{"column": "y", "max": 5, "on_fail": "warn"}], (0, 100)),
    ],
)
def test_shares_and_checked_ranges_are_kept_to(name, scale, checks, limits):
    table = simulated("regression")[["a"]].assign(**{name: lambda rows: scale * rows["a"]})
    trained = run_study(study_of("regression", target=name, models="linear", checks=checks), table)
    predicted = trained.predict(pd.DataFrame({"a": [-100.0, 100.0]}))
    for column in ("prediction", "lower", "upper"):
        assert predicted[column].tolist() == pytest.approx(limits)


def test_a_check_reaches_the_target_through_a_rename_and_a_future_and_retrains_only_then():
    steps = [{"rename": {"UR": "humidity"}}, {"future": {"column": "humidity", "ahead": "1 day"}}]

    def study(*checks):
        return study_of("regression", time="day", prepare=steps, checks=list(checks))

    assert study({"column": "UR", "min": 5, "max": 100}).checked_range == (5, 100)
    assert study({"column": "UR", "min": 5}).resolved("train") != study().resolved("train")
    assert study({"column": "wind", "min": 5}).resolved("train") == study().resolved("train")


def test_an_interval_that_failed_on_the_test_rows_says_so_in_every_note():
    trained = case_study("outgrown-interval", "sales.csv", models="linear")
    evaluation = trained.evaluation
    in_use = loads(dumps(trained.method.with_caveats(trained.fit.predictor, evaluation.caveats)))
    predicted = in_use.predict(case("outgrown-interval", "new.csv"))
    assert predicted.table["note"].str.contains("90% interval failed on the test rows").all()
    assert "interval-failed" in [finding.code for finding in predicted.findings]


def test_only_the_series_where_it_failed_gets_the_note():
    table, keys = panel(np.random.default_rng(0), 4000, towns=20)
    largest = table.groupby("town")["y"].mean().idxmax()
    late = (table["town"] == largest) & (table.index >= 3200)
    table.loc[late, "y"] *= 3
    trained = train(table, "regression", models="linear", **keys)
    evaluation = trained.evaluation
    notes = trained.method.with_caveats(trained.fit.predictor, evaluation.caveats).predict(trained.test).table["note"]
    assert notes.str.contains("of this town").equals(trained.test["town"] == largest)
    assert any(
        finding.code == "interval-too-narrow" and f"{largest} (" in str(finding) for finding in evaluation.findings
    )


def test_auto_finds_the_log_scale():
    table, _ = counts(np.random.default_rng(0), 1000)
    scores = {each.name: each.scores["rmse"] for each in train(table, "regression").fit.candidates}
    assert scores["poisson"] < 0.8 * scores["linear"]


@pytest.mark.parametrize("seed", range(3))
def test_the_interval_of_a_rare_count_holds_a_whole_number(seed):
    random = np.random.default_rng(seed)
    table = pd.DataFrame({"x": (x := random.normal(size=5800)), "y": random.poisson(0.02 * np.exp(1.2 * x))})
    predicted = train(table[:800], "regression", models="poisson").predict(table[800:])
    assert (predicted["lower"] % 1 == 0).all() and coverage_by_fifth(predicted, table["y"][800:]).min() > 0.82


@pytest.mark.parametrize(
    ("name", "scale", "greatest"), [("share_price", 9, 900), ("inflation_pct", 0.09, 9), ("y", 0.09, 1)]
)
def test_a_name_sets_no_false_ceiling_and_a_true_one_is_noted(name, scale, greatest):
    table = simulated("regression")[["a"]].assign(**{name: lambda rows: scale * rows["a"]})
    trained = run_study(study_of("regression", target=name, models="linear"), table)
    (row,) = trained.predict(pd.DataFrame({"a": [100.0]})).to_dict("records")
    assert row["prediction"] == pytest.approx(greatest) and ("greatest possible" in row["note"]) == (greatest == 1)
