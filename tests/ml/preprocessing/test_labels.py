"""Labels that are spelt in several ways, and codes that are whole numbers."""

import pandas as pd
import pytest

from igarape.core.names import is_code_name
from igarape.data.columns.labels import unify_labels
from igarape.data.prepare.apply import apply_steps
from igarape.data.prepare.steps.join import JOINED, joined_columns
from igarape.ml.preprocessing.fit import fit_features
from tests.ml.supervised.studies import case, run_study, study_of

ANSWERS = ["SIM", "Sim", "NAO", "Não", "não", None]


def unified(values, name="x", **keys):
    result = unify_labels(pd.DataFrame({name: values}), study_of("classification", **keys))
    return result.table[name].fillna("").tolist()


def prepared(table, *steps, lookup_tables=None):
    study = study_of("classification", prepare=list(steps))
    source = unify_labels(pd.DataFrame(table), study)
    return apply_steps(
        source.table, study.prepare, lookup_tables=lookup_tables or {}, code={}, merged_labels=source.merged
    )


def fitted(rows, **keys):
    features = fit_features(study_of("regression", **keys), rows, rows)
    return features.transformer, {finding.code: finding for finding in features.findings}


@pytest.mark.parametrize("positive", ["Sim", "SIM", "sim"])
def test_label_spellings_case(positive):
    study = study_of("classification", target="unsafe", models=["logistic"], positive=positive)
    merged = unify_labels(case("label-spellings", "wells.csv"), study)
    assert merged.table["unsafe"].value_counts().to_dict() == {"Não": 308, "Sim": 292}
    assert "'SIM' as 'Sim' (153 rows), 'NAO' as 'Não' (147 rows)" in str(merged.findings[0])
    assert run_study(study, merged.table).evaluation.metrics["accuracy"] == pytest.approx(0.86, abs=0.05)


@pytest.mark.parametrize(
    ("values", "keys", "expected"),
    [
        (ANSWERS, {}, ["Sim", "Sim", "Não", "Não", "Não", ""]),
        (["SAO PAULO", "São  Paulo", "São Paulo", "SãoPaulo"], {"group": "x", "key": "x"}, ["São Paulo"] * 4),
        (["YES", "Yes", "NO", "No"], {"target": "x"}, ["Yes", "Yes", "No", "No"]),
    ],
)
def test_spellings_are_one(values, keys, expected):
    assert unified(values, **keys) == expected


@pytest.mark.parametrize(
    ("values", "keys"),
    [
        (["a", "A", "Co", "CO", "Aa1", "AA1", "No", "NO"], {}),
        (["lot 1 11", "lot 11 1"], {}),
        (["abc", "ABC"], {"keep_spellings": True}),
        (["abc", "ABC"], {"keep_spellings": "X"}),
        (["abc", "ABC"], {"key": "x"}),
        (["abc", "ABC"], {"name": "video_id"}),
        (["abc", "ABC"], {"features": {"x": {"order": ["abc", "ABC"]}}}),
        (["abc", "ABC"], {"prepare": [{"map": {"column": "x", "values": {"abc": 1, "ABC": 2}}}]}),
        (["CALL ME AT HOME", "Call me at home"], {}),
        ([f"abc{number}" for number in range(80)] + ["ABC1"], {}),
    ],
)
def test_spellings_stay_apart(values, keys):
    assert unified(values, **keys) == values


def test_added_rows_do_not_change_the_spelling():
    assert set(unified(["MANAUS"] * 30 + ["Manaus"] * 90)) == {"MANAUS"}
    newest_first = pd.DataFrame({"x": ["Manaus"] * 90 + ["MANAUS"] * 30, "year": range(2020, 1900, -1)})
    assert set(unify_labels(newest_first, study_of("regression", time="year")).table["x"]) == {"MANAUS"}


@pytest.mark.parametrize(
    "step",
    [
        {"derive": {"z": "x = 'NAO'"}},
        {"derive": {"z": "upper(x) IN ('NAO', 'other')"}},
        {"derive": {"z": "'SIM' <> x"}},
        {"derive": {"copy": "x", "z": "CASE copy WHEN 'nao' THEN 1 ELSE 0 END"}},
        {"derive": {"z": "x LIKE 'NA%'"}},
        {"derive": {"z": "x = other"}},
        {"map": {"column": "x", "values": {"SIM": 0, "Sim": 0, "NAO": 1}, "into": "z"}},
        {"join": {"source": {"path": "side.csv"}, "on": "x"}},
    ],
)
def test_a_step_may_name_any_spelling(step):
    lookup_tables = {"join-1": pd.DataFrame({"x": ["SIM", "NAO"], "z": [0, 1]})}
    result = prepared({"x": ANSWERS[:5], "other": "NAO"}, step, lookup_tables=lookup_tables)
    assert (result.table["z"].tolist(), result.findings) == ([0, 0, 1, 1, 1], [])


def test_order_and_fill_may_name_any_spelling():
    rows = pd.DataFrame({"x": ["Médio", "Baixo", "Alto", None]})
    encoder, _ = fitted(rows, features={"x": {"order": ["baixo", "medio", "ALTO"], "fill": "alto"}})
    assert encoder.transform(rows).ravel().tolist() == [1, 0, 2, 2]


def test_a_spelling_that_is_kept_apart_is_unseen():
    encoder, _ = fitted(pd.DataFrame({"x": ["abc", "def"]}), keep_spellings=["x"])
    assert encoder.notes(pd.DataFrame({"x": ["ABC"]}))[0].tolist() == ["x 'ABC' not seen in training"]


def test_names_of_codes():
    codes = ["codigo_bairro", "Código do Município", "CD_MUN", "CO_UF", "cod_renda", "storeId", "CEP", "CODMUNRES"]
    others = ["idade", "CO(GT)", "CO_PPM", "Cd", "COD", "COD (mg/L)", "lines_of_code", "qtd_cep", "pop_ibge"]
    assert [name for name in codes + others if is_code_name(name)] == codes


def test_whole_numbers_under_a_name_of_codes_are_categories():
    rows = pd.DataFrame({"codigo_bairro": [10, 20, 30, None] * 5})
    encoder, findings = fitted(rows)
    assert list(encoder.get_feature_names_out())[:2] == ["codigo_bairro=10", "codigo_bairro=20"]
    assert "codigo_bairro" in str(findings["codes-as-categories"])
    for own in ("number", "minmax"):
        assert list(fitted(rows, features={"codigo_bairro": own})[0].get_feature_names_out()) == ["codigo_bairro"]


@pytest.mark.parametrize(
    ("years", "why"),
    [([2020] * 3, "have the same year"), ([2020, 2021, 2021], "for every year"), ([2020, 2022, 2022], "only 1 of")],
)
def test_a_constant_joined_column_says_why(years, why):
    side = pd.DataFrame({"year": [2020, 2021], "pop": [5, 5]})
    steps = [{"join": {"source": {"path": "side.csv"}, "on": "year"}}, {"rename": {"pop": "people"}}]
    rows = prepared({"year": years, "x": [1, 2, 3]}, *steps, lookup_tables={"join-1": side}).table
    actions = [step.action for step in study_of("regression", prepare=steps).prepare]
    rows.attrs[JOINED] = joined_columns(actions, [side, ()])
    finding = fitted(rows)[1]["constant-joined"]
    assert finding.level == "warning" and "people" in str(finding) and why in str(finding)


def test_our_sines_have_no_range():
    def calendar(start):
        step = {"calendar": {"time": "day", "parts": ["season"]}}
        return prepared({"day": pd.date_range(start, periods=30)}, step).table.drop(columns="day")

    encoder, _ = fitted(calendar("2024-01-01"), treatment={"clip": 0.01})
    notes, findings = encoder.notes(calendar("2024-07-01"))
    assert (set(notes), findings) == ({""}, [])
