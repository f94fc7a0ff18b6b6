"""What the steps' columns are called in reports, and their messages in Portuguese."""

from typing import get_args

import pytest

from igarape.core.errors import DataError
from igarape.core.text import say
from igarape.data.prepare.steps.dates import Part
from tests.data.prepare.tables import days
from tests.stages import study_of

LAG = {"lag": {"columns": "load", "back": "6 days"}}


def glossary_of(*steps, language="en", **labels):
    return study_of("regression", target="y", time="day", prepare=list(steps), labels=labels).glossary(language)


def test_a_lag_is_called_after_its_column_and_has_its_unit():
    english, portuguese = (glossary_of(LAG, language=each, load="Carga (MW)") for each in ("en", "pt-BR"))
    assert say("load_6_days_ago", "en", english) == "Carga (MW) 6 days earlier"
    assert say("load_6_days_ago", "pt-BR", portuguese) == "Carga (MW) 6 dias antes"
    assert english.unit("load_6_days_ago") == "MW"


def test_a_count_of_readings_has_no_unit():
    steps = [{"rolling": {"columns": "load", "over": "7 days", "statistic": each}} for each in ("sum", "count")]
    glossary = glossary_of(*steps, load="Load (MW)")
    assert (glossary.unit("load_sum_7_days"), glossary.unit("load_count_7_days")) == ("MW", None)


def test_a_name_is_told_through_the_columns_behind_it_even_if_they_are_gone():
    window = {"rolling": {"columns": "load_6_days_ago", "over": "1 week"}}
    glossary = glossary_of(LAG, window, {"drop_columns": ["load", "load_6_days_ago"]})
    assert say("load_6_days_ago_mean_1_week", "en", glossary) == "load 6 days earlier (mean over 1 week)"


def test_a_later_rename_of_the_source_is_followed():
    glossary = glossary_of(LAG, {"rename": {"load": "demand"}}, demand="Demand (MW)")
    assert say("load_6_days_ago", "en", glossary) == "Demand (MW) 6 days earlier"


@pytest.mark.parametrize(
    ("steps", "name"),
    [
        ([LAG, {"rename": {"load_6_days_ago": "before"}}], "before"),
        ([LAG, {"derive": {"load_6_days_ago": "heat * 2"}}], "load_6_days_ago"),
        ([{"future": {"column": "load", "ahead": "1 day"}}], "y"),
        ([{"future": {"column": "load", "ahead": "1 day", "moment": "when"}}], "when"),
        ([{"resample": {"every": "day", "columns": {"peak": "max(load)"}}}], "peak"),
    ],
)
def test_a_name_that_the_user_chose_stays(steps, name):
    assert say(name, "en", glossary_of(*steps)) == name


def test_every_column_that_calendar_makes_has_its_own_words(prepare):
    parts = list(get_args(Part))
    made = list(prepare({"day": days("2024-01-01")}, f"[calendar: {{time: day, parts: {parts}}}]").table)[1:]
    glossary = glossary_of({"calendar": parts}, language="pt-BR", day="Data")
    shown = {say(name, "pt-BR", glossary) for name in made}
    assert len(shown) == len(made)
    assert all("Data" in name for name in shown)


def test_an_error_and_a_row_note_are_in_portuguese(prepare, monkeypatch):
    monkeypatch.setenv("IGARAPE_LANGUAGE", "pt-BR")
    with pytest.raises(
        DataError, match=r"prepare, etapa 1 \(clip_outliers\): 'a' deve conter números, mas contém texto"
    ):
        prepare({"a": ["x"]}, "[clip_outliers: {a: [0, 1]}]")
    noted = prepare({"a": [1, -1]}, "[filter: a > 0]", predicting=True).notes[1]
    assert noted.startswith("o treino deixou de fora linhas assim")
