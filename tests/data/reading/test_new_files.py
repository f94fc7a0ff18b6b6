"""What training settled carries over to `predict`, whatever the new file's format and layout."""

import json
from types import SimpleNamespace

import pandas as pd
import pytest

from igarape.core.errors import DataError
from igarape.data.reading.read import conform
from igarape.lifecycle.model import StudyModel

TRAINING = "Título\nDia;CEP;Área;n;alvo\n31/01/2024;01310100;1.234,5;1;x\n01/02/2024;69000000;-9999;2;y\nnota;;;;\n"
SETTINGS = {"header": 2, "separator": ";", "decimal": ",", "encoding": "latin-1", "footer": 1, "sample": 2}
ROW = {"Dia": ["2024-04-03"], "CEP": ["69000000"], "Área": [2.5], "n": [7]}


@pytest.fixture
def inferred_schema(read):
    return json.loads(json.dumps(read(TRAINING.encode("latin-1"), **SETTINGS).inferred_schema, allow_nan=False))


@pytest.mark.parametrize(
    "content",
    [
        "Título\nDia;CEP;Área;n\n03/04/2024;69000000;2,5;7\n".encode("latin-1"),
        "dia , cep,A\u0301REA,N\n03/04/2024,69000000,2.5,7\n",
        '[{"Dia": "2024-04-03", "CEP": 69000000, "Área": 2.5, "n": 7}]',
        "Dia\tCEP\tArea\tn\n45385\t69000000\t2.5\t7.0\n",
    ],
)
def test_layout_settings_never_misread_a_new_file(cells, inferred_schema, content):
    assert cells(content, inferred_schema=inferred_schema, **SETTINGS) == ROW


def test_every_row_is_read_with_trainings_types(read, cells, inferred_schema):
    content = "Área;n;alvo;Dia\n1.234;2,5;;\n-9999;;;\n7;3;;\n"
    table = cells(content, inferred_schema=inferred_schema, **SETTINGS)
    assert (table["Área"], table["n"]) == ([1234, None, 7], [2.5, None, 3])
    types = read(content, inferred_schema=inferred_schema, **SETTINGS).table.dtypes
    assert (types["alvo"], types["Dia"]) == ("str", "datetime64[us]")


def test_layout_that_cannot_be_guessed_is_taken_from_the_study(read, cells):
    inferred_schema = read("a:b\nx:1\n", separator=":").inferred_schema
    assert cells("a:b\ny:2\n", inferred_schema=inferred_schema, separator=":") == {"a": ["y"], "b": [2]}


def test_headerless_training(read, cells):
    settings = {"header": "none", "names": ["label", "message"]}
    inferred_schema = read("ham\thello\nspam\twin\n", **settings).inferred_schema
    expected = {"label": ["ham"], "message": ["hi there"]}
    assert cells("ham\thi there\n", inferred_schema=inferred_schema, **settings) == expected
    assert cells("label,message\nham,hi there\n", inferred_schema=inferred_schema, **settings) == expected
    assert cells("message\nhi, you\nwin, now\n", inferred_schema=inferred_schema, **settings) == {
        "message": ["hi, you", "win, now"]
    }


def test_aliases_learnt_when_stacking_are_known(read, said):
    inferred_schema = read("k,r (W)\nx,5\n", "k,r (kJ)\ny,6\n").inferred_schema
    assert list(read("k,r (kJ)\nz,600\n", inferred_schema=inferred_schema).table) == ["k", "r (W)"]
    assert said("k,r (kJ)\nz,600\n", inferred_schema=inferred_schema) == ""


def test_setting_given_for_the_new_file_is_obeyed(read, cells, inferred_schema):
    content = "Dia;Área;n\n04/13/2024;1.234;falta\n"
    with pytest.raises(DataError, match="day first"):
        read(content, inferred_schema=inferred_schema, **SETTINGS)
    given = SETTINGS | {"day_first": False, "decimal": ".", "missing": "falta"}
    assert cells(content, inferred_schema=inferred_schema, **given) == {
        "Dia": ["2024-04-13"],
        "Área": [1.234],
        "n": [None],
    }


def test_column_unknown_to_training_never_stops(cells, inferred_schema):
    assert cells("n;extra\n1;01/02/2024\n", inferred_schema=inferred_schema)["extra"] == ["01/02/2024"]


def test_spelt_keeps_headers_and_cells(read, inferred_schema):
    spelt = read("área ;x;x\n1.234,50;007;\n", inferred_schema=inferred_schema, as_spelt=True).spelt
    assert list(spelt) == ["área ", "x", "x"]
    assert spelt.iloc[0].fillna("none").tolist() == ["1.234,50", "007", "none"]


def test_conform(inferred_schema):
    given = {
        "dia": ["03/04/2024", None],
        "cep": [1310100, 69000000],
        "área": [3, -9999],
        "n": pd.array([1, None], "Int64"),
    }
    frame = pd.DataFrame(given, index=[8, 5])
    before, table = frame.copy(), conform(frame, inferred_schema)
    expected = {
        "Dia": pd.to_datetime(["2024-04-03", None]),
        "CEP": ["01310100", "69000000"],
        "Área": [3, None],
        "n": [1, None],
    }
    pd.testing.assert_frame_equal(table, pd.DataFrame(expected, index=[8, 5]))
    pd.testing.assert_frame_equal(conform(table, inferred_schema), table)
    pd.testing.assert_frame_equal(frame, before)


def test_codes_whose_zeros_cannot_be_restored_stop(read):
    with pytest.raises(DataError, match="leading zeros"):
        conform(pd.DataFrame({"u": [12]}), read("u\n012\n0012\n").inferred_schema)


def test_a_column_of_labels_takes_words_and_any_number(read, cells, said):
    inferred_schema = read("user,n\n1,1\n2,2\n").inferred_schema
    with pytest.raises(DataError, match="'ana'"):
        read("user,n\n1,1\nana,2\n", inferred_schema=inferred_schema)
    inferred_schema["lenient"] = ["User"]
    assert cells("user,n\n1,1\nana,2\n", inferred_schema=inferred_schema)["user"] == ["1", "ana"]
    assert said("user,n\n1,1\n99999,2\n", inferred_schema=inferred_schema) == ""


def test_nines_are_judged_against_trainings_values(read, said):
    assert said("n\n1\n999\n", inferred_schema=read("n\n800\n1200\n").inferred_schema) == ""
    assert "999 stands far" in said("n\n1\n999\n", inferred_schema=read("n\n8\n12\n").inferred_schema)


@pytest.mark.parametrize(
    ("keys", "inputs"),
    [
        ({"kind": "recommendation", "user": "code", "item": "n"}, ["code", "n"]),
        ({"kind": "regression", "target": "y", "features": {"code": "onehot", "n": "zscore"}}, ["code", "n"]),
        ({"kind": "regression", "target": "y", "features": ["n"]}, ["n"]),
    ],
)
def test_a_model_takes_words_for_its_ids_its_categories_and_what_it_does_not_read(read, cells, keys, inputs):
    study, predictor = {"name": "s", "source": {"path": "a"}, **keys}, SimpleNamespace(inputs=dict.fromkeys(inputs))
    inferred_schema = StudyModel(
        json.dumps(study), predictor, ["code", "n", "y"], json.dumps(read("code,n,y\n1,2,3\n").inferred_schema), {}, {}
    ).inferred_schema
    assert cells("code,n\n1,2\nana,3\n", inferred_schema=inferred_schema) == {"code": ["1", "ana"], "n": [2, 3]}
    if keys["kind"] == "regression":
        with pytest.raises(DataError, match="'n' holds numbers"):
            read("code,n\n1,2\n1,three\n", inferred_schema=inferred_schema)
