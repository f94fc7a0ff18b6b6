"""Numbers, dates, codes and missing values."""

import pytest

from igarape.core.errors import DataError


def column(*values, name="v"):
    return f"k;{name}\n" + "".join(f"r{row};{value}\n" for row, value in enumerate(values))


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["1.234,5", ",8", "-2"], [1234.5, 0.8, -2]),
        (["1,234.5", ".8", "+2"], [1234.5, 0.8, 2]),
        (["1.234.567", "1.000"], [1234567, 1000]),
        (["0.125", "1.250"], [0.125, 1.25]),
        (["1\xa0234,5", "12 000"], [1234.5, 12000]),
        (["1'234.50", "7"], [1234.5, 7]),
        (["R$39.158,92", "-R$ 2,00", "R$ -1"], [39158.92, -2, -1]),
        (["(1,5)", "2,5-", "−3"], [-1.5, -2.5, -3]),
        (["12,5%", "7 %"], [12.5, 7]),
        (["1,5E+03", "2e-2"], [1500, 0.02]),
        (["12(1)", "13*", "14 p", "15²", "１６"], [12, 13, 14, 15, 16]),
        (["1", "NA", "n/a", "", "#DIV/0!", "inf", ": c"], [1, None, None, None, None, None, None]),
        (["2,5", "-9999", "-9999,0", "-999,9"], [2.5, None, None, None]),
        (["-999", "-1500", "20"], [-999, -1500, 20]),
        (["007", "12", ""], ["007", "12", None]),
        (["12345678901234567890", "1"], ["12345678901234567890", "1"]),
        (["0x1F", "7"], ["0x1F", "7"]),
        (["NA", "None", "Cloro", "-"], ["NA", "None", "Cloro", "-"]),
        (["TRUE", "false", "Verdadeiro"], [True, False, True]),
        (["true", "", "false"], [1, None, 0]),
        (["sim", "não"], ["sim", "não"]),
        (["2009/10", "2010/11", "2011/12"], ["2009/10", "2010/11", "2011/12"]),
        (["2010/11", "2010/12"], ["2010-11-01", "2010-12-01"]),
        (["1,5", "#NE#", "#NULO", ": cu", ": @C"], [1.5, None, None, None, None]),
        (["18.00.00", "10.05.00"], ["18.00.00", "10.05.00"]),
        (["0000 UTC", "00:00"], ["0000 UTC", "00:00"]),
        (["12-34-56", "20-45-77"], ["12-34-56", "20-45-77"]),
        (["31/01/2024", "1/2/2024"], ["2024-01-31", "2024-02-01"]),
        (["1/31/2024", "1/2/24"], ["2024-01-31", "2024-01-02"]),
        (["01.02.2024", "2024/03/04", "-"], ["2024-02-01", "2024-03-04", None]),
        (
            ["31 Jan 2024", "1 de março de 2024", "Dec 2, 2024", "05-fev-24"],
            ["2024-01-31", "2024-03-01", "2024-12-02", "2024-02-05"],
        ),
        (["2024-02", "03/2024", "abr/24", "2024M05"], ["2024-02-01", "2024-03-01", "2024-04-01", "2024-05-01"]),
        (["1/31/2024 12:30 AM", "1/31/2024 1:05:09 PM"], ["2024-01-31 00:30:00", "2024-01-31 13:05:09"]),
        (["2024-01-31T22:00:00-03:00", "2024-01-31T22:00Z"], ["2024-01-31 22:00:00", "2024-01-31 19:00:00"]),
    ],
)
def test_spellings(cells, written, expected):
    assert cells(column(*written))["v"] == expected


def test_only_five_types_come_out(read):
    table = read("i,f,g,b,t,d\n1,1.5,,true,x,2024-01-31\n2,2,3,false,y,2024-02-01\n").table
    assert list(map(str, table.dtypes)) == ["int64", "float64", "float64", "bool", "str", "datetime64[us]"]
    table.iloc[0, :3] = 0  # Nothing is left read-only.


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (["1.234", "987"], r"row 1 \(line 2\) has '1.234'.*decimal.*thousands"),
        (["1,234", "5,000"], "two ways"),
        (["1,5", "2,5", "3.5"], r"',' as the decimal mark, but row 3 \(line 4\) has '3.5'"),
        (["1,5", "2,5", "3", "cerca de 4"], "row 4.*'cerca de 4'.*'missing: "),
        (["R$ 1,50", "US$ 2,50"], "currencies"),
        (["01/02/2024", "03/04/2024"], "day_first"),
        (["2024-01-31", "2024-02-30"], "row 2.*2024-02-30"),
    ],
)
def test_what_cannot_be_read_one_way_stops(read, written, message):
    with pytest.raises(DataError, match=message):
        read(column(*written))


@pytest.mark.parametrize(
    ("written", "doubt"),
    [
        (["1", "-", "3"], "If it means zero"),
        (["1", "-200", "-200", "5"], "-200 stands far"),
        (["1", "9999", "5"], "9999 stands far"),
        (["5,1", "99,0", "99,0"], "99 stands far"),
        (["0", "-1", "-1", "350,5"], "-1 stands far"),
        (["ELEITO", "#NULO#"], "'#NULO#' was kept"),
        (["1", "-9999"], "'-9999' in 1 cell"),
        (["1", "2", "5+"], "'5+'"),
        (["seco", "SECO", "chuva"], "'seco', 'SECO'"),
        (["31/01/24"], "two digits"),
    ],
)
def test_findings_name_the_doubt(said, written, doubt):
    assert doubt in said(column(*written))


def test_other_columns_settle_a_doubt(cells, said):
    assert cells("a;b\n1.234;2,5\n")["a"] == [1234]
    assert cells("a,b\n1.234,2.5\n")["a"] == [1.234]
    assert cells("a;b\n01/02/2024;31/01/2024\n")["a"] == ["2024-02-01"]
    assert "do not prove" in said("a,b\n1.234,2\n")
    assert "do not prove" in said("pop;lat\n1.234;-3.15\n")
    assert "do not prove" in said("lat;chuva\n-3.103;1,5\n2.569;0\n")


@pytest.mark.parametrize(
    ("written", "spelling"), [(["2020.01", "2020.10"], "%Y.%m"), (["11012020", "28102020"], "%d%m%Y")]
)
def test_dates_written_as_numbers_are_doubted(cells, said, written, spelling):
    content = column(*written, name="DTOBITO")
    assert spelling in said(content)
    assert [day[:7] for day in cells(content, types={"DTOBITO": spelling})["DTOBITO"]] == ["2020-01", "2020-10"]


def test_first_days_of_many_months_are_monthly(cells, said):
    content = column(*(f"01/{month:02}/{year}" for year in (2023, 2024) for month in range(1, 13)))
    assert cells(content)["v"][1] == "2023-02-01"
    assert "day_first" in said(content)


def test_settings_settle_every_doubt(cells, said):
    assert cells(column("1.234"), decimal=".")["v"] == [1.234]
    assert cells(column("1.234"), decimal=",")["v"] == cells(column("1.234"), thousands=".")["v"] == [1234]
    assert cells(column("1,234"), thousands="none")["v"] == [1.234]
    assert cells(column("01/02/2024"), day_first=False)["v"] == ["2024-01-02"]
    assert cells(column("1,5", "-200,0", "x"), missing=[-200, "x"])["v"] == [1.5, None, None]
    assert cells(column("NA", "b"), missing="NA")["v"] == [None, "b"]
    assert cells(column("1", "-9999"), missing=[])["v"] == [1, -9999]
    assert cells("a,b\n9,9\n", missing={"B": 9}) == {"a": [9], "b": [None]}
    assert cells(column("1", "-"), zero="-")["v"] == [1, 0]
    assert said(column("1", "-"), missing="-") == ""


@pytest.mark.parametrize(
    ("kind", "written", "expected"),
    [
        ("text", ["1,50", "2"], ["1,50", "2"]),
        ("integer", ["007", "12"], [7, 12]),
        ("boolean", ["sim", "N"], [True, False]),
        ("date", ["20240131", "45322", "1706659200", "2024"], ["2024-01-31"] * 3 + ["2024-01-01"]),
        ("%y%m%d", ["240131"], ["2024-01-31"]),
    ],
)
def test_types(cells, kind, written, expected):
    assert cells(column(*written), types={"V": kind})["v"] == expected


def test_types_that_do_not_fit_stop(read):
    with pytest.raises(DataError, match="Did you mean 'valor'"):
        read(column("1", name="valor"), types={"valr": "text"})
    with pytest.raises(DataError, match=r"1\.5"):
        read(column("1,5"), types={"v": "integer"})
    with pytest.raises(DataError, match="'abc'"):
        read(column("abc"), types={"v": "number"})
