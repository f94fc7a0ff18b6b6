"""`igarape read` and `igarape new`."""

import json
from pathlib import Path

import jsonschema
import pandas as pd
import pytest
from typer.testing import CliRunner

from igarape.cli.main import app
from igarape.core.errors import IgarapeError
from igarape.data.reading.read import read_files
from igarape.data.reading.settings import ReadSettings
from igarape.storage.workspace import Workspace
from igarape.study.drafting.choices import choose
from igarape.study.drafting.series import prepared
from igarape.study.load import load_study
from igarape.study.yaml_text import parse_yaml
from tests.kinds.forecast.studies import series, walks

AWKWARD = 'no: "x" #1'
ROWS = [f"{day:02}/01/2024;0{day};{day * 7 % 40},5;{('no', 'a: b')[day % 2]};{day % 2}" for day in range(1, 31)]


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("dados [1].csv").write_text("\n".join([f"data;cep;Nível;{AWKWARD};choveu", *ROWS]), "utf-8")


def igarape(command, *arguments):
    return CliRunner().invoke(app, [command, "dados [1].csv", *arguments], catch_exceptions=False).stdout


def drafted(*arguments):
    igarape("new", "-o", "studies/s.yaml", *arguments)
    return load_study("studies/s.yaml", Workspace(Path.cwd())).study


def test_read_shows_columns_and_decisions():
    shown = igarape("read")
    assert all(part in shown for part in ("30 rows, 5 columns", "Nível", "7.5", "Day first: 'data'"))


def test_read_as_json_with_settings_and_output():
    document = json.loads(
        igarape("read", "--json", "--set", "source.missing=7,5", "--set", "separator=;", "-o", "o.parquet")
    )
    assert document["rows"] == len(pd.read_parquet("o.parquet")) == 30
    assert document["columns"][2] == {"name": "Nível", "type": "number", "non_null": 29}
    assert document["findings"] == []


def test_read_never_writes_over_its_input():
    with pytest.raises(IgarapeError, match="the data itself"):
        igarape("read", "-o", "dados [1].csv")


def test_draft_is_a_valid_study_with_its_schema_beside_it():
    study = drafted("--target", "nível")
    assert (study.kind, study.target, study.time) == ("forecast", "Nível", "data")
    assert (study.source.path, study.source.day_first, study.source.types) == (
        "../dados [1].csv",
        True,
        {"cep": "text"},
    )
    assert next(check.allowed for check in study.checks if check.column == AWKWARD) == ["a: b", "no"]
    content = Path("studies/s.yaml").read_text("utf-8")
    assert content.startswith("# yaml-language-server: $schema=study.schema.json\n")
    schema = json.loads(Path("studies/study.schema.json").read_text("utf-8"))
    jsonschema.Draft202012Validator(schema).validate(parse_yaml(content, "s"))


def test_drafted_checks_pass_today_and_only_a_vanished_table_stops():
    checks = drafted("--target", "Nível", "--kind", "regression").checks
    assert [check.rows.min for check in checks if check.on_fail == "stop"] == [3]
    level = next(check for check in checks if check.column == "Nível")
    assert level.min == 0
    assert level.max >= 2 * 37


@pytest.mark.parametrize(
    ("arguments", "kind", "time"),
    [
        (["--target", AWKWARD], "classification", "data"),
        (["--target", "choveu", "--time", "none"], "classification", None),
        (["--target", "choveu", "--kind", "regression"], "regression", "data"),
        (["--kind", "clustering"], "clustering", None),
        (["--kind", "recommendation", "--set", "user=cep", "--set", "item=choveu"], "recommendation", None),
    ],
)
def test_kind_and_time(arguments, kind, time):
    study = drafted(*arguments)
    assert (study.kind, study.time) == (kind, time)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [([], "--target"), (["--target", "nivel"], "Did you mean 'Nível'"), (["--target", "cep"], "too many for classes")],
)
def test_no_draft_is_written_for_a_wrong_target(arguments, message):
    with pytest.raises(IgarapeError, match=message):
        drafted(*arguments)
    assert not Path("studies").exists()


def test_existing_study_is_replaced_only_when_asked():
    drafted("--target", "Nível")
    with pytest.raises(IgarapeError, match="--force"):
        drafted("--target", "choveu")
    assert drafted("--target", "choveu", "--force").target == "choveu"


def test_a_sorted_column_of_years_is_the_time_and_a_bare_series_learns_from_it(read):
    given = {"name": "s", "source": {"path": "a.csv"}, "target": "co2", "kind": "regression"}
    rows = [f"{year},{year / 7:.2f}\n" for year in range(2000, 2012)]
    keys = choose(read("Ano,co2\n" + "".join(rows)), given).keys
    assert (keys["time"], keys["features"]) == ("Ano", ["Ano"])
    assert "time" not in choose(read("Ano,co2\n" + "".join(rows[5:] + rows[:5])), given).keys


@pytest.mark.parametrize(
    ("table", "options", "expected"),
    [
        (series(), [], {"kind": "forecast", "time": "date", "target": "y", "horizon": 6}),
        (
            walks(3).assign(code=lambda rows: rows["town"].str[1:]),
            ["--target", "Y"],
            {"kind": "forecast", "group": "town"},
        ),
        (
            series().assign(ano=lambda r: r["date"].dt.year, mes=lambda r: r.pop("date").dt.month),
            [],
            {"kind": "forecast"},
        ),
        (series(), ["--target", "y", "--kind", "regression"], {"kind": "regression"}),
        (series(), ["--target", "y", "--set", "models=linear"], {"kind": "regression"}),
        (series(2000, "D").sample(100, random_state=0), ["--target", "y"], {"kind": "regression"}),
    ],
)
def test_a_series_is_drafted_as_a_forecast(user, table, options, expected):
    table.to_csv(user.root / "rows.csv", index=False)
    said = user.types("new", "rows.csv", *options)
    assert said.status == 0, said.text
    assert expected.items() <= parse_yaml((user.root / "rows.yaml").read_text("utf-8"), "draft").items()


def test_a_drafted_forecast_lets_its_target_set_a_record(user):
    weeks = series(60, "W-SUN", start="2021-01-03")[:50].assign(se=range(202101, 202151))
    weeks.loc[9, "date"] -= pd.Timedelta(days=5)
    weeks.to_csv(user.root / "rows.csv", index=False)
    assert user.types("new", "rows.csv", "--target", "y").status == 0
    study = load_study(user.root / "rows.yaml", user.workspace).study
    assert (study.kind, study.time, study.checked_range) == ("forecast", "se", (-float("inf"), float("inf")))


PARTS = {
    "MS": [
        lambda at: {"Ano": at.year, "Mês": at.month},
        lambda at: {
            "ano_safra": at.year + (at.month > 6),
            "mes_safra": (at.month + 5) % 12 + 1,
            "ano": at.year,
            "mes": at.month,
        },
        lambda at: {"ano": at.year, "mes": at.month, "dia_coleta": at.month + 3},
        lambda at: {"CO_ANO": at.year, "CO_MES": at.month},
        lambda at: {"competencia": 100 * at.year + at.month},
        lambda at: {"Data": at.strftime("%Y.%m")},
    ],
    "QS": [lambda at: {"ano": at.year, "Trimestre": at.quarter}],
    "W-SUN": [lambda at: {"ano": at.year, "semana": range(1, 49)}],
    "W-MON": [lambda at: {"iso_year": at.year, "iso_week": range(1, 49)}],
    "D": [
        lambda at: {"Ano": at.year, "Mes": at.month, "Dia": at.day, "Hora": 7 + at.day % 9},
        lambda at: {"Ano": at.year, "Mes": at.month, "Dia": at.day},
    ],
    "h": [lambda at: {"Data": at.strftime("%Y/%m/%d"), "Hora UTC": at.strftime("%H00 UTC")}],
}


@pytest.mark.parametrize(("frequency", "parts"), [(each, parts) for each in PARTS for parts in PARTS[each]])
def test_a_date_in_parts_is_drafted_as_one_series(read, frequency, parts):
    rows = series(48, frequency, start="2023-01-01")
    reading = read(pd.DataFrame(parts(rows["date"].dt) | {"valor": rows["y"].round(2)}).to_csv(index=False))
    keys = choose(reading, {"name": "s", "source": {"path": "a.csv"}, "target": "valor"}).keys
    assert keys["kind"] == "forecast" and "group" not in keys
    assert prepared(reading.table, keys["prepare"], "date")["date"].tolist() == rows["date"].tolist()


@pytest.mark.parametrize("header", [False, list(range(1, 13)), [f"{month:02}" for month in range(1, 13)]])
def test_years_by_months_are_drafted_with_numbers_for_months_or_no_header(read, header):
    rows = series(240, start="1990").round({"y": 2})
    wide = rows.pivot_table("y", rows["date"].dt.year.rename("Ano"), rows["date"].dt.month)
    reading = read(wide.to_csv(header=header))
    keys = choose(reading, {"name": "s", "source": {"path": "a.csv"}}).keys
    made = prepared(reading.table, keys["prepare"], "date").sort_values("date")
    assert (made["date"].tolist(), made["value"].tolist()) == (rows["date"].tolist(), rows["y"].tolist())


def test_the_answers_to_twelve_numbered_questions_are_no_months(read):
    answers = series(1200)["y"].round().to_numpy().reshape(100, 12)
    rows = pd.DataFrame(answers, columns=range(1, 13)).assign(born=[1950 + n % 40 for n in range(100)])
    with pytest.raises(IgarapeError, match="Name the column to predict"):
        choose(read(rows.rename("person {}".format).to_csv()), {"name": "s", "source": {"path": "a.csv"}})


def test_temperatures_are_drafted_with_no_total(read):
    reading = read(walks(3).rename(columns={"y": "Temperatura (°C)"}).to_csv(index=False))
    assert choose(reading, {"name": "s", "source": {"path": "a.csv"}}).keys["total"] is False


def test_readings_at_two_set_hours_are_two_daily_series(read):
    rows = pd.concat(series(48, "D").assign(hora=hour) for hour in (7, 17))
    keys = choose(read(rows.to_csv(index=False)), {"name": "s", "source": {"path": "a.csv"}, "target": "y"}).keys
    assert (keys["kind"], keys["time"], keys["group"]) == ("forecast", "date", "hora")


WEEKS, MONTHS = (
    [f"Semana {week:02}" for week in range(1, 54)],
    ["Jan", "Fev", "Mar", "Abr", "Mai", "Jun", "Jul", "Ago", "Set", "Out", "Nov", "Dez"],
)


def save_from_tabnet(period, columns, **towns):
    """Each town has the same cell in all the columns but its second, which a pair gives."""
    rows = [
        ";".join([town, cells[0], cells[-1], *cells[:1] * (len(columns) - 2), "1"]) for town, cells in towns.items()
    ]
    lines = ["Casos por Município e Data", f"Período:{period}", ";".join(["Município", *columns, "Total"]), *rows]
    Path(f"casos_{period}.csv").write_text("\n".join(lines), "latin-1")


def drafted_cases():
    """Return the drafted study's table, with a row for each date and a column for each town."""
    CliRunner().invoke(app, ["new", "casos_*.csv", "--target", "casos"], catch_exceptions=False)
    keys = parse_yaml(Path("casos.yaml").read_text("utf-8"), "draft")
    files = [(file.name, file) for file in sorted(Path().glob("casos_*.csv"))]
    table = read_files(files, ReadSettings(above=keys["source"]["above"])).table
    return prepared(table, keys["prepare"], "date").pivot(index="date", columns=keys["group"], values="casos")


def test_tabnets_weeks_take_their_year_from_above_and_what_it_omits_is_zero():
    save_from_tabnet(2020, WEEKS, Tefé=["2"], Coari=["1", "-"])
    save_from_tabnet(2021, WEEKS, Tefé=["3"])  # Its week 53 is the first days of January.
    save_from_tabnet(2022, WEEKS[:4] + WEEKS[5:10], Tefé=["4"], Coari=["5"])
    cases = drafted_cases()
    assert cases.index.tolist() == pd.date_range("2019-12-29", "2022-03-06", freq="7D").tolist()
    assert cases["Tefé"].tolist() == [2] * 53 + [6] + [3] * 51 + [4] * 4 + [0] + [4] * 5
    assert cases["Coari"].tolist() == [1, 0] + [1] * 51 + [0] * 52 + [5] * 4 + [0] + [5] * 5


@pytest.mark.parametrize(("cell", "absent"), [("-", 0), ("...", None)])
def test_tabnets_months_are_zero_where_omitted_unless_some_are_unknown(cell, absent):
    save_from_tabnet(2020, MONTHS, Tefé=["2"], Coari=["1", cell])
    save_from_tabnet(2021, MONTHS, Tefé=["3"])
    cases = drafted_cases()["Coari"]
    assert [None if pd.isna(each) else each for each in cases] == [1, absent] + [1] * 10 + [absent] * 12


def test_weeks_summed_over_several_years_are_no_series():
    save_from_tabnet("2020-2021", WEEKS, Tefé=["2"], Coari=["1"])
    with pytest.raises(IgarapeError, match="there is no column 'casos'"):
        drafted_cases()


@pytest.mark.parametrize(("long_year", "first"), [(2014, "2012-12-30"), (2015, "2012-12-31")])
def test_a_column_per_week_is_counted_as_its_week_53_shows(read, long_year, first):
    rows = pd.DataFrame(series(159)["y"].to_numpy().reshape(3, 53), [2013, 2014, 2015]).rename_axis("year")
    rows[52] = rows[52].where(rows.index == long_year)
    reading = read(rows.rename(columns=lambda week: f"week_{week + 1}").to_csv())
    made = prepared(reading.table, choose(reading, {"name": "s", "source": {"path": "a.csv"}}).keys["prepare"], "date")
    assert made["date"].tolist() == pd.date_range(first, periods=157, freq="7D").tolist()


def test_a_draft_that_fails_still_shows_what_the_reading_doubted():
    save_from_tabnet(2020, WEEKS, Tefé=["2"], Coari=["1", "uns 3"], Apuí=["4"], Borba=["5"])
    result = CliRunner().invoke(app, ["new", "casos_2020.csv"])
    assert isinstance(result.exception, IgarapeError) and "'uns 3'" in result.stdout
