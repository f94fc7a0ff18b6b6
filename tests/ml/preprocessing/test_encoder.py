import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline

from igarape.core.errors import DataError
from igarape.ml.preprocessing.fit import fit_features
from igarape.storage.codec import dumps, loads
from tests.tables import case, said, study_of

MESSAGES = [f"Chuva {word} em Manaus, às {hour} horas!" for word in ("forte", "fraca") for hour in range(10, 20)]


def encoder_of(rows, target="y", **keys):
    return fit_features(study_of(target, **keys), rows, rows).transformer


def predictions(rows, target, new, **keys):
    model = make_pipeline(clone(encoder_of(rows, target, **keys)), LinearRegression())
    return model.fit(rows, rows[target]).predict(new)


def mixed(count=60):
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "x": random.normal(50, 5, count),
            "flag": random.random(count) < 0.5,
            "zone": random.choice(["north", "south"], count),
            "day": pd.date_range("2024-01-01", periods=count, freq="D", tz="America/Manaus"),
        }
    )


@pytest.mark.parametrize(("scale", "scaled"), [("zscore", 9), ("minmax", 5)])
def test_nothing_is_learnt_from_the_test_rows(scale, scaled):
    rows = case("preprocessing-leakage")
    features = fit_features(study_of(features={"x": scale, "z": "none", "zona": "onehot"}), rows[:16], rows[16:])
    test = features.transformer.table(rows[16:])
    assert test.loc[16].to_dict() == {"x": scaled, "z": 5, "zona=norte": 0, "zona=sul": 0}
    assert test["zona=sul"].dtype == np.uint8
    assert "leste (2 rows)" in said(features.findings)["unseen-in-test"]


def test_empty_and_constant_columns_are_named_and_harmless():
    rows, new = case("empty-constant-columns"), case("empty-constant-columns", "predict.csv")
    findings = said(fit_features(study_of(), rows, rows).findings)
    assert "radiacao" in findings["empty-column"]
    assert "altitude" in findings["constant-column"]
    assert predictions(rows, "y", new) == pytest.approx([41, 41, 41, 5, 81])
    assert predictions(rows, "y", new[["x"]]) == pytest.approx([41, 41, 41, 5, 81])


def test_a_column_of_ticks_is_not_constant():
    assert encoder_of(pd.DataFrame({"tick": ["X", None, "X"], "one": [1, None, 1]})).columns == ["tick"]


def test_a_table_with_nothing_to_learn_from_says_why():
    with pytest.raises(DataError, match="constant in training: x"):
        encoder_of(pd.DataFrame({"x": [1, 1], "y": [1, 2]}))


def test_unseen_categories_are_marked_and_counted():
    rows, new = case("unseen-category"), case("unseen-category", "predict.csv")
    assert predictions(rows, "custo", new)[[0, 2, 4]] == pytest.approx([60, 130, 20])
    notes, findings = encoder_of(rows, "custo").notes(new)
    assert notes.tolist() == [
        "",
        "bioma 'Pantanal' not seen in training",
        "",
        "bioma 'AMAZONIA' taken for 'Amazônia'",
        "",
    ]
    assert "1 row: Pantanal (1 row)" in said(findings)["unseen-category"]
    with pytest.raises(DataError, match=r"1 of the rows: 'Pantanal'\."):
        encoder_of(rows, "custo", treatment={"unseen": "stop"}).notes(new)


def test_whole_and_fractional_numbers_mix_and_a_fill_is_said():
    rows, new = case("int-float-signature"), case("int-float-signature", "predict.csv")
    assert predictions(rows, "y", new) == pytest.approx([8, 9.5, 14, 29, 13])
    notes, findings = encoder_of(rows).notes(new)
    assert notes[2] == "dias missing, filled with 4"
    assert said(findings)["filled"] == "1 missing value was filled: dias with 4 (1 row)."


def test_notes_join_up_and_keep_the_index():
    encoder = encoder_of(pd.DataFrame({"area": [20, 160], "rooms": [1.5, 2.5]}))
    notes, _ = encoder.notes(pd.DataFrame({"area": [500, 20], "rooms": [np.inf, 2]}, [7, 3]))
    assert notes.to_dict() == {7: "area outside the training range (20 to 160); rooms missing, filled with 2", 3: ""}


def test_fills_and_ranges_get_one_finding_each_for_all_the_columns():
    encoder = encoder_of(pd.DataFrame({"a": [1, 3], "b": [10, 30]}))
    _, findings = encoder.notes(pd.DataFrame({"a": [None, 9, 2, 2], "b": [None, None, 0, 99]}))
    assert list(map(str, findings)) == [
        "3 missing values were filled: b with 20 (2 rows), a with 2 (1 row).",
        "3 values are outside the training range: b (10 to 30) in 2 rows, a (1 to 3) in 1 row.",
    ]


def test_columns_are_taken_by_name():
    rows = case("column-order")
    assert predictions(rows, "y", case("column-order", "predict.csv")) == pytest.approx([15, 26, 31, 62, 43])
    with pytest.raises(DataError, match="needs 'b'"):
        predictions(rows, "y", case("column-order", "predict_missing_column.csv"))


def test_infinities_count_as_missing():
    rows = pd.DataFrame({"x": [1, 2, 3, np.inf, -np.inf]})
    features = fit_features(study_of(treatment="none"), rows, rows)
    assert features.transformer.table(rows)["x"].tolist() == [1, 2, 3, 2, 2]
    assert "infinite" in said(features.findings)


def test_every_type_has_a_default():
    encoder = encoder_of(mixed())
    names = ["x", "flag", "zone=north", "zone=south", "day (days)", "day (month)", "day (weekday)"]
    assert encoder.get_feature_names_out().tolist() == names
    assert encoder.origins() == ["x", "flag", "zone", "zone", "day", "day", "day"]
    offset, scale = encoder.units()
    assert (encoder.transform(mixed()) * scale + offset)[:, :2] == pytest.approx(
        mixed()[["x", "flag"]].astype(float).values
    )


@pytest.mark.parametrize("blank", [np.nan, None])
def test_a_file_of_blanks_still_gives_numbers(blank):
    rows = mixed(20).assign(message=MESSAGES)
    encoder, new = encoder_of(rows), pd.DataFrame(blank, [0], rows.columns)
    assert np.isfinite(encoder.transform(new).data).all()
    assert encoder.notes(new)[0][0].count(";") == 4


def test_a_table_longer_than_a_block_is_encoded_like_its_pieces():
    rows = mixed(60).sample(160_000, replace=True, random_state=0, ignore_index=True)
    encoder = encoder_of(mixed())
    assert np.array_equal(encoder.transform(rows), encoder.table(rows))
    assert encoder.transform(rows[:0]).shape == (0, 7)


@pytest.mark.parametrize(("word", "reference"), [("counts", CountVectorizer), ("auto", TfidfVectorizer)])
def test_text_matches_scikit_learn(word, reference):
    rows, new = pd.DataFrame({"message": MESSAGES}), ["forte FORTE chuva de granizo", ""]
    matrix = encoder_of(rows, features={"message": word}).transform(pd.DataFrame({"message": new}))
    assert sparse.issparse(matrix)
    assert matrix.toarray() == pytest.approx(reference().fit(MESSAGES).transform(new).toarray())


def test_many_categories_stay_sparse_and_the_rare_are_not_called_unseen():
    rows = pd.DataFrame({"town": [f"t{number}" for number in [*range(400), *range(300)]]})
    features = fit_features(study_of(), rows, rows)
    encoder = features.transformer
    assert encoder.transform(rows).shape == (700, 301)
    assert encoder.transform(rows).nnz == len(features.transformer.table(rows)) == 700
    assert list(features.transformer.table(rows)) == ["row", "feature", "value"]
    new = pd.DataFrame({"town": ["t399", "nowhere"]})
    assert encoder.notes(new)[0].astype(bool).tolist() == [False, True]
    compact = encoder.compact().fit(rows)
    assert compact.transform(pd.concat([rows, new])).max() == 254


def test_the_compact_form_has_one_unscaled_output_per_column():
    rows = mixed()[["x", "zone"]].assign(size=["s", "l"] * 30)
    compact = encoder_of(rows, features={"x": None, "zone": None, "size": {"order": ["s", "l"]}}).compact().fit(rows)
    assert compact.categorical_mask().tolist() == [False, True, False]
    assert compact.transform(rows)[:, 0].tolist() == rows["x"].tolist()


def test_a_stored_encoder_gives_the_same_numbers():
    rows = mixed(20).assign(message=MESSAGES)
    encoder = encoder_of(rows, treatment={"clip": 0.1})
    assert (loads(dumps(encoder)).transform(rows) != encoder.transform(rows)).nnz == 0


def test_columns_with_a_role_are_not_features():
    future = {"future": {"column": "x", "ahead": "1 day"}}
    rows = mixed().assign(y=1.0, forecast_for=mixed()["day"], other=range(60), note=["a", "b"] * 30)
    keys = {"time": "day", "group": "zone", "key": "other", "exclude": "note", "prepare": [future]}
    assert encoder_of(rows, **keys).columns == ["x", "flag"]
