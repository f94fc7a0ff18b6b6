"""What training settled carries over to `predict`, whatever the new file's format and layout."""

import json
from types import SimpleNamespace

import pandas as pd
import pytest

from igarape.errors import DataError
from igarape.model import StudyModel
from igarape.sources.reading.read import conform

TRAINING = "Título\nDia;CEP;Área;n;alvo\n31/01/2024;01310100;1.234,5;1;x\n01/02/2024;69000000;-9999;2;y\nnota;;;;\n"
SETTINGS = {"header": 2, "separator": ";", "decimal": ",", "encoding": "latin-1", "footer": 1, "sample": 2}
ROW = {"Dia": ["2024-04-03"], "CEP": ["69000000"], "Área": [2.5], "n": [7]}


@pytest.fixture
def settled(read):
    return json.loads(json.dumps(read(TRAINING.encode("latin-1"), **SETTINGS).settled, allow_nan=False))


@pytest.mark.parametrize(
    "content",
    [
        "Título\nDia;CEP;Área;n\n03/04/2024;69000000;2,5;7\n".encode("latin-1"),
        "dia , cep,A\u0301REA,N\n03/04/2024,69000000,2.5,7\n",
        '[{"Dia": "2024-04-03", "CEP": 69000000, "Área": 2.5, "n": 7}]',
        "Dia\tCEP\tArea\tn\n45385\t69000000\t2.5\t7.0\n",
    ],
)
def test_layout_settings_never_misread_a_new_file(cells, settled, content):
    assert cells(content, settled=settled, **SETTINGS) == ROW


def test_every_row_is_read_with_trainings_types(read, cells, settled):
    content = "Área;n;alvo;Dia\n1.234;2,5;;\n-9999;;;\n7;3;;\n"
    table = cells(content, settled=settled, **SETTINGS)
    assert (table["Área"], table["n"]) == ([1234, None, 7], [2.5, None, 3])
    types = read(content, settled=settled, **SETTINGS).table.dtypes
    assert (types["alvo"], types["Dia"]) == ("str", "datetime64[us]")


def test_layout_that_cannot_be_guessed_is_taken_from_the_study(read, cells):
    settled = read("a:b\nx:1\n", separator=":").settled
    assert cells("a:b\ny:2\n", settled=settled, separator=":") == {"a": ["y"], "b": [2]}


def test_headerless_training(read, cells):
    settings = {"header": "none", "names": ["label", "message"]}
    settled = read("ham\thello\nspam\twin\n", **settings).settled
    expected = {"label": ["ham"], "message": ["hi there"]}
    assert cells("ham\thi there\n", settled=settled, **settings) == expected
    assert cells("label,message\nham,hi there\n", settled=settled, **settings) == expected
    assert cells("message\nhi, you\nwin, now\n", settled=settled, **settings) == {"message": ["hi, you", "win, now"]}


def test_aliases_learnt_when_stacking_are_known(read, said):
    settled = read("k,r (W)\nx,5\n", "k,r (kJ)\ny,6\n").settled
    assert list(read("k,r (kJ)\nz,600\n", settled=settled).table) == ["k", "r (W)"]
    assert said("k,r (kJ)\nz,600\n", settled=settled) == ""


def test_setting_given_for_the_new_file_is_obeyed(read, cells, settled):
    content = "Dia;Área;n\n04/13/2024;1.234;falta\n"
    with pytest.raises(DataError, match="day first"):
        read(content, settled=settled, **SETTINGS)
    given = SETTINGS | {"day_first": False, "decimal": ".", "missing": "falta"}
    assert cells(content, settled=settled, **given) == {"Dia": ["2024-04-13"], "Área": [1.234], "n": [None]}


def test_column_unknown_to_training_never_stops(cells, settled):
    assert cells("n;extra\n1;01/02/2024\n", settled=settled)["extra"] == ["01/02/2024"]


def test_spelt_keeps_headers_and_cells(read, settled):
    spelt = read("área ;x;x\n1.234,50;007;\n", settled=settled, as_spelt=True).spelt
    assert list(spelt) == ["área ", "x", "x"]
    assert spelt.iloc[0].fillna("none").tolist() == ["1.234,50", "007", "none"]


def test_conform(settled):
    given = {
        "dia": ["03/04/2024", None],
        "cep": [1310100, 69000000],
        "área": [3, -9999],
        "n": pd.array([1, None], "Int64"),
    }
    frame = pd.DataFrame(given, index=[8, 5])
    before, table = frame.copy(), conform(frame, settled)
    expected = {
        "Dia": pd.to_datetime(["2024-04-03", None]),
        "CEP": ["01310100", "69000000"],
        "Área": [3, None],
        "n": [1, None],
    }
    pd.testing.assert_frame_equal(table, pd.DataFrame(expected, index=[8, 5]))
    pd.testing.assert_frame_equal(conform(table, settled), table)
    pd.testing.assert_frame_equal(frame, before)


def test_codes_whose_zeros_cannot_be_restored_stop(read):
    with pytest.raises(DataError, match="leading zeros"):
        conform(pd.DataFrame({"u": [12]}), read("u\n012\n0012\n").settled)


def test_a_column_of_labels_takes_words_and_any_number(read, cells, said):
    settled = read("user,n\n1,1\n2,2\n").settled
    with pytest.raises(DataError, match="'ana'"):
        read("user,n\n1,1\nana,2\n", settled=settled)
    settled["lenient"] = ["User"]
    assert cells("user,n\n1,1\nana,2\n", settled=settled)["user"] == ["1", "ana"]
    assert said("user,n\n1,1\n99999,2\n", settled=settled) == ""


def test_nines_are_judged_against_trainings_values(read, said):
    assert said("n\n1\n999\n", settled=read("n\n800\n1200\n").settled) == ""
    assert "999 stands far" in said("n\n1\n999\n", settled=read("n\n8\n12\n").settled)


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
    settled = StudyModel(study, predictor, ["code", "n", "y"], read("code,n,y\n1,2,3\n").settled, {}, {}).settled
    assert cells("code,n\n1,2\nana,3\n", settled=settled) == {"code": ["1", "ana"], "n": [2, 3]}
    if keys["kind"] == "regression":
        with pytest.raises(DataError, match="'n' holds numbers"):
            read("code,n\n1,2\n1,three\n", settled=settled)
