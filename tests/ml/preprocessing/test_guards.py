import numpy as np
import pandas as pd
import pytest

from igarape.ml.leaks.columns import leaks
from igarape.ml.preprocessing.fit import fit_features
from tests.tables import case, said, study_of

COUNT = 200
SERIAL = np.arange(COUNT) + 1
SCATTERED = np.random.default_rng(0).choice(10**6, COUNT, replace=False)


def leaking(rows, target="y", classes=False, **options):
    found = leaks(rows, [name for name in rows if name != target], target, classes, **options)
    assert all(finding.level == "alert" for finding in found)
    return [finding.text.values["column"] for finding in found]


def test_an_identifier_is_left_out_unless_listed():
    rows = case("id-as-feature")
    train, test = rows[rows.index % 5 > 0], rows[::5]
    automatic = fit_features(study_of("resultado"), train, test)
    assert automatic.transformer.columns == ["turno"]
    assert "protocolo looks like an identifier (120 distinct, consecutive" in said(automatic.findings)["identifier"]
    listed = fit_features(study_of("resultado", features=["protocolo"]), train, test)
    assert listed.transformer.columns == ["protocolo"]
    assert "possible-identifier" in said(listed.findings)


@pytest.mark.parametrize(
    ("name", "values", "code"),
    [
        ("CustomerID", SCATTERED, "identifier"),
        ("Matrícula", [f"A-{number}" for number in SCATTERED], "identifier"),
        ("Nº", SERIAL.astype(float), "identifier"),
        ("id", SERIAL // 2, "identifier"),
        ("dias", SERIAL, "possible-identifier"),
        ("numero_de_casos", SCATTERED, None),
        ("idade", SCATTERED, None),
        ("cod_uf", SERIAL % 27, "codes-as-categories"),
        ("id_score", SCATTERED / 7, None),
    ],
)
def test_identifiers_need_both_name_and_values(name, values, code):
    rows = pd.DataFrame({name: values, "x": np.sqrt(SERIAL // 2), "y": SERIAL // 2 % 3})
    features = fit_features(study_of(), rows, rows)
    assert set(said(features.findings)) == ({code} if code else set())
    assert (name in features.transformer.columns) == (code != "identifier")


def test_a_column_that_gives_the_class_away_is_named():
    assert leaking(case("target-leak"), "choveu", classes=True) == ["chuva_mm"]


def test_leaks_of_any_shape_are_found_and_strong_features_are_not():
    random = np.random.default_rng(1)
    y = random.lognormal(0, 3, 500)
    rows = pd.DataFrame({"y": y, "tax": y * 0.1, "inverse": 1 / y, "strong": np.log(y) + random.normal(0, 0.7, 500)})
    assert leaking(rows) == ["tax", "inverse"]


def test_an_exact_law_of_the_only_feature_is_named_without_alarm():
    (finding,) = leaks(pd.DataFrame({"x": SERIAL, "y": 2 * SERIAL}), ["x"], "y", False)
    assert finding.level == "note" and str(finding).startswith("y follows almost exactly from x.")


def test_the_parts_of_a_total_are_named_together():
    rows = pd.DataFrame(np.random.default_rng(0).uniform(0, 500, (COUNT, 4)), columns=["casual", "x", "members", "z"])
    total = rows["casual"] + rows["members"]
    (finding,) = leaks(rows.round(2).assign(y=total.round(2)), list(rows), "y", False)
    assert finding.level == "alert" and str(finding).startswith("casual, members together give y away")
    assert leaking(rows.assign(y=total + np.random.default_rng(1).normal(size=COUNT))) == []


def test_a_rare_class_is_given_away_by_a_blank_or_a_label():
    rare = np.arange(20_000) % 500 == 0
    noise = np.random.default_rng(2).random(len(rare))
    rows = pd.DataFrame({"y": rare, "paid": np.where(rare, np.nan, noise), "status": np.where(rare, "a", "b")})
    assert leaking(rows.assign(noise=noise), classes=True) == ["paid", "status"]


def test_identifiers_and_copies_do_not_feign_a_leak():
    rows = case("duplicates-across-split")
    assert leaking(rows.assign(code=rows["a"].astype(str), name=rows.index.astype(str)), classes=True) == []


@pytest.mark.parametrize("prepare", [[], [{"future": {"column": "level", "ahead": "1 day"}}]])
def test_the_present_value_of_a_slow_series_is_no_leak(prepare):
    level = pd.Series(np.random.default_rng(3).normal(0.3, 1, 2000).cumsum())
    rows = pd.DataFrame({"level": level, "lag": level.shift(), "y": level.shift(-1), "feet": level.shift(-1) * 3.28})
    assert leaking(rows) == ["level", "lag", "feet"]
    assert leaking(rows, study=study_of(time="day", prepare=prepare)) == ["feet"]


def test_text_that_never_repeats_is_named_once_and_then_let_be():
    rows = pd.DataFrame({"town": [f"t{number}" for number in SERIAL], "x": np.sqrt(SERIAL)})
    features = fit_features(study_of(), rows[:150], rows[150:])
    assert set(said(features.findings)) == {"possible-identifier"}
    assert "town" not in "".join(features.transformer.notes(rows[150:])[0])
