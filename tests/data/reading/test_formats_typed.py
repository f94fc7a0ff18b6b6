"""DBF, DBC, Stata and SPSS files, and the formats that are only named."""

import bz2
import gzip
import io
import json
import struct
import zipfile
from datetime import date, datetime, time

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from igarape.core.errors import DataError
from igarape.data.reading import dbase, labelled
from tests.paths import PUBLIC_DATA, needs_public_data

FIELDS = [("COD", "C", 6), ("NOME", "C", 9), ("VALOR", "N", 7), ("DIA", "D", 8), ("OK", "L", 1)]
RECORDS = [" 130260Belém      1.23420240131T", "*999999Apagado    9.00020240101F", " 150140Manaus   *******        ?"]
TABLE = {
    "COD": ["130260", "150140"],
    "NOME": ["Belém", "Manaus"],
    "VALOR": [1.234, None],
    "DIA": ["2024-01-31", None],
    "OK": [1.0, None],
}


def dbf(fields=FIELDS, records=RECORDS, encoding="cp1252", driver=0, end=b"\r"):
    sizes = len(records), 33 + 32 * len(fields), 1 + sum(size for *_, size in fields)
    header = struct.pack("<4BIHH17xB2x", 3, 124, 1, 31, *sizes, driver)
    header += b"".join(struct.pack("<11sc4xB15x", name.encode(), kind.encode(), size) for name, kind, size in fields)
    return header + end + b"".join(each if isinstance(each, bytes) else each.encode(encoding) for each in records)


def dbc(content):
    """Write every byte as a literal of the PKWare stream, and then the code that ends it."""
    header = struct.unpack_from("<H", content, 8)[0]
    bits = "".join("0" + f"{byte:08b}"[::-1] for byte in content[header:]) + "1" + "0" * 7 + "1" * 8
    return content[:header] + b"\0\0\0\0\0\6" + int(bits[::-1], 2).to_bytes((len(bits) + 7) // 8, "little")


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, member in files.items():
            archive.writestr(name, member)
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        dbf(),
        dbf() + b"\x1a",
        dbf(end=b"\0"),
        dbf(encoding="cp850", driver=2),
        dbc(dbf()),
        dbc(dbf(end=b"\0")),
        zipped({"DOAM2024.dbc": dbc(dbf())}),
        zipped({"a.dbf": dbf(), "a.shp": b"\0\0\x27\x0a", "a.shx": "", "a.prj": "", "a.cpg": ""}),
    ],
    ids=range(8),
)
def test_dbase_table_keeps_its_types(cells, said, content):
    assert cells(content) == TABLE
    assert "1 row marked as deleted" in said(content)


def test_dbc_is_read_without_the_compiled_library(cells, monkeypatch):
    monkeypatch.setattr(dbase, "find_spec", lambda name: None)
    assert cells(dbc(dbf())) == TABLE
    with pytest.raises(DataError, match="damaged DBC"):
        cells(dbc(dbf())[:-20])


def test_dbase_text_that_is_a_quantity_or_is_typed_becomes_numbers(cells):
    content = dbf([("PESO", "C", 4), ("SEXO", "C", 1), ("DTOBITO", "C", 8)], [" 3250101022024", " 2900231012024"])
    assert cells(content) == {"PESO": [3250, 2900], "SEXO": ["1", "2"], "DTOBITO": ["01022024", "31012024"]}
    typed = cells(content, types={"SEXO": "integer", "DTOBITO": "%d%m%Y"})
    assert (typed["SEXO"], typed["DTOBITO"]) == ([1, 2], ["2024-02-01", "2024-01-31"])


def test_dbase_encodings(cells):
    cut = dbf([("NOME", "C", 6)], [" Belém".encode(), " Amapaá".encode()[:-1]], driver=0x57)
    assert cells(cut) == {"NOME": ["Belém", "Amapa"]}
    dos = dbf([("NOME", "C", 5)], [" BELÉM"], "cp850")
    with pytest.raises(DataError, match="encoding: cp850"):
        cells(dos)
    assert cells(dos, encoding="cp850") == {"NOME": ["BELÉM"]}


def test_dbase_memos_are_left_out_and_no_records_are_no_rows(cells, said):
    content = dbf([("A", "N", 1), ("OBS", "M", 10)], [" 1         7"])
    assert cells(content) == {"A": [1]}
    assert "'OBS'" in said(content)
    assert cells(dbf(records=[])) == {name: [] for name in TABLE}


@pytest.fixture(params=["dta", "sav", "zsav"])
def saved(request, tmp_path):
    def saved(columns, **options):
        write = pyreadstat.write_dta if request.param == "dta" else pyreadstat.write_sav
        write(
            pd.DataFrame(columns), tmp_path / "saved", **options, **{"compress": True} if "z" in request.param else {}
        )
        return (tmp_path / "saved").read_bytes()

    return saved


def test_labels_dates_and_codes(cells, said, saved):
    content = saved(
        {
            "sexo": [1, 2, np.nan],
            "idade": [30, 99, 41],
            "cep": ["01310", "69000", ""],
            "dia": [date(2024, 1, 31), None, date(1950, 2, 1)],
            "hora": [datetime(2024, 1, 31, 13, 5, 7)] * 3,
        },
        variable_value_labels={"sexo": {1: "Homem", 2: "Mulher"}, "idade": {99: "Não sabe"}},
    )
    assert cells(zipped({"a.csv": content})) == {
        "sexo": ["Homem", "Mulher", None],
        "idade": [30, 99, 41],
        "cep": ["01310", "69000", None],
        "dia": ["2024-01-31", None, "1950-02-01"],
        "hora": ["2024-01-31 13:05:07"] * 3,
    }
    assert "99 'Não sabe'" in said(content)
    assert cells(content, missing={"idade": 99})["idade"] == [30, None, 41]
    typed = cells(content, types={"sexo": "integer", "idade": "text"})
    assert (typed["sexo"], typed["idade"]) == ([1, 2, None], ["30", "Não sabe", "41"])


def test_new_file_has_labels_only_where_training_had(read, cells, saved):
    labels = {"variable_value_labels": {"uf": {1: "AM", 2: "PA"}, "idade": {99: "Não sabe"}}}
    schema = read(saved({"uf": [1, 2], "idade": [30, 99]}, **labels)).inferred_schema
    new = saved({"uf": [2, 3], "idade": [99, 99]}, **labels)
    assert cells(new, inferred_schema=schema) == {"uf": ["PA", "3"], "idade": [99, 99]}


def test_batches_and_samples(cells, saved, monkeypatch):
    monkeypatch.setattr(labelled, "_BATCH_CELLS", 99)
    content = saved({"a": range(400), "b": ["x"] * 400})
    assert cells(content, columns="a") == {"a": list(range(400))}
    assert len(set(cells(content, sample=10)["a"])) == 10


def test_limits_and_damage(read, saved):
    for content in (saved({"a": range(400), "b": range(400)}), dbf(), dbc(dbf())):
        with pytest.raises(DataError, match=r"limits\.columns"):
            read(content, limits={"columns": 1})
        with pytest.raises(DataError, match=r"limits\.memory"):
            read(content, limits={"memory": 50})
        for end in (60, len(content) * 3 // 4):
            with pytest.raises(DataError, match="damaged"):
                read(content[:end])
    with pytest.raises(DataError, match=r"limits\.unpacked"):
        read(dbc(dbf()), limits={"unpacked": 100})


@pytest.mark.parametrize("version", [114, 117, 118])
def test_stata_periods_and_small_floats(cells, version):
    periods = {"td": "2024-02-29", "tw": "2024-01-08", "tm": "1959-11-01", "tq": "2024-04-01", "th": "2024-07-01"}
    frame = pd.DataFrame({key: [pd.Timestamp(day), pd.NaT] for key, day in periods.items()})
    frame = frame.assign(x=np.float32([5.1, np.nan]), nome=["Belém", "Pará"])
    frame.to_stata(content := io.BytesIO(), convert_dates={key: key for key in periods}, version=version)
    expected = {key: [day, None] for key, day in periods.items()}
    assert cells(content.getvalue()) == {"index": [0, 1], **expected, "x": [5.1, None], "nome": ["Belém", "Pará"]}


def test_file_that_crashes_the_library_is_refused(read, monkeypatch, tmp_path):
    (tmp_path / "pyreadstat.py").write_text("import os; os._exit(139)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(DataError, match="its variables cannot be read"):
        read(b"$FL2@(#) SPSS")


def test_declared_missing_values(cells, tmp_path):
    frame = pd.DataFrame({"a": [1.5, 98, 99], "t": [time(13, 5)] * 3})
    pyreadstat.write_sav(frame, tmp_path / "a", missing_ranges={"a": [{"lo": 98, "hi": 99}]})
    assert cells(tmp_path / "a") == {"a": [1.5, None, None], "t": ["13:05:00"] * 3}
    pyreadstat.write_dta(pd.DataFrame({"a": [1.5, "a", 2.0]}), tmp_path / "b", missing_user_values={"a": ["a"]})
    assert cells(tmp_path / "b") == {"a": [1.5, None, 2]}


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (zipped({"word/document.xml": "", "[Content_Types].xml": ""}), "a Word document"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600) + "WordDocument".encode("utf-16-le"), "a Word document"),
        (zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": ""}), "OpenDocument text"),
        (gzip.compress(b"RDX3\nX\n\0\0\0\3"), "RData"),
        (gzip.compress(b"X\n\0\0\0\3\0\4"), "RDS"),
        (bytes(12) + b"\xc2\xea\x81\x60", "SAS"),
        (b"SQLite format 3\0", "SQLite"),
        (b"\0\0\x27\x0a" + bytes(96), r"shapefile.*\.dbf"),
        (b"CDF\1\0\0", "NetCDF"),
        (b"\x89HDF\r\n", "HDF"),
        (b"\xff\xd8\xff\xe0", "a picture"),
        (b"7z\xbc\xaf\x27\x1c", "7z.*Unpack"),
        ('<?xml version="1.0"?>\n<Workbook xmlns="urn:x"><Table/></Workbook>', "Excel 2003 XML"),
    ],
    ids=range(13),
)
def test_other_formats_are_named(read, content, kind):
    with pytest.raises(DataError, match=kind):
        read(content)


@pytest.mark.parametrize("header", ["CDF,b", "BM,b", "GRIB,b", "ID3,b", "<DATE>,<OPEN>", "BZh1,b", "Obj,b"])
def test_text_that_starts_like_another_format_is_text(cells, header):
    assert list(cells(f"{header}\n1,2\n3,4\n")) == header.split(",")


@pytest.mark.parametrize("level", range(1, 10))
def test_every_level_of_bzip2(cells, level):
    content = bz2.compress(b"a,b\n1,2\n", level)
    assert cells(content) == {"a": [1], "b": [2]}
    with pytest.raises(DataError, match="cannot be unpacked"):
        cells(content[:14] + bytes(40))


def test_deflate64_is_named(read):
    content = bytearray(zipped({"a.csv": "a,b\n1,2\n"}))
    content[8] = content[content.index(b"PK\1\2") + 10] = 9
    with pytest.raises(DataError, match=r"Deflate64.*Unpack it first"):
        read(bytes(content))


@needs_public_data
@pytest.mark.parametrize("name", ["olinda1.dbf", "sids.dbc", "iris.dta", "iris.sav"])
def test_public_files_need_no_settings(read, name):
    records = json.loads((PUBLIC_DATA / "expected-more.json").read_text("utf-8"))
    expected = next(record for record in records if record["path"].endswith(name))
    table = read(PUBLIC_DATA / expected["path"]).table
    assert table.shape == (expected["rows"], expected["columns"])
    for check in expected["checks"]:
        column = table[check["column"]]
        assert column.count() == check["non_null"]
        assert column.sum() == check["sum"] if "sum" in check else column[0] == check["first"]
