"""Real publishers' files give the readings recorded beside them."""

import json

import pandas as pd
import pytest

from igarape.core.errors import DataError
from igarape.data.reading.read import read_files
from igarape.data.reading.settings import ReadSettings
from tests.paths import PUBLIC_DATA, needs_public_data

pytestmark = needs_public_data

OTHER_FORMATS = ("b3/", "dbf-dbc/", "stata-spss/")
RECORDS = [PUBLIC_DATA / name for name in ("expected.json", "expected-more.json")]
TABLES = [
    table
    for record in RECORDS
    if record.is_file()
    for table in json.loads(record.read_text("utf-8"))
    if not table["path"].startswith(OTHER_FORMATS)
]
CROPS = "conab/response.xlsx"
ALGERIAN = "forest-fires/Algerian_forest_fires_dataset_UPDATE.csv"
BIKES = "bike-sharing/Bike-Sharing-Dataset.zip"
AIR = "other-publishers/AirQuality.csv"
IMF = "other-publishers/WEO_Data.xls"
SETTINGS = {
    ALGERIAN: {"ragged": "pad"},
    BIKES: {"member": "hour.csv"},
    CROPS: {"sheet": "Soja"},
    AIR: {"missing": -200},
    IMF: {"encoding": "utf-16-le"},
}
"""Every other table is read with no settings at all."""


def read(path, **settings):
    return read_files([(path, PUBLIC_DATA / path)], ReadSettings(**settings))


@pytest.mark.parametrize("expected", TABLES, ids=lambda expected: expected["path"])
def test_table_is_read_as_recorded(expected):
    table = read(expected["path"], **SETTINGS.get(expected["path"], {})).table
    assert table.shape == (expected["rows"], expected["columns"])
    for check in expected["checks"]:
        cells = table.iloc[:, check["position"]]
        headers = check.get("header_cells", [check["column"] or f"column {check['position'] + 1}"])
        assert cells.name == " / ".join(dict.fromkeys(header.strip() for header in headers if header))
        assert cells.count() == check["non_null"]
        if check["kind"] == "number":
            assert cells.dtype.kind in "if"
            assert cells.sum() == pytest.approx(check["sum"], abs=1e-5, rel=1e-12)
        elif check["kind"] == "date":
            assert (cells.min(), cells.max()) == (pd.Timestamp(check["min"]), pd.Timestamp(check["max"]))
        else:
            assert cells[0] == check["first"]
        if "leading_zero_values" in check:
            assert cells.str.startswith("0").sum() == check["leading_zero_values"]


def test_short_line_stops_by_default_and_is_reported_when_padded():
    with pytest.raises(DataError, match=r"line 171: found 13 fields where the table has 14.*ragged: pad"):
        read(ALGERIAN)
    assert any("171" in str(finding) for finding in read(ALGERIAN, ragged="pad").findings)


def test_unmarked_utf_16_asks_for_its_encoding():
    with pytest.raises(DataError, match="'encoding: utf-16-le'"):
        read(IMF)


def test_zip_of_two_tables_asks_which():
    with pytest.raises(DataError, match=r"day\.csv.*hour\.csv.*'member'"):
        read(BIKES)


@pytest.mark.parametrize(
    ("path", "doubt"),
    [(AIR, "-200 stands far"), ("ibge-sidra/tabela1612.xlsx", "'sheet'"), (CROPS, "Choose with 'sheet'")],
)
def test_finding_names_the_doubt(path, doubt):
    assert any(doubt in str(finding) for finding in read(path).findings)


def test_inmet_layouts_stack_into_the_same_columns():
    years = ("2018_A_31-12-2018", "2019_A_31-12-2019", "2026_A_31-05-2026")
    files = [PUBLIC_DATA / "inmet" / f"INMET_N_AM_A101_MANAUS_01-01-{year}.CSV" for year in years]
    settings = ReadSettings(member="*_A101_*", above={"station": "ESTACAO", "altitude": "altitude"})
    reading = read_files([(file.name, file) for file in files], settings)
    assert reading.table.shape == (8760 + 8760 + 3624, 21)
    assert reading.table["DATA (YYYY-MM-DD)"].notna().all()
    assert reading.table.iloc[:, 2].sum() == pytest.approx(1893.6 + 2296.4 + 1475.6)
    assert set(reading.table["station"]) == {"MANAUS"}
    assert set(reading.table["altitude"]) == {61.25, 48.79}
    assert any(finding.level == "warning" and "Kj/m²" in str(finding) for finding in reading.findings)
