"""Small tables on which a study could go wrong without an error."""

import numpy as np
import pandas as pd
import pytest

from igarape.core.errors import DataError, StudyError
from igarape.kinds.classification.classes import learn_classes
from tests.ml.supervised.studies import case, simulated, study_of, table_of, through_mlflow, train


def rain(**keys):
    table = case("positive-class", parse_dates=["data"])
    return train(
        table, "classification", target="tempo", time="data", split={"from": "2024-02-10"}, models="tree", **keys
    )


def test_positive_class():
    evaluation = rain(positive="chuva").evaluation
    assert table_of(evaluation, "confusion")["rows"].tolist() == [4, 1, 2, 13]
    scores = [evaluation.metrics[name] for name in ("precision", "recall", "f1", "accuracy")]
    assert scores == pytest.approx([0.667, 0.8, 0.727, 0.85], abs=5e-4)
    baseline = next(each for each in evaluation.baselines if str(each.name) == "always answering seco")
    assert baseline.metrics["accuracy"] == 0.75
    assert baseline.metrics.keys() == evaluation.metrics.keys()
    assert rain(positive="Seco").score()["f1"] == pytest.approx(0.897, abs=5e-4)


def test_an_undeclared_positive_class_is_named_and_a_mistyped_one_stops():
    assert "chuva as the positive class" in str(rain().finding("positive-class"))
    with pytest.raises(StudyError, match="Did you mean 'chuva'"):
        rain(positive="chuvas")


@pytest.mark.parametrize("written", [1, "1", True, "true", 1.0, "yes"])
@pytest.mark.parametrize("labels", [[0, 1], [False, True], [0.0, 1.0], ["0", "1"]])
def test_the_positive_class_may_be_spelt_in_any_way(written, labels):

    column = pd.Series(labels + labels[1:] * 3, name="y")
    assert learn_classes(column, study_of("classification", positive=written).positive).positive == 1


@pytest.mark.parametrize(
    ("target", "expected"), [("risco", ["alto", "baixo", "médio", "baixo", "alto"]), ("codigo", [33, 2, 10, 2, 33])]
)
def test_label_decoding(target, expected, tmp_path):
    trained = train(case("label-decoding"), "classification", target=target, features=["indice"], models="tree")
    rows = case("label-decoding", "predict.csv")
    predicted = trained.predict(rows)
    assert predicted["prediction"].tolist() == expected == through_mlflow(trained, rows, tmp_path).tolist()
    assert predicted.filter(like="probability_").idxmax(axis=1).tolist() == [f"probability_{one}" for one in expected]
    assert set(table_of(trained.evaluation, "confusion")["actual"]) == set(map(str, expected))


def test_whole_labels_stay_whole_in_a_column_with_blanks():
    table = case("label-decoding")
    table["codigo"] = table["codigo"].mask(table.index == 4)
    predicted = train(table, "classification", target="codigo", features=["indice"], models="tree").predict(table)
    assert predicted["prediction"].dtype == np.int64 and "probability_33" in predicted


def test_column_order():
    trained = train(case("column-order"), "regression", models="linear")
    assert trained.predict(case("column-order", "predict.csv"))["prediction"].tolist() == pytest.approx(
        [15, 26, 31, 62, 43]
    )
    with pytest.raises(DataError, match="'b'"):
        trained.predict(case("column-order", "predict_missing_column.csv"))


def test_int_float_signature(tmp_path):
    trained = train(case("int-float-signature"), "regression", models="linear")
    rows = case("int-float-signature", "predict.csv")
    predicted = trained.predict(rows)
    assert predicted["prediction"].tolist() == pytest.approx([8, 9.5, 14, 29, 13])
    assert "filled with 4" in predicted["note"][2]
    assert through_mlflow(trained, rows, tmp_path) == pytest.approx([8, 9.5, 14, 29, 13])


def test_a_leak_stands_beside_the_score_and_without_it_the_model_says_first_that_it_is_no_good():
    leaky = train(case("target-leak"), "classification", target="choveu", models="tree")
    assert leaky.score()["accuracy"] == 1
    assert leaky.finding("leak").level == "alert" and "chuva_mm" in str(leaky.finding("leak"))
    honest = train(case("target-leak"), "classification", target="choveu", models="tree", exclude="chuva_mm").evaluation
    assert not honest.beats_baseline and honest.findings[0].level == "alert"
    assert str(honest.answer[0]).startswith("The model does not beat the baseline")


@pytest.mark.parametrize(("name", "target"), [("id-as-feature", "resultado"), ("duplicates-across-split", "y")])
def test_identifiers_and_copies_do_not_flatter(name, target):
    assert train(case(name), "classification", target=target, models="tree").score()["accuracy"] < 0.8


def test_a_class_with_one_row_is_learnt_but_not_scored():
    trained = train(case("rare-class"), "classification", target="tempo", split={"stratify": True}, validation=2)
    classes = table_of(trained.evaluation, "classes").set_index("class")
    assert classes.loc["granizo", ["train", "test"]].tolist() == [1, 0]


def in_time(labels):
    table = pd.DataFrame({"day": np.arange(len(labels)), "x": np.arange(len(labels)) % 2, "y": labels})
    return train(table, "classification", time="day", models="logistic").evaluation


def test_a_class_that_only_the_test_rows_have_counts_as_a_miss():
    evaluation = in_time(["a", "b"] * 19 + ["c", "c"])
    assert evaluation.metrics["accuracy"] == 0.75
    assert table_of(evaluation, "classes").iloc[-1][["class", "train", "test", "recall"]].tolist() == ["c", 0, 2, 0]


def test_with_one_class_in_the_test_rows_what_is_undefined_is_left_out():
    evaluation = in_time(["a", "b"] * 16 + ["a"] * 8)
    assert evaluation.headline == "accuracy" and not {"roc_auc", "recall"} & evaluation.metrics.keys()
    assert "metric-undefined" in [finding.code for finding in evaluation.findings]


@pytest.mark.parametrize(
    ("kind", "outcomes", "message"),
    [
        ("regression", ["1", "n/d"] * 25, "holds text, such as 'n/d'"),
        ("regression", [7.0] * 50, "nothing to learn"),
        ("regression", [np.inf, *range(49)], "infinite in 1 of"),
        ("classification", np.arange(50) / 7, "set 'kind: regression'"),
        ("classification", ["a"] * 50, "nothing to tell apart"),
    ],
)
def test_an_unusable_target_stops_with_the_reason(kind, outcomes, message):
    with pytest.raises(DataError, match=message):
        train(simulated(kind, 50).assign(y=outcomes), kind)
