import numpy as np
import pandas as pd
import pytest

from igarape.data.splitting.split import split_rows
from igarape.lifecycle.refresh.changes import changes
from igarape.lifecycle.refresh.matching import match_rows
from igarape.lifecycle.refresh.outcomes import score_earlier
from igarape.lifecycle.refresh.revisions import incomplete_periods, revisions
from igarape.lifecycle.refresh.rows import ledger, unseen
from igarape.storage.tables import from_bytes
from tests.tables import said, study_of, to_bytes

BY_DAY, BY_CONTENT = study_of(time="day"), study_of(exclude="day")


def weather(days=400):
    random = np.random.default_rng(0)
    columns = {"heat": random.normal(28, 2, 500), "sky": random.choice(["clear", "grey"], 500), "y": random.random(500)}
    return pd.DataFrame({"day": pd.date_range("2023-01-01", periods=500), **columns})[:days]


def kept(rows, study):
    split = split_rows(rows, study)
    return from_bytes(to_bytes(ledger(rows, study, split.train, split.test)))


def matched(old, new, study=BY_DAY):
    return match_rows(old, new, study.identity_columns(), study.outcome)


def changed(old, new, study=BY_DAY):
    return changes(old, new, matched(old, new, study), study)


def revised(old, new):
    return revisions(old, new, match_rows(old, new, None)).listed.to_numpy().tolist()


@pytest.mark.parametrize("study", [BY_DAY, BY_CONTENT])
def test_order_alone_changes_nothing(study):
    old, new = weather(), weather()[::-1][["y", "sky", "heat", "day"]]
    assert changed(old, new, study).findings == revised(old, new) == []


def test_rows_added_removed_and_completed():
    old, new = weather(), weather(430).drop(index=[0, 1])
    old.loc[399, "y"] = None
    new.loc[31:58, "heat"] += 0.1
    assert said(changed(old, new).findings) == {
        "rows-added": "Added since the last run: 30 rows, from 2024-02-05 to 2024-03-05.",
        "rows-removed": "Removed since the last run: 2 rows, from 2023-01-01 to 2023-01-02.",
        "rows-completed": "The outcome has arrived for 1 row, of 2024-02-04.",
    }
    assert len(matched(old, new).revised(["heat"])) == 28


def test_revised_cells_are_listed_by_a_key_that_is_found_in_the_table():
    old = pd.DataFrame({"town": list("abab"), "year": [2020, 2020, 2021, 2021], "cases": [5, 6, 7, 8], "rain": 1.5})
    new = old.assign(cases=[5, 6, 7, 9], rain=[None, 1.5, 1.5, 2.5])[::-1]
    assert revised(old, new) == [
        ["b / 2021", "cases", "8", "9"],
        ["b / 2021", "rain", "1.5", "2.5"],
        ["a / 2020", "rain", "1.5", "—"],
    ]


def test_with_no_key_rows_that_differ_in_one_cell_are_paired():
    old = weather().drop(columns=["day", "sky"]).round(6).assign(wind=lambda rows: rows["heat"] / 3)
    new = pd.concat([old, old[:1]], ignore_index=True)
    new.loc[5, "y"], new.loc[6, ["heat", "y"]] = 9, 9
    assert revised(old, new) == [["#6", "y", str(old["y"][5]), "9"]]
    assert said(changed(old, new, study_of()).findings)["rows-removed"] == "Removed since the last run: row 7."


def test_the_last_digits_of_a_moving_sum_are_no_revision():
    assert not matched(weather(), weather()[1:].eval("heat = heat * (1 + 1e-14)")).differs


def test_a_row_put_among_others_of_its_day_revises_none():
    rows = weather().assign(day=lambda rows: rows["day"].dt.to_period("M").dt.start_time)
    match = matched(rows[1:], rows)
    assert (len(match.added), match.differs) == (1, {})


@pytest.mark.parametrize("study", [BY_DAY, BY_CONTENT])
def test_a_column_that_came_went_or_changed_its_type_changes_no_row(study):
    new = weather().drop(columns="sky").astype({"heat": str}).assign(wind=1.5)
    assert said(changed(weather(), new, study).findings).keys() == {"columns-new", "columns-lost", "columns-retyped"}


def test_categories_that_came_and_went():
    findings = said(changed(weather(), weather().replace({"sky": {"grey": "gray"}})).findings)
    assert findings["categories-new"].endswith("sky: gray.") and findings["categories-lost"].endswith("sky: grey.")


@pytest.mark.parametrize(("shares", "found"), [([0.8, 0.5], [0.8, 0.5]), ([1.2, 1.5], None), ([1, 0.001], None)])
def test_the_latest_periods_are_incomplete_only_if_they_were_filled_in(shares, found):
    old, new = weather(), weather(410)
    old.loc[398:, "y"] *= shares
    incomplete = incomplete_periods(old, new, matched(old, new), BY_DAY)
    assert (incomplete and incomplete.shares) == (found and pytest.approx(found))


@pytest.mark.parametrize(("reading", "code"), [(np.nan, "gone-blank"), (0.0, "stuck")])
def test_a_gauge_that_died_in_the_newest_month_is_named(reading, code):
    old, new = (weather(days).assign(month=lambda rows: rows["day"].dt.month) for days in (396, 425))
    new.loc[396:, "heat"] = reading
    findings = said(changed(old, new).findings)
    assert "heat" in findings[code]
    assert "month" not in findings[code]
    assert "drift" not in findings


def test_a_dead_gauge_is_named_when_rows_come_one_at_a_time():
    rows = weather()
    rows.loc[394:, "heat"] = None
    assert "heat (60%, from 1%)" in said(changed(rows[:-1], rows).findings)["gone-blank"]


def test_drift_is_the_gap_between_the_distributions():
    found = changed(weather(), weather().assign(heat=lambda rows: rows["heat"] + 2))
    assert (found.drift[0].column, found.drift[0].distance) == ("heat", pytest.approx(0.38, abs=0.05))
    assert said(found.findings)["drift"].endswith("in: heat.")


@pytest.mark.parametrize("study", [BY_DAY, BY_CONTENT, study_of(split="random", exclude="day")])
def test_unseen_rows_are_those_that_neither_model_trained_on(study):
    old, new = weather(), weather(500).assign(wind=np.linspace(0, 1, 500))
    new.loc[499, "y"] = None
    trained = {*split_rows(old, study).train, *split_rows(new, study).train}
    assert set(unseen(new, study, kept(old, study), kept(new, study))) == set(range(499)) - trained


def test_a_copy_or_a_revision_of_a_training_row_is_not_unseen():
    old, study = weather().drop(columns="day").assign(id=range(400)), study_of(key="id", split="none")
    new = pd.concat([old.assign(heat=0.0, y=0.0), old.assign(id=old["id"] + 400)], ignore_index=True)
    assert not len(unseen(new, study, kept(old, study)))


def test_rows_that_cannot_be_recognised_are_not_vouched_for():
    assert not len(unseen(weather().drop(columns="sky"), BY_CONTENT, kept(weather(), BY_CONTENT)))


def test_with_few_feature_values_the_test_rows_are_still_unseen():
    rows, study = weather()[["sky", "y"]].round(), study_of()
    assert unseen(rows, study, kept(rows, study)).tolist() == split_rows(rows, study).test.tolist()


def test_earlier_predictions_are_scored_once_their_outcomes_arrive():
    rows = weather(3).assign(y=[10, 20, None])
    made = weather(4)[["day"]].assign(prediction=[13, 16, 0, 0], version=2)
    expected = "The outcome of 2 earlier predictions is now known: MAE 3.5, RMSE 3.536 (model version 2)."
    assert said(score_earlier(made, rows, BY_DAY)) == {"earlier-predictions": expected}
    assert score_earlier(made[2:], rows, BY_DAY) == score_earlier(pd.DataFrame(), rows, BY_DAY) == []


@pytest.mark.parametrize(("said_yes", "no", "yes"), [(1, "0", "1"), (True, "false", "true")])
def test_earlier_classes_are_scored_by_their_probabilities(said_yes, no, yes):
    chances = {f"probability_{no}": [0.2, 0.4], f"probability_{yes}": [0.8, 0.6]}
    made = weather(2)[["day"]].assign(prediction=said_yes, **chances)
    (finding,) = score_earlier(made, weather(2).assign(y=[1.0, 0.0]), BY_DAY)
    assert str(finding).endswith("1 right (50%), Brier score 0.200.")


def test_our_sines_do_not_drift():
    rows = weather(500).assign(day_season_sin=lambda rows: np.sin(2 * np.pi * rows["day"].dt.day_of_year / 365))
    assert [finding.code for finding in changed(rows[:440], rows[:470]).findings] == ["rows-added"]
