import numpy as np
import pandas as pd
import pytest

from igarape.core.errors import DataError, StudyError
from igarape.kinds.recommendation import choosing, scoring
from igarape.kinds.recommendation.method import METHOD
from igarape.report.charts.draw import draw
from igarape.study.load import load_study, parse_study
from tests.kinds.recommendation.studies import ITEMS, UNTUNED_ALS, camp_items, camps, estimates, fitted, run, study_of
from tests.paths import ROOT


def rows(*pairs):
    return pd.DataFrame(pairs, columns=["user", "item", "rating"])


def test_list_metrics_by_hand():
    popular = [(f"u{user}", item, 1) for item, users in zip("abcd", (4, 3, 2, 1), strict=True) for user in range(users)]
    recommender = fitted(rows(*popular, ("x", "a", 1)), "popularity", rating=None)
    # x is offered b and c, and the new user a and b. x's own a cannot be offered, and z is unknown.
    held = rows(("x", "c", 1), ("x", "c", 1), ("x", "a", 1), ("new", "a", 1), ("new", "d", 1), ("new", "z", 1))
    second = 1 / np.log2(3)
    assert METHOD.score(study_of(rating=None, k=2), recommender, held) == pytest.approx(
        {
            "precision_at_k": 1 / 2,
            "recall_at_k": (1 + 1 / 3) / 2,
            "ndcg_at_k": (second + 1 / (1 + second)) / 2,
            "coverage": 3 / 4,
        }
    )


def test_a_bare_study_chooses_well_and_reports_in_full():
    result = run(study_of(), camps())
    assert {candidate.name for candidate in result.fit.candidates} == {"popularity", "als", "user_knn", "item_knn"}
    assert result.evaluation.metrics["rmse"] < 0.5
    assert METHOD.score(study_of(), result.fit.predictor, result.test) == result.evaluation.metrics
    similar = result.table("similar_items")
    assert (similar["item"].astype(int) % 2 == similar["similar_item"].astype(int) % 2).all()
    assert all(draw(chart, "pt-BR") for chart in result.evaluation.charts)


@pytest.mark.parametrize("count", [3, 5, 12])
@pytest.mark.parametrize("rating", ["rating", None])
def test_a_handful_of_rows_is_enough_to_finish(count, rating):
    table = rows(*((n // 2, n % 3, 1 + n / 3) for n in range(count)))
    assert np.isfinite(list(run(study_of(rating=rating), table).evaluation.metrics.values())).all()


def test_large_data_is_sampled_for_choosing_and_for_lists(monkeypatch):
    monkeypatch.setattr(choosing, "MOST_PAIRS", 600)
    monkeypatch.setattr(scoring, "MOST_LISTS", 20)
    result = run(study_of(models=["popularity", "als"]), camps())
    assert result.fit.name == "als" and result.evaluation.metrics["rmse"] < 0.6


def test_test_ratings_change_nothing_that_is_fitted():
    table, study = camps(), study_of(models=["content", UNTUNED_ALS], items=ITEMS)
    first = run(study, table, camp_items())
    table.loc[first.test.index, "rating"] = 3.0
    assert estimates(run(study, table, camp_items()).fit.predictor, (0, 1)) == estimates(first.fit.predictor, (0, 1))


@pytest.mark.parametrize(("keys", "kept", "said"), [({}, 3, "averaged"), ({"time": "day"}, 1, "latest")])
def test_repeated_ratings_are_merged_and_said(keys, kept, said):
    table = rows((1, 1, 1), (1, 1, 5), (1, 2, 2), (2, 2, 4)).assign(day=[9, 1, 2, 3])
    exact = {"als": {"biases": False, "penalty": 0}}
    result = run(study_of(models=exact, split={"method": "none"}, **keys), table)
    assert estimates(result.fit.predictor, (1, 1)) == pytest.approx([kept], abs=1e-3)
    assert said in result.findings["repeated-pairs"]


def test_a_pair_repeated_many_times_stays_on_one_side():
    events = pd.concat([camps(users=20, items=12)] * 30, ignore_index=True)
    result = run(study_of(rating=None, models="popularity"), events)
    assert result.train.drop_duplicates().merge(result.test, on=["user", "item"]).empty
    assert result.findings.keys() & {"repeats", "repeated-pairs"} == {"repeated-pairs"}


def test_rows_without_a_user_or_a_rating_are_left_out_and_counted():
    table = camps().astype(float)
    table.loc[:2, "user"], table.loc[3:4, "rating"] = np.nan, np.nan
    result = run(study_of(models="popularity"), table)
    assert "3 rows" in result.findings["blank-ids"]
    assert sorted([*result.train.index, *result.test.index]) == list(table.index[5:])


@pytest.mark.parametrize("rating", ["rating", None])
def test_losses_pair_rows_and_favour_the_better_model(rating):
    table = camps() if rating else camps().query("rating > 3")
    study = study_of(rating=rating, models=UNTUNED_ALS)
    result = run(study, table)
    losses = METHOD.losses(study, result.fit.predictor, result.test)
    assert len(losses.model) == len(losses.baseline) == len(result.test)
    assert losses.model.mean() < 0.9 * losses.baseline.mean()


def test_a_model_of_events_has_no_rating_errors():
    assert METHOD.losses(study_of(), fitted(camps(), "popularity", rating=None), camps()) is None


def test_counts_taken_for_ratings_are_named():
    table = camps()
    table.loc[0, "rating"] = 9000
    assert "9,000" in run(study_of(models="popularity", split={"method": "none"}), table).findings["odd-ratings"]


@pytest.mark.parametrize(
    ("table", "items", "message"),
    [
        (camps().assign(rating="good"), camp_items(), "must hold numbers, but has 'good'"),
        (camps().assign(rating=1), camp_items(), "no rating to learn"),
        (camps(), camp_items().rename(columns={"item": "items"}), "no column 'item'. Did you mean 'items'"),
        (camps(), camp_items().assign(item=range(100, 140)), "no item is in the item table"),
        (camps(), camp_items().assign(item=[0, *range(39)]), "several different rows for '0'"),
    ],
)
def test_unusable_data_stops_with_the_cause(table, items, message):
    with pytest.raises(DataError, match=message):
        run(study_of(items=ITEMS), table, items)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"models": ["alss"]}, "Did you mean 'als'"),
        ({"models": [{"als": {"factor": 2}}]}, "Did you mean 'factors'"),
        ({"models": "forest"}, "choose from: auto, popularity"),
        ({"models": "content"}, "needs a table of the items"),
        ({"item": "user"}, "different columns"),
        ({"rating": None, "metric": "rmse"}, "needs ratings"),
        ({"rating": None, "split": {"method": "none"}}, "nothing to score"),
    ],
)
def test_a_wrong_study_is_refused_with_the_remedy(keys, message):
    with pytest.raises(StudyError, match=message):
        study_of(**keys)


def test_a_resolved_study_validates_back():
    study = study_of(models=["als", {"item_knn": {"neighbours": 5}}], items=ITEMS)
    assert parse_study(study.model_dump(mode="json")) == study


def test_a_shortlist_is_used_only_where_picks_tell_more_than_ratings():
    everything = camps(items=120)
    niches = everything[(everything["user"] // 2 % 3 == everything["item"] // 2 % 3)]
    study = study_of(models={"als": {"penalty": 2, "factors": 2}}, k=5)
    assert "shortlist" not in run(study, everything).fit.params
    narrowed = run(study, niches)
    plain = run(study.model_copy(update={"shortlist": "all"}), niches)
    assert narrowed.evaluation.metrics["ndcg_at_k"] > 1.5 * plain.evaluation.metrics["ndcg_at_k"]
    listed = narrowed.fit.predictor.predict(pd.DataFrame({"user": [0]}), top=60).table
    assert len(listed) == 60 and listed["prediction"].is_monotonic_decreasing


@pytest.mark.parametrize("model", ["user_knn", "popularity", {"als": {"factors": 1, "biases": False, "penalty": 1}}])
def test_items_that_everyone_rated_are_similar_only_where_the_ratings_agree(model):
    music = load_study(ROOT / "studies/book-music.yaml", None).study.source.rows[1:]
    study = study_of(models=[model], shortlist="all", split={"method": "none"})
    similar = run(study, rows(*music)).table("similar_items")
    nearest = similar.groupby("item")["similar_item"].agg(list)
    assert (nearest["genre 1"], nearest["genre 3"][0]) == (["new song"], "genre 4")
    assert similar["similarity"].between(0, 0.99).all()


def test_ratings_that_only_follow_each_users_level_make_no_items_similar():
    table = rows(*[(user, item, 1 + user % 5) for user in range(10) for item in range(4)])
    tables = run(study_of(models=["popularity"], split={"method": "none"}), table).evaluation.tables
    assert "similar_items" not in [each.name for each in tables]
