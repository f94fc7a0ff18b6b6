"""What the models, their blend and its quantiles give."""

import importlib.util
import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from statsmodels.tsa.holtwinters import Holt

from igarape.core.errors import DataError, StudyError
from igarape.kinds.forecast.coming import coming_windows
from igarape.kinds.forecast.features import features_of
from igarape.kinds.forecast.holiday_lists import holidays_of
from igarape.kinds.forecast.lags import lags
from igarape.kinds.forecast.models.smoothing import Theta
from igarape.kinds.forecast.problems import history_of
from igarape.kinds.forecast.smoothing import smooth
from igarape.kinds.forecast.totals import sum_among
from igarape.lifecycle.model import open_stored
from igarape.storage.codec import dumps
from tests.kinds.forecast.studies import DECILES, forecast, in_use, run, series, study_of, walks


def test_the_naive_rules_are_the_textbooks():
    y = (table := series())["y"].to_numpy()
    expected = {
        "naive": [y[-1]] * 6,
        "seasonal_naive": y[-12:-6],
        "seasonal_mean": y.reshape(10, 12).mean(axis=0)[:6],
        "drift": y[-1] + np.arange(1, 7) * (y[-1] - y[0]) / 119,
    }
    for model, values in expected.items():
        assert forecast(table, models=model)["prediction"].to_numpy() == approx(values)


def test_smoothing_by_filter_equals_the_recursion():
    y = walks(1)["y"].to_numpy()
    holt = Holt(y, damped_trend=True, initialization_method="known", initial_level=y[:4].mean(), initial_trend=0)
    expected = holt.fit(0.4, 0.25, damping_trend=0.9, optimized=False).forecast(5)
    means, spreads = smooth(y[None], np.ones((1, len(y)), bool), np.arange(1, 6)[None], [(0.4, 0.1, 0.9)])
    assert means[0] == approx(expected) and (np.diff(spreads) > 0).all()


@pytest.mark.parametrize("model", ["ets", "theta", "autoregression", "boosting", "lag_boosting", "auto"])
def test_each_model_learns_a_season_and_is_stored(model):
    whole = series(246, noise=1)
    forecaster = in_use(whole[:-6], models=model, thresholds=105)
    made = forecaster.forecast().table
    assert made["prediction"].to_numpy() == approx(whole["y"][-6:], abs=3.5)
    pd.testing.assert_frame_equal(open_stored(dumps(forecaster)).forecast().table, made)


def test_a_year_back_is_the_same_weekday_and_a_gap_is_no_value():
    days = series(800, "D").assign(y=np.arange(800.0) - 1).drop(range(780, 790))
    windows = coming_windows(history_of(study_of(horizon=2, seasons=[7, 365]), days))
    columns = [each.round().ravel().tolist() for each in lags(windows, np.array([[-1]]))]
    assert [800 - 364, 801 - 364] in columns and [800 - 365, 801 - 365] not in columns
    assert columns[:8] == [[799], [798], [797], [796], [795], [793], [790], [0]]


def test_what_was_learnt_multiplies_a_series_only_up_to_its_record():
    table = series().assign(y=np.exp(np.random.default_rng(0).normal(3, 1.5, 120)))
    windows, record = coming_windows(history_of(study_of(), table)), table["y"].max()
    features = features_of(windows)
    moves = (windows.scale.forward(np.array([[record]])) - features.anchor) / features.spread
    under, at, over, further = features.in_units(moves[..., None] + [-3, 0, 3, 6], windows)[0].T
    assert at == approx(record) and (under < record / 5).all() and further - over == approx(over - at)


def test_bands_fit_each_series_widen_and_never_cross():
    table = walks(60)
    table["y"] *= np.where(table["town"] == "t000", 200, 1)
    made = run(table, group="town", horizon=9, models="auto")
    rows = made.table("backtest")
    assert (np.diff(rows[["lower", *DECILES, "upper"]]) >= 0).all() and rows["q50"].equals(rows["prediction"])
    width = (rows["q90"] - rows["q10"]).groupby([rows["town"] == "t000", rows["horizon"]]).mean()
    assert width[False].to_numpy() == approx(2 * 1.2816 * np.arange(1, 10) ** 0.5, rel=0.2)
    assert width[True].mean() / width[False].mean() == approx(200, rel=0.3)
    assert made.metrics["coverage"] == approx(0.8, abs=0.05)


def test_counts_stay_whole_and_shares_within_their_range():
    random, table = np.random.default_rng(0), walks(30)
    table["y"] = random.poisson(np.tile(np.geomspace(0.02, 300, 30), 100))
    made = run(table, group="town", models="auto").table("backtest")
    values = made[["lower", "prediction", "upper", *DECILES]]
    assert (values >= 0).all(axis=None) and (values % 1 == 0).all(axis=None)
    large = made[made["town"] >= "t022"]
    assert large["actual"].between(large["lower"], large["upper"]).mean() == approx(0.9, abs=0.06)
    assert made["upper"][made["town"] == "t000"].mean() <= 1
    full = series(level=92, noise=4).assign(full_pct=lambda rows: rows["y"].clip(upper=100))
    assert forecast(full, target="full_pct")["upper"].max() == 100


def test_the_chances_of_passing_a_threshold_are_those_of_a_random_walk():
    table = walks(200)
    table["y"] -= table.groupby("town")["y"].transform("last") - 500
    made = forecast(table, group="town", horizon=9, thresholds=[503, -1]).groupby("horizon").mean(numeric_only=True)
    paths = np.random.default_rng(0).normal(size=(20_000, 9)).cumsum(axis=1) > 3
    assert made["probability_above_503"].to_numpy() == approx(paths.mean(axis=0), abs=0.03)
    assert made["probability_above_503_by_then"].to_numpy() == approx(
        np.maximum.accumulate(paths, 1).mean(axis=0), abs=0.04
    )
    assert (made["probability_above_-1"] == 1).all()


@pytest.mark.parametrize("shared", [0, 0.7])
def test_the_total_is_the_sum_of_its_parts_with_a_band_of_its_own(shared):
    files = in_use(walks(40, 200, shared=shared), group="town").outlook().files
    parts, total = files["forecast"].groupby("date")["prediction"].sum(), files["forecast-total"]
    assert total["prediction"].to_numpy() == approx(parts)
    spread = np.sqrt((40 * (1 - shared) + 1600 * shared) * np.arange(1, 7))
    assert (total["q90"] - total["q10"]).to_numpy() == approx(2 * 1.2816 * spread, rel=0.4)
    assert (np.diff(total[["lower", *DECILES, "upper"]]) >= 0).all()


SUMS = {
    "none": lambda wide: wide,
    "a town's own name": lambda wide: wide.assign(**{"Porto Nacional": wide["t000"] + 300 + np.sin(wide["t001"])}),
    "a small brand": lambda wide: wide.assign(**{"Total Energies": wide["t000"] / 50 + np.sin(wide["t001"])}),
    "fixed shares": lambda wide: wide.assign(t001=1.3 * wide["t000"], t002=2.9 * wide["t000"]),
    "by its name": lambda wide: wide.assign(**{"Total geral": wide.sum(axis=1) * 1.1}),
    "with cases of no place": lambda wide: wide.assign(whole=wide.sum(axis=1) + 8),
    "with a blank": lambda wide: wide.assign(whole=wide.sum(axis=1), t000=wide["t000"].drop(wide.index[-5])),
    "nested": lambda wide: wide.assign(n=wide.iloc[:, :2].sum(axis=1), s=wide.iloc[:, 2:].sum(axis=1)).assign(
        whole=wide.sum(axis=1)
    )[-12:],
    "of some": lambda wide: wide.assign(north=wide.iloc[:, :2].sum(axis=1)),
}


@pytest.mark.parametrize("states", [["AM"], ["AM", "PA"]])
@pytest.mark.parametrize("summed", SUMS)
def test_a_table_that_holds_a_sum_of_its_series_gets_no_total(summed, states):
    wides = [walks(4, seed=seed).pivot_table("y", "date", "town") for seed in range(len(states))]
    table = pd.concat([SUMS[summed](wide).stack() for wide in wides], keys=states, names=["state", "date", "town"])
    history = history_of(study_of(group=["state", "town"]), table.rename("y").reset_index())
    assert (sum_among(history) is None) == (summed in ("none", "a town's own name", "a small brand", "fixed shares"))


def test_the_total_can_be_declined():
    assert list(in_use(walks(3), group="town", total=False).outlook().files) == ["forecast"]


def test_holidays_and_carnival_are_foreseen():
    days = series(1135, "D", 7, start="2021-01-01", noise=1)
    days["y"] -= 25 * (
        days["date"].dt.date.isin(holidays_of("BR", range(2021, 2025))) & (days["date"].dt.day_of_week < 5)
    )
    with_them, without = (forecast(days, **keys).set_index("date")["prediction"] for keys in ({"holidays": "BR"}, {}))
    assert (without - with_them)[["2024-02-12", "2024-02-13"]].to_numpy() == approx(25, abs=6)
    assert len(holidays_of("BR-AM", [2024])) > len(holidays_of("BR", [2024]))


@pytest.fixture(scope="module")
def priced():
    random, table = np.random.default_rng(3), series(306, "D", 7, noise=0.5)
    table["tariff"], table["flag"] = random.normal(5, 1, 306), random.choice(["green", "red"], 306)
    return table.assign(y=table["y"] - 6 * table["tariff"] - 8 * (table["flag"] == "red"))


def test_known_columns_are_used_ahead(priced):
    ahead = priced.assign(y=priced["y"].where(priced.index < 300))
    forecaster = in_use(ahead, known=["tariff", "flag"])
    made = forecaster.forecast()
    assert made.table["prediction"].to_numpy() == approx(priced["y"][300:], abs=2) and not made.findings
    dearer = forecaster.predict(ahead[300:].drop(columns="y").assign(tariff=ahead["tariff"] + 1)).table
    assert (dearer["prediction"] - made.table["prediction"]).to_numpy() == approx(-6, abs=1)
    blind = in_use(priced, known=["tariff", "flag"]).forecast()
    assert blind.findings[0].code == "known-absent" and blind.table["note"].str.contains("last one is kept").all()


def test_a_past_column_that_leads_the_target_is_used():
    table = series(900, "D", 7, noise=0.5).assign(rain=np.random.default_rng(4).normal(size=900))
    table["y"] += 6 * table["rain"].shift(2).fillna(0)
    assert run(table, horizon=2, past="rain").metrics["mae"] < 0.4 * run(table, horizon=2).metrics["mae"]


def test_rows_continue_the_history_or_replace_its_end():
    whole = walks(3, 110)
    known = whole[whole["date"] < "2013-05"]
    forecaster = in_use(known, group="town")
    expected = forecaster.with_history(whole).forecast().table
    for rows in (whole, whole[len(known) :], whole[-45:].sample(frac=1, random_state=0)):
        pd.testing.assert_frame_equal(forecaster.predict(rows).table, expected)
    assert set(forecaster.predict(known[:90]).table["origin"]) == {known["date"][89]}
    assert set(forecaster.predict(whole[-1:]).table["town"]) == {"t002"}
    with pytest.raises(DataError, match="1 year apart, but the model's periods are 1 month"):
        forecaster.predict(whole[whole["date"].dt.month == 1])


def test_periods_that_the_study_calls_incomplete_are_forecast():
    table = series().assign(y=lambda rows: rows["y"].mask(rows.index == 119, 70))
    made = forecast(table, incomplete=1)
    pd.testing.assert_frame_equal(made, forecast(table[:-1]))
    assert made["date"][0] == table["date"][119]


def test_the_pretrained_model_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "chronos", None)
    with pytest.raises(StudyError, match=r"extra \[pretrained\]"):
        run(series(), models=["auto", {"pretrained": {"model": "another"}}])


@pytest.mark.skipif(not importlib.util.find_spec("chronos"), reason="the extra `pretrained` is not installed")
def test_the_pretrained_model_forecasts_a_season():
    whole = series(126, noise=0.5)
    assert forecast(whole[:-6], models="pretrained")["prediction"].to_numpy() == approx(whole["y"][-6:], abs=2.5)


def test_a_slow_model_does_not_shrink_the_windows_that_weight_the_quick_ones(monkeypatch):
    def weights(*models):
        blend = in_use(walks(20), group="town", models=list(models)).blend
        return dict(zip((member.name for member in blend.members), blend.weights, strict=True))

    alone = weights("ets", "autoregression")
    monkeypatch.setattr(Theta, "most_cells", 500)
    beside = weights("ets", "autoregression", "theta")
    assert beside["ets"] / beside["autoregression"] == approx(alone["ets"] / alone["autoregression"])


@pytest.mark.parametrize("rate", [0.05, 0.5])
def test_rare_counts_have_their_chances_and_their_total(rate):
    table = walks(30, 120).assign(y=np.random.default_rng(0).poisson(rate, 3600))
    outlook = in_use(table, group="town", thresholds=[0], horizon=8).outlook()
    chances = outlook.files["forecast"].query("horizon == 8")["probability_above_0_by_then"]
    assert chances.median() == approx(1 - np.exp(-8 * rate), abs=0.08)
    total = outlook.files["forecast-total"]
    assert total["prediction"].mean() == approx(30 * rate, abs=2) and (total["upper"] > 30 * rate + 1).all()
    assert [each.code for each in outlook.findings] == ["total-apart"]


def test_a_file_that_has_only_a_series_new_row_keeps_its_history():
    table = walks(2, 101)
    model, new = in_use(table[:-2], group="town"), table[-2:]
    expected = model.predict(new).table
    pd.testing.assert_frame_equal(model.predict(pd.concat([table[:1], new])).table, expected)
    with pytest.raises(DataError, match="jumps from 2013-05 to 2031-05"):
        model.predict(new.assign(date=pd.to_datetime(["2013-05-01", "2031-05-01"])))


def test_one_row_of_a_new_series_is_forecast_and_skipped_periods_are_named():
    table = walks(2, 104)
    model = in_use(table[:-8], group="town")
    assert model.predict(table[-8:-7].assign(town="new")).table["prediction"].notna().all()
    made = model.predict(table[-2:])
    assert "ends 3 periods short" in str(made.findings[0]) and made.table["note"].str.contains("the 3 periods").all()
