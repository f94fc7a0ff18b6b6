import json

import numpy as np
import pandas as pd
import pytest

from igarape.refresh.changes import changes
from igarape.refresh.outcomes import score_earlier
from igarape.refresh.profile import profile
from igarape.refresh.rows import ledger, unseen
from igarape.refresh.values import Changes, Rows
from igarape.splitting.split import split_rows
from igarape.store.documents import from_json, to_json
from igarape.store.tables import from_bytes, to_bytes
from tests.tables import said, study_of

BY_DAY, BY_CONTENT = study_of(time="day"), study_of(exclude="day")


def weather(days=400):
    random = np.random.default_rng(0)
    columns = {"heat": random.normal(28, 2, 500), "sky": random.choice(["clear", "grey"], 500), "y": random.random(500)}
    return pd.DataFrame({"day": pd.date_range("2023-01-01", periods=500), **columns})[:days]


def kept(rows, study):
    split = split_rows(rows, study)
    return from_bytes(to_bytes(ledger(rows, study, split.train, split.test)))


def changed(old, new, study=BY_DAY):
    found = changes(
        kept(old, study), json.loads(json.dumps(profile(old), allow_nan=False)), new, kept(new, study), study
    )
    assert from_json(Changes, to_json(found)) == found
    return found


@pytest.mark.parametrize("study", [BY_DAY, BY_CONTENT])
def test_order_alone_changes_nothing(study):
    found = changed(weather(), weather()[::-1][["y", "sky", "heat", "day"]], study)
    assert (found.added, found.removed, found.revised, found.findings) == (Rows(0), Rows(0), Rows(0), [])


def test_rows_added_removed_revised_and_completed():
    old, new = weather(), weather(430).drop(index=[0, 1])
    old.loc[399, "y"] = None
    new.loc[31:58, "heat"] += 0.1
    found = changed(old, new)
    assert (found.added.count, found.revised.count) == (30, 28)
    assert (found.removed, found.completed) == (Rows(2, ["2023-01-01", "2023-01-02"]), Rows(1, ["2024-02-04"]))
    assert said(found.findings)["rows-revised"] == "Revised since the last run: 28 rows, from 2023-02-01 to 2023-02-28."
    assert said(found.findings).keys() == {"rows-added", "rows-removed", "rows-revised", "rows-completed"}


def test_with_no_key_only_a_new_outcome_is_a_revision():
    new = pd.concat([weather(), weather()[:1]], ignore_index=True)
    new.loc[5, "y"], new.loc[6, "heat"] = 9, 9
    found = changed(weather(), new, BY_CONTENT)
    assert (found.added.count, found.removed.count, found.revised.count) == (2, 1, 1)
    assert said(found.findings)["rows-removed"] == "Removed since the last run: 1 row."


def test_a_row_put_among_others_of_its_day_revises_none():
    rows = weather().assign(day=lambda rows: rows["day"].dt.to_period("M").dt.start_time)
    found = changed(rows[1:], rows)
    assert (found.added.count, found.revised.count) == (1, 0)


@pytest.mark.parametrize("study", [BY_DAY, BY_CONTENT])
def test_a_new_column_revises_no_row(study):
    found = changed(weather(), weather().assign(wind=1.5), study)
    assert (found.new_columns, found.added.count, found.revised.count) == (["wind"], 0, 0)


def test_what_a_lost_column_hides_is_not_guessed():
    by_day = changed(weather(), weather(410).drop(columns="sky"))
    assert (by_day.lost_columns, by_day.added.count, by_day.revised) == (["sky"], 10, None)
    by_content = changed(weather(), weather().astype({"heat": str}), BY_CONTENT)
    assert by_content.added is None
    assert said(by_content.findings).keys() == {"rows-unmatched", "columns-retyped"}


def test_categories_that_came_and_went():
    found = changed(weather(), weather().replace({"sky": {"grey": "gray"}}))
    assert (found.new_categories, found.lost_categories) == ({"sky": ["gray"]}, {"sky": ["grey"]})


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
