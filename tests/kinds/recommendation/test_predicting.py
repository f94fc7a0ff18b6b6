import pandas as pd
import pytest

from igarape.core.contract import Training
from igarape.kinds.recommendation.method import METHOD
from tests.kinds.recommendation.studies import ITEMS, UNTUNED_ALS, camp_items, camps, estimates, fitted, run, study_of
from tests.stages import models_of


def rows(*pairs):
    return pd.DataFrame(pairs, columns=["user", "item", "rating"])


@pytest.mark.parametrize("model", models_of("recommendation"))
def test_lists_hold_only_unseen_items_under_the_input_index(model):
    table = camps()
    users = pd.DataFrame({"user": [3, 8, 3]}, index=[10, 20, 30])
    lists = fitted(table, model, camp_items()).predict(users, top=4).table
    assert list(lists.columns) == ["item", "rank", "prediction", "note"]
    assert lists.index.tolist() == [10] * 4 + [20] * 4 + [30] * 4
    assert lists["rank"].tolist() == [1, 2, 3, 4] * 3
    assert users.join(lists).merge(table, on=["user", "item"]).empty
    assert model == "popularity" or (lists.loc[10, "item"] % 2 == 1).all()


def test_a_list_is_the_best_of_the_pair_scores():
    table = camps()
    recommender = fitted(table, "als")
    unseen = sorted(set(range(40)) - set(table.query("user == 5")["item"]))
    best = sorted(estimates(recommender, *((5, item) for item in unseen)), reverse=True)[:10]
    assert recommender.predict(pd.DataFrame({"user": [5]})).table["prediction"].tolist() == pytest.approx(best)


def test_short_lists_empty_lists_and_unknown_users_are_marked():
    table = rows(("ana", "a", 5), ("ana", "b", 1), ("ana", "c", 4), ("bia", "c", 5), ("bia", "b", 2))
    predictions = fitted(table, "als").predict(pd.DataFrame({"user": ["ana", "bia", "caio"]}), top=2)
    lists = predictions.table
    assert lists.index.tolist() == [0, 1, 2, 2]
    assert lists["item"].fillna("").tolist() == ["", "a", "c", "a"]
    assert "no items are left" in lists["note"].iloc[0] and "most popular" in lists["note"].iloc[2]
    assert [finding.code for finding in predictions.findings] == ["unknown-users", "short-lists"]


def test_ids_are_matched_as_text():
    recommender = fitted(rows(("001", 7, 5), ("1", 7, 1), ("1", 8, 2), ("é", 8, 3)), "als")
    pairs = pd.DataFrame({"user": ["001", " 1", "01", "e\u0301", None], "item": [7.0, 7.0, 7.0, 8.0, float("nan")]})
    table = recommender.predict(pairs).table
    assert [note.partition(":")[0] for note in table["note"]] == [
        "",
        "",
        "unknown user",
        "",
        "unknown user and unknown item",
    ]
    assert table["prediction"][0] > table["prediction"][1]


def test_estimates_stay_on_the_rating_scale():
    table = rows((1, 1, 1), (1, 2, 5), (2, 1, 5))
    recommender = fitted(table, {"als": {"factors": 1, "biases": False, "penalty": 0.001, "sweeps": 200}})
    assert estimates(recommender, (2, 2)) == [5]


def test_lists_carry_titles():
    items = camp_items().assign(name=lambda table: "Film " + table["item"].astype(str))
    recommender = run(study_of(models=UNTUNED_ALS, items=ITEMS | {"title": "name"}), camps(), items).fit.predictor
    lists = recommender.predict(pd.DataFrame({"user": [0]})).table
    assert lists["name"].tolist() == [f"Film {item}" for item in lists["item"]]


def test_the_refitted_model_knows_the_test_rows():
    table, study = camps(), study_of(models=UNTUNED_ALS, shortlist=15)
    fit = run(study, table).fit
    users = pd.DataFrame({"user": range(60)})

    def repeats(recommender):
        return len(users.join(recommender.predict(users).table).merge(table, on=["user", "item"]))

    assert repeats(METHOD.refit(study, fit, Training(table))) == 0 < repeats(fit.predictor)
    assert METHOD.refit(study_of(refit=False), fit, Training(table)) is None


def test_top_with_pairs_says_that_it_was_ignored():
    predictions = fitted(camps(), "popularity").predict(camps().head(), top=3)
    assert len(predictions.table) == 5 and predictions.findings[0].code == "top-ignored"


@pytest.mark.parametrize("columns", [["user"], ["user", "item"]])
def test_no_rows_give_no_predictions(columns):
    assert fitted(camps(), "item_knn").predict(camps().head(0)[columns]).table.empty
