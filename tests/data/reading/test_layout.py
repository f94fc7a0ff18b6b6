"""Separators, encodings, headers, footers and irregular rows."""

import pytest

from igarape.core.errors import DataError

PLAIN = "cidade,ano,chuva\nMaués,2020,1.5\nTefé,2021,20.25\nCoari,2022,3\n"
TABLE = {"cidade": ["Maués", "Tefé", "Coari"], "ano": [2020, 2021, 2022], "chuva": [1.5, 20.25, 3]}
BRAZILIAN = PLAIN.replace(",", ";").replace(".", ",")
HEADER, BODY = PLAIN.split("\n", 1)

SAVED = {
    "windows": PLAIN.replace("\n", "\r\n"),
    "old mac": PLAIN.replace("\n", "\r"),
    "doubled line ends": PLAIN.replace("\n", "\r\r\n"),
    "no last line end": PLAIN.strip(),
    "end-of-file mark": PLAIN + "\x1a",
    "byte-order mark": "\ufeff" + PLAIN,
    "decomposed accents": PLAIN.replace("é", "e\u0301"),
    "cp1252": BRAZILIAN.encode("cp1252"),
    "utf-16": PLAIN.replace(",", "\t").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + PLAIN).encode("utf-16-be"),
    "utf-32": PLAIN.encode("utf-32"),
    "bars": PLAIN.replace(",", "|"),
    "spaces after separators": PLAIN.replace(",", ", "),
    "spaces around quotes": '"cidade" , "ano", "chuva"\n' + BODY,
    "aligned": PLAIN.replace(",", "    "),
    "aligned with decimal commas": BRAZILIAN.replace(";", "   "),
    "ruled header": f"{HEADER}\n------,---,-----\n{BODY}".replace(",", "  "),
    "excel hint": "sep=;\n" + BRAZILIAN,
    "closing separators": BRAZILIAN.replace("\n", ";\n"),
    "closing separator in the header": f"{HEADER},\n{BODY}",
    "closing separator in the rows": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "closing separator in one row": PLAIN.replace("20.25", "20.25,"),
    "blank rows": PLAIN.replace("\nTefé", "\n\n  \n,,\nTefé") + ",,\n\n",
    "title": "Chuva no Amazonas, por ano\n" + PLAIN,
    "padded titles": "Chuva;;\nEm mm;;\n;;\n" + BRAZILIAN,
    "labelled lines": "ESTAÇÃO:;MANAUS\nLATITUDE:;-3,1\nALTITUDE:;61,25\nUF:;AM\nANO:;2020\n" + BRAZILIAN,
    "export details": "Report,Rain\nRows,3\nDate,2024-01-31\n" + PLAIN,
    "comments": "# rain, by year, in mm\n# second, line\n" + PLAIN,
    "commented header": "# About\n# cidade ano chuva\n" + BODY.replace(",", " "),
    "units": f"{HEADER}\n,,mm\n{BODY}",
    "dashes for units": f"{HEADER}\n,-,-\n{BODY}",
    "small table above": "lat,lon,alt,zone\n1.5,2.5,3,GMT\n\n" + PLAIN,
    "groups": ",Medidas,\n" + PLAIN,
    "source line": PLAIN + "Fonte: INMET, 2024\n",
    "padded notes": PLAIN + ",,\nDados sujeitos a revisão,,\nConsulte o portal,,\n",
    "total": PLAIN + "Total,,24.75\n",
    "total and source": BRAZILIAN + "TOTAL GERAL;6063;24,75\nFonte: INMET;;\n",
    "two blocks": PLAIN.replace("Coari", f"\nOutra região\n{HEADER}\nCoari"),
    "code fence": f"```csv\n{PLAIN}```\n",
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_ordinary_ways_of_saving_give_the_same_table(cells, content):
    assert cells(content) == TABLE


@pytest.mark.parametrize("way", ["total", "source line", "two blocks", "units", "groups", "small table above"])
def test_every_row_left_out_is_reported(said, way):
    assert "left out" in said(SAVED[way]).lower()


def test_clean_table_has_no_findings(said):
    assert said(PLAIN) == said(BRAZILIAN) == ""


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("x\n1\n2\n", {"x": [1, 2]}),
        ("# Exported: today\n# Rows: two\nx\n1\n2\n", {"x": [1, 2]}),
        ("valor\n1,5\n2,25\n3\n", {"valor": [1.5, 2.25, 3]}),
        ("valor total\nR$ 1.200,50\nR$ 3,00\n", {"valor total": [1200.5, 3]}),
        ("quando\n2024-01-31 10:00\n", {"quando": ["2024-01-31 10:00:00"]}),
        ("unit,n\nkg,\ng,2\n", {"unit": ["kg", "g"], "n": [None, 2]}),
        ("nome\nSão Paulo\nRio, RJ\nBelo Horizonte\n", {"nome": ["São Paulo", "Rio, RJ", "Belo Horizonte"]}),
        ("texto\noi, tudo bem\nsim, e aí\nok, até\n", {"texto": ["oi, tudo bem", "sim, e aí", "ok, até"]}),
        ("rua\nRua 1\nRua 22\n", {"rua": ["Rua 1", "Rua 22"]}),
        ("a,b\n1,5\n2,25\n", {"a": [1, 2], "b": [5, 25]}),
        ("k,a,b\nA,ab,ab\nB,5,6\nC,7,8\n", {"k": ["A", "B", "C"], "a": ["ab", "5", "7"], "b": ["ab", "6", "8"]}),
        ("a,b\n", {"a": [], "b": []}),
        ("a\n", {"a": []}),
        ("UF:;AM\nALT:;61,2\nData;Chuva, total;Vento;\n", {"Data": [], "Chuva, total": [], "Vento": []}),
        ("1,2.5\n3,4.5\n", {"column 1": [1, 3], "column 2": [2.5, 4.5]}),
        ("a,b\n1,\n2,\n", {"a": [1, 2], "b": [None, None]}),
        ("a,b\n,x\n,y\n3,z\n", {"a": [None, None, 3], "b": ["x", "y", "z"]}),
        (",x\n0,5\n1,7\n", {"column 1": [0, 1], "x": [5, 7]}),
        ("país,2019,2020\nPeru,1,2\nChile,3,4\n", {"país": ["Peru", "Chile"], "2019": [1, 3], "2020": [2, 4]}),
        ("país,2020\nPeru,1\nChile,3\n", {"país": ["Peru", "Chile"], "2020": [1, 3]}),
        ("loja,vendas\nA,2000\nB,35\nC,7\n", {"loja": ["A", "B", "C"], "vendas": [2000, 35, 7]}),
        ("a,b,c,d\n1,2,3,4\n5,6,7,9\n", {"a": [1, 5], "b": [2, 6], "c": [3, 7], "d": [4, 9]}),
        ("id,tags\n1,a|b\n2,c|d\n", {"id": [1, 2], "tags": ["a|b", "c|d"]}),
        ("cor,n\n#ff0000,1\n#00ff00,2\n", {"cor": ["#ff0000", "#00ff00"], "n": [1, 2]}),
        ("#,nome\n1,a\n2,b\n", {"#": [1, 2], "nome": ["a", "b"]}),
        ("nome,n\nA,1\nB,2\nSão Tomé,\n", {"nome": ["A", "B", "São Tomé"], "n": [1, 2, None]}),
        ("risco,n\nalta,1\nbaixa,2\nmédia,3\n", {"risco": ["alta", "baixa", "média"], "n": [1, 2, 3]}),
        ("sexo,n\nTotal,3\nF,1\nTotal,5\n", {"sexo": ["Total", "F", "Total"], "n": [3, 1, 5]}),
        (
            "uf  cidade     n\nAM  São Paulo  1\nPA  Belém      2\n",
            {"uf": ["AM", "PA"], "cidade": ["São Paulo", "Belém"], "n": [1, 2]},
        ),
        ('a,b\n"x\ny, z",1\n"5"" pipe",2\n', {"a": ["x\ny, z", '5" pipe'], "b": [1, 2]}),
        ('k\tt\na\t"open\nb\tplain\nc\tclosed"\n', {"k": ["a", "b", "c"], "t": ['"open', "plain", 'closed"']}),
        ("v\n€1\n€2\n", {"v": [1, 2]}),
    ],
)
def test_small_tables_that_invite_a_wrong_guess(cells, content, expected):
    assert cells(content) == expected


def test_texts_with_no_label_yet_are_not_notes(cells):
    texts = ["ok", "* a message that is a good deal longer than the others", "fine then"]
    assert cells("text,label\n" + "".join(f"{text},\n" for text in texts))["text"] == texts


def test_rows_of_a_header_are_joined_when_no_one_names_every_column(cells):
    table = cells("Lugar;2019;;2020;\n;H;M;H;M\nA;1;2;3;4\nB;5;6;7;9\n")
    assert list(table) == ["Lugar", "2019 / H", "2019 / M", "2020 / H", "2020 / M"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "line 3: found 2 fields where the table has 3"),
        ("a,b,c\n1,2,3\n4,5,6\n7,8", "line 4: found 2 fields"),
        ("a,b,c\n1,2,3\n4,5,6\n7", "line 4: found 1 field"),
        ("a,b,c\n1,2\n4,5,6\n7,8,9\n", "line 2: found 2 fields"),
        ("a,b,c\n1,2,3,4\n4,5,6\n7,8,9\n", "line 2: found 4 fields"),
        ("a,b\nx,1,5\ny,2,5\n", "line 2: found 3 fields.*needs quotes"),
        ("a;b;c;\n1;2;3;\n4;6;\n7;8;9;\n", "line 3: found 2 fields"),
        ('a,b\n"x\ny",1\n2\n3,4\n', "line 4"),
        ("a,b,c\nx,y,1\nx,y,2\nSão Paulo\n", "line 4: found 1 field"),
        ('"a" "b"\n"1" 5.1 3.5\n"2" 4.9 3\n', "line 2: found 3 fields"),
        ("", "empty"),
        (" \n\n", "empty"),
        ("<!DOCTYPE html><html><body>Erro 404</body></html>", "web page"),
        (b"%PDF-1.7", "a PDF"),
        (bytes(range(256)) * 4, "not"),
        ("a,b\né,1\n".encode() + b"x,2\n" * 30_000 + "é,3\n".encode("latin-1"), "line 30003: this is not utf-8"),
    ],
    ids=range(16),
)
def test_refusals_name_the_cause(read, content, message):
    with pytest.raises(DataError, match=message):
        read(content)


def test_ragged_rows_can_be_padded_or_dropped(cells, said):
    content = "a,b,c\n1,2,x\n4,y\n6,7,z\n"
    assert cells(content, ragged="pad") == {"a": [1, 4, 6], "b": [2, None, 7], "c": ["x", None, "z"]}
    assert cells(content, ragged="drop")["a"] == [1, 6]
    assert "line 3" in said(content, ragged="pad")
    assert "line 3" in said(content, ragged="drop")


@pytest.mark.parametrize("row", ["2024;{};{}", "AM;{};{}", "{1};{0};AM"])
@pytest.mark.parametrize(
    "numbers", ["10|25|7|42", "1.200,5|30|800,25|2.030,75", "950|1.200.000|-|30|1.200.980", "950|1 200|30|2 180"]
)
def test_a_closing_total_is_left_out_wherever_its_label_stands(read, said, row, numbers):
    *parts, total = numbers.split("|")
    body = "a;b;c\n" + "".join(row.format(f"town {name}", n) + "\n" for name, n in zip("wxyz", parts, strict=False))
    assert len(read(body + row.format("Total", total)).table) == len(parts)
    assert "of the others: 'Total'" in said(body + row.format("Total", total))
    assert len(read(body + row.format("Total", parts[0])).table) == len(parts) + 1


def test_every_guess_can_be_set(cells):
    assert cells("x:y\n1:2\n", separator=":") == {"x": [1], "y": [2]}
    assert cells("a,b\nc,d\n", header="none", names=["p", "q"]) == {"p": ["a", "c"], "q": ["b", "d"]}
    assert cells("a,b\nc,d\n1,2\n", header=2) == {"c": [1], "d": [2]}
    assert cells("a,b\nc,d\n1,2\n", header="1-2") == {"a / c": [1], "b / d": [2]}
    assert cells("a,b\nx,1\nTotal,1\n", footer=0)["a"] == ["x", "Total"]
    assert cells("a,b\nx,1\ny,2\n-99\n\n", footer=1)["a"] == ["x", "y"]
    assert cells('a,b\n"x",1\n', quote="none")["a"] == ['"x"']
    assert cells("a\nSão\n".encode("cp850"), encoding="cp850") == {"a": ["São"]}


def test_lines_above_the_header_become_columns(read, cells):
    content = "Tabela 7\nESTAC?O:;MANAUS\nCODIGO (WMO):;A101\nLatitude: -3,5\na;b;c\n1;2;3\n"
    above = {"title": 1, "station": "estação", "code": "CODIGO", "lat": "latitude"}
    made = {"title": ["Tabela 7"], "station": ["MANAUS"], "code": ["A101"], "lat": [-3.5], "file": ["file1"]}
    assert cells(content, above=above, file_column="file") == {"a": [1], "b": [2], "c": [3], **made}
    with pytest.raises(DataError, match=r"'above' asks for 'UF'.*Latitude"):
        read(content, above=["UF"])


def test_doubtful_layouts_have_findings(said):
    assert said("texto;n\nthat\x92s it;1\n") == ""
    assert "from line 3" in said("x\n1\n\n2\n")
    assert "No header" in said("1,2.5\n3,4.5\n")
    assert "single column" in said('"a;b;c"\n"1;2;3"\n')
    assert "Row 1 is the sum" in said("uf,n\nBrasil,150\nA,10\nB,20\nC,30\nD,40\nE,50\n")


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        *((old, word) for old in ("cp850", "mac-roman") for word in ("São Paulo", "Belém", "Conceição", "Tefé")),
        *(("cp1250", "Wrocław"), ("cp1251", "Москва"), ("utf-16-le", "Coari"), ("utf-16-be", "Maués")),
    ],
)
def test_another_encoding_is_refused_or_shown_as_it_was_read(cells, read, said, encoding, word):
    content = f"cidade;n\n{word};1\n".encode(encoding)
    try:
        complaint = str([str(each) for each in read(content).decisions])
    except DataError as error:
        complaint = str(error)
    assert "encoding" in complaint
    assert cells(content, encoding=encoding)["cidade"] == [word]
    assert "encoding" not in said(content, encoding=encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_signs_and_accents_are_no_sign_of_a_wrong_encoding(read, encoding):
    words = ["°C", "m²", "µg/m³", "Nº 1ª", "AÇÃO", "d’Água", "“é”", "US£5", "¿Qué?", "Größe", "œuf", "a – b…"]
    reading = read("\n".join(["texto;n", *(f"{word};1" for word in words * 2000)]).encode(encoding))
    assert (reading.table["texto"].tolist(), reading.findings) == (words * 2000, [])


def test_a_first_row_of_words_is_a_header_only_with_a_finding_or_with_evidence(cells, said):
    names = "Ana;Manaus\nRui;Belém\nLia;Coari\n"
    assert "Line 1 ('Ana Manaus')" in said(names)
    assert said(names, header=1) == ""
    assert len(cells(names, header="none")["column 1"]) == 3
    assert said("nome;uf\n" + "".join(f"{name};{uf}\n" for name in "abcdef" for uf in ("AM", "PA"))) == ""
