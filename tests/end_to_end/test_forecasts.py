"""A forecast study through the command: its refreshes, its files and its draft."""

import shutil
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import igarape
from igarape.storage import files
from tests.harness import said_everywhere
from tests.kinds.forecast.studies import series, walks
from tests.paths import CASES

STUDY = {"kind": "forecast", "source": "rows.csv", "time": "date", "target": "y", "horizon": 3, "models": ["ets"]}
MONTHS = ["Jan", "Fev", "Mar", "Abr", "Mai", "Jun", "Jul", "Ago", "Set", "Out", "Nov", "Dez"]

pytestmark = pytest.mark.usefixtures("no_figures", "no_flow")


def refresh(user, rows, *options):
    rows.to_csv(user.root / "rows.csv", index=False)
    return user.runs(*options)


def forecast(user):
    """What `predict` gives with no file, which is also what stands beside the report."""
    assert user.types("predict", "study.yaml", "-o", "out.csv").status == 0
    return pd.read_csv(user.root / "out.csv", parse_dates=["date", "origin"])


def beside_report(result):
    return pd.read_csv(Path(result["report"]).with_name("forecast.csv"), parse_dates=["date", "origin"])


def test_late_reports_are_not_taken_as_a_fall(user):
    user.writes(**STUDY | {"target": "cases", "horizon": "4 weeks", "models": "auto"})
    for file in ("first.csv", "second.csv"):
        shutil.copy(CASES / "late-reports" / file, user.root / "rows.csv")
        result = user.runs()
    assert not result["held"] and said_everywhere(result, "latest 3 periods of cases", "revised upwards")
    made = forecast(user)
    assert made["prediction"].to_numpy() == approx(500, rel=0.08) and made["date"][0] == pd.Timestamp("2023-12-03")
    assert made["note"].str.contains("revised upwards").all() and made.equals(beside_report(result))
    assert user.predicts("rows.csv")["prediction"].astype(float).tolist() == made["prediction"].tolist()


def test_sound_data_moves_the_origin_whichever_model_is_in_use_and_broken_data_does_not(user):
    whole = walks(3, 106).assign(town=lambda rows: rows["town"].replace("t000", "=1+1 <b>"))
    months = whole["date"].unique()
    user.writes(**STUDY, group="town")
    refresh(user, whole[whole["date"] <= months[99]])
    second = refresh(user, whole[whole["date"] <= months[101]])
    assert said_everywhere(second, "The outcome of 6 earlier predictions is now known", "within their band")
    assert "=1+1 <b>" in unescape(page := Path(second["report"]).read_text("utf-8")) and "=1+1 <b>" not in page
    assert page.index("the forecast of y over all 3 series") < page.index("<img") < page.index("How past forecasts")
    assert user.types("promote", "study.yaml", "1").status == 0
    made = igarape.predict("study.yaml")
    assert made.attrs["version"] == 1 and set(made["origin"]) == {months[101]}
    assert beside_report(second).equals(forecast(user))
    assert "Made by version 1." in Path(second["report"]).read_text("utf-8")
    again = user.runs("--from", "log")
    assert not again["champion_changed"] and "The champion stays" in again["changes"][-1]

    broken = whole[whole["date"] <= months[103]]
    held = refresh(user, broken.assign(y=broken["y"] * np.where(broken["date"] > months[101], 1000, 1)))
    assert held["held"] and set(forecast(user)["origin"]) == {months[101]}
    assert forecast(user)["prediction"].equals(beside_report(held)["prediction"])
    mended = refresh(user, whole)
    assert not mended["held"] and set(forecast(user)["origin"]) == {months[-1]}
    assert forecast(user).equals(beside_report(mended))
    assert user.types("table", "study.yaml", "evaluate/backtest", "-o", "backtest.csv").status == 0


def test_a_forecaster_that_was_rolled_back_gets_no_other_sources_history(user):
    user.writes(**STUDY)
    first = beside_report(refresh(user, series(100)))
    series(110, level=1e6).to_csv(user.root / "other.csv", index=False)
    user.writes(**STUDY | {"source": "other.csv"})
    second = user.runs("--promote")
    assert user.types("clean").status == 0
    assert "does not follow the latest data" in user.types("promote", "study.yaml", "1").text
    assert "does not follow the latest data" in Path(second["report"]).read_text("utf-8")
    assert beside_report(second).equals(first) and forecast(user).equals(first)


def test_a_forecast_that_is_open_in_a_spreadsheet_is_named_and_written_later(user, monkeypatch):
    def held(source, target, rename=files.rename):
        if target.match("reports/*/forecast.csv"):
            raise PermissionError(13, "Permission denied", str(source), None, str(target))
        rename(source, target)

    user.writes(**STUDY)
    first = beside_report(refresh(user, series(100)))
    with monkeypatch.context() as patch:
        patch.setattr(files, "rename", held)
        second = refresh(user, series(103))
    assert "forecast.csv could not be replaced" in second["alerts"][-1] and beside_report(second).equals(first)
    assert user.types("promote", "study.yaml", str(user.champion("study"))).status == 0
    assert beside_report(second).equals(forecast(user))
    assert user.types("predict", "study.yaml", "row*.csv").status == 0


def test_a_table_of_years_by_months_is_drafted_as_a_forecast_that_runs(user):
    rows = series(296, start="1990").round({"y": 1})
    wide = rows.pivot_table("y", rows["date"].dt.year.rename("Ano"), rows["date"].dt.month)
    wide.columns = MONTHS
    wide.assign(Total=wide.sum(axis=1)).to_csv(user.root / "chuva.csv", sep=";", decimal=",")
    assert "forecast on" in user.types("new", "chuva.csv", "-o", "study.yaml").text
    user.runs()
    assert forecast(user)["date"].tolist() == list(pd.date_range("2014-09", periods=6, freq="MS"))


@pytest.mark.parametrize(
    ("headers", "time", "next_one"),
    [
        ([f"{year}/{month}" for year in range(2019, 2024) for month in MONTHS], "date", "2024-01-01"),
        (list(range(1990, 2024)), "year", "2024"),
    ],
)
def test_a_table_with_a_column_for_each_period_is_drafted_and_takes_later_ones(user, headers, time, next_one):
    wide = walks(3, len(headers)).pivot_table("y", "town", "date").round(1).set_axis(headers, axis=1)
    wide.iloc[:, :-1].assign(Total=wide.sum(axis=1)).to_csv(user.root / "casos.csv", sep=";", decimal=",")
    assert "forecast on" in user.types("new", "casos.csv", "-o", "study.yaml", "--target", "casos").text
    wide.assign(Total=wide.sum(axis=1)).to_csv(user.root / "casos.csv", sep=";", decimal=",")
    user.runs()
    made = igarape.predict("study.yaml").query("horizon == 1")
    assert set(made[time].astype(str)) == {next_one}
    assert made["prediction"].to_numpy() == approx(wide.iloc[:, -1].to_numpy(), abs=3)


def test_the_hour_that_summer_time_repeats_is_left_out_at_each_refresh(user):
    hours = pd.date_range("2018-01-20", "2018-03-01", freq="h", tz="America/Sao_Paulo").tz_localize(None)
    rows = series(len(hours), "h", 24).assign(date=hours)
    user.writes(**STUDY)
    assert said_everywhere(refresh(user, rows[:-100]), "1 row in the hour that the clock repeats")
    assert not refresh(user, rows)["held"] and set(forecast(user)["origin"]) == {hours[-1]}
    assert user.predicts("rows.csv")["prediction"].astype(float).tolist() == forecast(user)["prediction"].tolist()
    pd.concat([rows, rows[rows["date"] == "2018-02-20 23:00"].assign(y=1)]).to_csv(user.root / "rows.csv", index=False)
    assert "More than one row is in the period" in user.types("run", "study.yaml").text


def test_another_kind_needs_a_file(user):
    series().assign(x=range(120)).to_csv(user.root / "rows.csv", index=False)
    user.trains(kind="regression", source="rows.csv", target="y", features=["x"], models=["linear"])
    assert "Give it a file" in user.types("predict", "study.yaml").text
