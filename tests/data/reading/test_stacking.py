"""Several files as one table."""

import pytest

from igarape.core.errors import DataError


def test_headers_encodings_and_spellings_may_differ(cells):
    old = "DATA (YYYY-MM-DD);Região;Chuva\n2018-12-31;São;1,5\n".encode("cp1252")
    new = "chuva,Data,REGIAO\n2.5,31/01/2019,São\n"
    assert cells(old, new) == {
        "DATA (YYYY-MM-DD)": ["2018-12-31", "2019-01-31"],
        "Região": ["São"] * 2,
        "Chuva": [1.5, 2.5],
    }


def test_one_file_settles_what_another_leaves_in_doubt(cells):
    table = cells("d;n;c\n01/02/2024;1.234;12\n", "d;n;c\n31/01/2024;2,5;007\n")
    assert table == {"d": ["2024-02-01", "2024-01-31"], "n": [1234, 2.5], "c": ["012", "007"]}


def test_column_that_one_file_lacks_is_blank_there(cells, said):
    files = "a,b\n1,x\n", "a,c\n2,2024-01-31\n"
    assert cells(*files) == {"a": [1, 2], "b": ["x", None], "c": [None, "2024-01-31"]}
    assert "'b': not in file2" in said(*files)


def test_aliases_name_the_column_whichever_files_are_there(cells, said):
    aliases = {"rain": ["chuva", "precipitação (mm)"]}
    files = "k,Chuva\nx,1\n", "k,precipitação (mm)\ny,2\n"
    assert cells(*files, aliases=aliases, columns=["rain"]) == {"rain": [1, 2]}
    assert cells(files[1], aliases=aliases, types={"rain": "text"})["rain"] == ["2"]
    assert said(*files, aliases=aliases) == ""


def test_changed_unit_label_is_a_warning_and_a_changed_scale_stops(read, cells, said):
    hectares, relabelled, rescaled = "k,area (ha)\nx,500\n", "k,area (hect.)\ny,400\n", "k,area (km2)\ny,4\n"
    assert "Check that the unit" in said(hectares, relabelled)
    with pytest.raises(DataError, match="unit may differ"):
        read(hectares, rescaled)
    with pytest.raises(DataError, match="unit may differ"):
        read(rescaled, inferred_schema=read(hectares).inferred_schema)
    assert list(cells(hectares, rescaled, aliases={"area (ha)": [], "area (km2)": []})) == [
        "k",
        "area (ha)",
        "area (km2)",
    ]


def test_unrelated_files_stop(read):
    with pytest.raises(DataError, match="file2 shares no column with file1"):
        read("a,b\n1,2\n", "c,d\n3,4\n")
