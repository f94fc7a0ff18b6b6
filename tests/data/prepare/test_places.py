"""Municipalities, joins beyond exact keys, and periods as publishers write them."""

import pandas as pd
import pytest

from igarape.core.errors import DataError
from igarape.data.prepare.apply import apply_steps
from igarape.data.prepare.settings import joined_sources
from igarape.study.yaml_text import parse_yaml
from tests.stages import study_of

TOWNS = pd.DataFrame(
    [
        (1302603, "Manaus"),
        (3150539, "Pingo-d'Água"),
        (2201903, "Bom Jesus"),
        (4302303, "Bom Jesus"),
        (3515103, "Embu-Guaçu"),
    ],
    columns=["id", "nome"],
)


def prepared(rows, written, *sides, time=None, **options):
    steps = study_of("pca", prepare=parse_yaml(f"a: [{written}]", "steps")["a"], time=time).prepare
    tables = dict(zip(joined_sources(steps), map(pd.DataFrame, sides), strict=True))
    return apply_steps(pd.DataFrame(rows), steps, lookup_tables=tables, code={}, **options)


def test_a_municipality_is_found_however_it_is_written():
    written = ["MANAUS", " manaus ", "130260", "1302603", "130260 Manaus", "Manaus (AM)", "Manaus - am", "Manaus/AM"]
    table = prepared({"c": [*written, "PINGO D AGUA", "embu guacu", "Bom Jesus (RS)"]}, "municipality: c", TOWNS).table
    assert table["municipality_code"].tolist() == [1302603] * 8 + [3150539, 3515103, 4302303]
    assert table.iloc[0, 2:].tolist() == ["Manaus", "AM", "Norte"] and table["municipality_code"].dtype == "int64"
    assert prepared({"c": [130260.0, None]}, "municipality: c", TOWNS).table["municipality_state"].tolist()[0] == "AM"


def test_the_list_may_be_one_of_ibges_tables():
    parted = pd.DataFrame({"UF": ["AM"], "COD. UF": [13], "COD. MUNIC": ["02603"], "NOME DO MUNICÍPIO": ["Manaus"]})
    assert prepared({"c": ["manaus"]}, "municipality: c", parted).table["municipality_code"][0] == 1302603
    with pytest.raises(DataError, match="seven-digit codes"):
        prepared({"c": ["manaus"]}, "municipality: c", TOWNS[["nome"]])


def test_a_shared_name_needs_its_state():
    rows = {"c": ["Bom Jesus"] * 3, "uf": ["pi", "Rio Grande do Sul", "22"]}
    with pytest.raises(DataError, match=r"Bom Jesus \(PI\) or Bom Jesus \(RS\).*`state`"):
        prepared(rows, "municipality: c", TOWNS)
    for state, codes in {"uf": [2201903, 4302303, 2201903], "RS": [4302303] * 3}.items():
        assert (
            prepared(rows, f"municipality: {{column: c, state: {state}}}", TOWNS).table["municipality_code"].tolist()
            == codes
        )
    asked = prepared(rows, "municipality: c", TOWNS, predicting=True)
    assert asked.table["municipality_code"].isna().all() and "needs a state" in asked.notes[0]


def test_a_near_miss_is_suggested_and_never_taken():
    rows = {"c": ["Manaos", "Manaus", "1302604"]}
    made = prepared(rows, "municipality: c", TOWNS)
    assert made.table["municipality_code"].notna().tolist() == [False, True, False]
    assert "'Manaos' (perhaps Manaus (AM)), '1302604'" in str(made.findings[0])
    told = prepared(rows, "municipality: {column: c, spellings: {MANAOS: Manaus}, unmatched: drop}", TOWNS).table
    assert told["municipality_code"].tolist() == [1302603] * 2 and told["municipality_code"].dtype == "int64"
    with pytest.raises(DataError, match="perhaps Manaus"):
        prepared(rows, "municipality: {column: c, unmatched: stop}", TOWNS)


JOIN = "join: {source: {path: a.csv}, %s}"


def test_the_other_table_has_its_own_steps_and_sources():
    other = {"cidade": ["MANAUS", "embu guacu"], "2020": [5, 6], "2021": [7, 8]}
    steps = "prepare: [municipality: cidade, melt: {keep: municipality_code, columns: '20*', names: year}]"
    made = prepared(
        {"code": [3515103], "year": [2021]},
        JOIN % f"{steps}, on: {{code: municipality_code, year: year}}",
        other,
        TOWNS,
    )
    assert made.table["value"].tolist() == [8]
    with pytest.raises(DataError, match=r"step 1 \(join\), in the joined source: prepare, step 1 \(select\)"):
        prepared({"a": [1]}, JOIN % "prepare: [select: b], on: a", {"a": [1]})


def test_keys_match_loosely_and_unmatched_rows_are_filled():
    rows, other = (
        {"k": ["SAO JOAO D'ALIANCA", "Other", "Blank"]},
        {"k": ["São João d’Aliança", "Blank"], "n": [3, None]},
    )
    made = prepared(rows, JOIN % "on: k, match: loose, fill: 0", other)
    assert made.table["n"].fillna(-1).tolist() == [3, 0, -1] and made.findings[0].code == "join-filled"
    with pytest.raises(DataError, match="more than one row with k = A B"):
        prepared(rows, JOIN % "on: k, match: loose", {"k": ["a-b", "A B"], "n": [1, 2]})
    with pytest.raises(DataError, match="'none' cannot fill"):
        prepared(rows, JOIN % "on: k, fill: {n: none}", other)


@pytest.mark.parametrize(("same_time", "expected"), [("true", [20, 0, 10, 7, 0, 0]), ("false", [10, 0, 10, 7, 0, 0])])
def test_a_join_takes_the_latest_earlier_value(same_time, expected):
    days = pd.to_datetime(["2020-06-01", "2009-01-01", "2019-12-31", "2030-01-01", None, "2020-01-01"])
    other = {"town": ["a", "b", "a"], "ano": [2020, 2000, 2010], "people": [20, 7, 10]}
    written = JOIN % f"on: town, latest: {{day: ano}}, same_time: {same_time}, fill: 0"
    assert prepared({"town": list("aaabac"), "day": days}, written, other).table["people"].tolist() == expected
    alone = prepared({"day": days[:3]}, JOIN % "latest: day", {"day": days[[1]], "rate": [4]}).table
    assert alone["rate"].tolist() == [4] * 3


@pytest.mark.parametrize(
    ("written", "days"),
    [
        (["1959 T1", "1959 T4"], ["1959-01-01", "1959-10-01"]),
        (["2020Q2", "Q3 2020", "4T2020"], ["2020-04-01", "2020-07-01", "2020-10-01"]),
        (["1º trimestre 2012", "3º trimestre de 2012"], ["2012-01-01", "2012-07-01"]),
        (["1º semestre 2020", "2020-S2"], ["2020-01-01", "2020-07-01"]),
        (["2020/Ago", "2020/Set", "2021 JAN"], ["2020-08-01", "2020-09-01", "2021-01-01"]),
    ],
)
def test_periods_become_dates_in_cells_and_in_melted_headers(user, written, days):
    expected, wide = list(pd.to_datetime(days)), {"k": [1]} | {name: [2] for name in written}
    assert prepared(wide, "melt: {keep: k, names: when}", time="when").table["when"].tolist() == expected
    assert prepared(wide, "melt: {keep: k}, timestamp: {date: variable}").table["time"].tolist() == expected
    pd.DataFrame({"p": written, "n": 1}).to_csv(user.root / "a.csv", index=False)
    assert user.types("read", "a.csv", "-o", "a.parquet").status == 0
    assert pd.read_parquet(user.root / "a.parquet")["p"].tolist() == expected


@pytest.mark.parametrize(
    "written", [["1989", "1989 Q1", "1989 JAN"], ["2020 S1", "2020 S2", "2020 S3"], ["2020 T1", "2020 S1"]]
)
def test_periods_of_several_lengths_stay_text(user, written):
    pd.DataFrame({"p": written * 4, "n": 1}).to_csv(user.root / "a.csv", index=False)
    assert user.types("read", "a.csv", "-o", "a.parquet").status == 0
    assert pd.read_parquet(user.root / "a.parquet")["p"].tolist() == written * 4


def test_a_week_53_that_does_not_exist_is_counted_and_absent_weeks_are_zero():
    wide = {"town": ["a"], "year": [2021], "Semana 01": [1], "Semana 03": [4], "Semana 53": [9], "Total": [14]}
    steps = "melt: {keep: [town, year], columns: semana *}, "
    steps += "timestamp: {year: year, week: variable, weeks: epidemiological%s}"
    with pytest.raises(DataError, match="week_53: first"):
        prepared(wide, steps % "", time="day")
    summed = ", resample: {every: week, weeks: epidemiological, columns: {value: sum}, min_coverage: 0}"
    made = prepared(wide, steps % ", week_53: first" + summed, time="day")
    assert made.table.to_dict("list") == {
        "day": list(pd.date_range("2021-01-03", periods=3, freq="7D")),
        "value": [10, 0, 4],
    }
    assert made.findings[0].code == "week-53"
