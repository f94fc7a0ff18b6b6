from datetime import date

import pandas as pd
import pytest

from igarape.core.errors import DataError
from igarape.data.sources.fetch import fetch
from igarape.data.sources.load import load_source
from igarape.data.sources.settings import Source
from tests.paths import CASES, PUBLIC_DATA, needs_public_data


@pytest.fixture
def load(tmp_path, raw):
    def read(base=tmp_path, **keys):
        source = Source(**keys)
        return load_source(source, fetch(source, base, raw).files, raw)

    return read


def test_typed_rows_are_read_like_a_file(load):
    rows = {"rain": [1.234, -1], "code": [12, 13], "cep": ["01310", "69005"], "day": [date(2024, 2, 1)] * 2}
    reading = load(rows=rows, missing=-1, types={"code": "text"})
    assert reading.table.iloc[0].tolist() == [1.234, "12", "01310", pd.Timestamp("2024-02-01")]
    assert reading.table["rain"].isna().tolist() == [False, True]
    assert list(reading.inferred_schema["columns"]) == list(rows)


def test_simulated_data_says_so(load):
    reading = load(generate={"rows": 3, "columns": {"x": {"randint": [10, 100]}}})
    assert reading.table["x"].tolist() == [61, 24, 81]
    assert [finding.code for finding in reading.findings] == ["simulated"]


@pytest.mark.parametrize(("name", "shape"), [("wine", (178, 14)), ("elnino", (61, 13))])
def test_a_shipped_table_is_read_without_findings(load, name, shape):
    reading = load(dataset=name)
    assert (reading.table.shape, reading.findings) == (shape, [])


def test_damaged_bytes_are_not_read(tmp_path, raw):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n")
    source = Source(path="a.csv")
    files = fetch(source, tmp_path, raw).files
    raw.path(files[0]).write_text("x,y\n1,3\n")
    with pytest.raises(DataError, match="damaged"):
        load_source(source, files, raw)


def test_yearly_zips_stack(portal, load):
    for year in (2018, 2019):
        portal.serve(f"/{year}.zip", (CASES / "inmet-hourly-to-daily" / f"{year}.zip").read_bytes())
    assert len(load(url=portal.url + "/{year}.zip", years="2018-2019", member="*_A101_*").table) == 144


def test_a_sidra_query_is_read_with_its_signs(portal, load):
    portal.serve(
        "/api/v3/agregados/1/periodos/all/variaveis/allxp", (CASES / "sidra-marks" / "reply.json").read_bytes()
    )
    values = load(sidra={"table": 1, "portal": portal.url}).table["Valor"]
    assert (len(values), values.count(), values.sum()) == (8, 5, 1250)


def test_a_datastore_keeps_its_numbers_and_codes(portal, load):
    records = [{"_id": 1, "cep": "01310", "km": 1.234, "n": "1,5"}, {"_id": 2, "cep": "69005", "km": 2, "n": "2,25"}]
    pages = [{"success": True, "result": {"records": page}} for page in (records, [])]
    portal.serve("/api/3/action/datastore_search", *pages)
    table = load(ckan={"portal": portal.url, "resource": "r", "datastore": True}).table
    assert table.to_dict("list") == {"cep": ["01310", "69005"], "km": [1.234, 2], "n": [1.5, 2.25]}


def test_equal_files_both_count_when_their_names_are_data(tmp_path, load):
    for name in ("am.csv", "pa.csv"):
        (tmp_path / name).write_text("x,y\n1,2\n")
    assert load(path="*.csv", file_column="file").table["file"].tolist() == ["am.csv", "pa.csv"]


@needs_public_data
def test_a_mirror_of_inmet_files(tmp_path, raw):
    source = Source(url="https://example.org/{year}.zip", years="2014-now", mirror="inmet/*_A101_*.CSV")
    fetched = fetch(source, tmp_path, raw, mirror=PUBLIC_DATA, today=date(2026, 6, 1))
    assert len(fetched.files) == 8
    assert str(fetched.findings[0]).endswith("2021, 2022, 2023, 2024, 2025.")
