"""Exports of TabNet, the tabulator of DATASUS and of the states' health departments."""

import pytest

from tests.paths import PUBLIC_DATA, needs_public_data

TITLES = " Casos de teste - Brasil\nCasos por Região/UF e Ano\nPeríodo:2020-2021\n"
ROWS = (
    '"Região/UF";"2020";"2021";"Total"\n"Norte";3;5;8\n".. Acre";-;5;5\n".. Pará";3;-;3\n'
    '"Sul";7;-;7\n".. Paraná";7;-;7\n"Ignorado";1;1;2\n"Total";11;6;17\n'
)
NOTES = " Fonte: Secretaria de Saúde\n Notas:\n" + " Dados de 2020, 2021 e 2022, sujeitos a revisão; ver;1\n" * 3
TABLE = {
    "Região/UF": ["Acre", "Pará", "Paraná", "Ignorado"],
    "2020": [0, 3, 7, 1],
    "2021": [5, 0, 0, 1],
    "Total": [5, 3, 7, 2],
    "Região": ["Norte", "Norte", "Sul", None],
}


def warnings(reading):
    return [str(finding) for finding in reading.findings if finding.level != "note"]


@pytest.mark.parametrize("content", [TITLES + ROWS + NOTES, TITLES + ROWS + "&\n", ROWS])
def test_only_the_deepest_rows_are_data_and_a_dash_is_zero(read, cells, said, content):
    assert cells(content.encode("latin-1")) == TABLE
    assert warnings(read(content)) == []
    assert "subtotals above indented rows were left out" in said(content)


def test_each_level_has_a_column(cells):
    rows = "Lugar;Casos\nNorte;9\n.. Acre;5\n.... Xapuri;5\n.. Pará;4\n.... Belém;3\n.... Óbidos;1\nTotal;9\n"
    assert cells("Casos segundo Lugar\nPeríodo:2020\n" + rows) == {
        "Lugar": ["Xapuri", "Belém", "Óbidos"],
        "Casos": [5, 3, 1],
        "Lugar (level 1)": ["Norte"] * 3,
        "Lugar (level 2)": ["Acre", "Pará", "Pará"],
    }


def test_subtotals_stay_out_of_chosen_columns_and_of_a_sample(cells):
    assert cells(TITLES + ROWS, columns=["Total"]) == {"Total": TABLE["Total"]}
    drawn = cells(TITLES + ROWS, sample=0.7)
    assert (
        set()
        < set(zip(drawn["Região/UF"], drawn["Região"], strict=True))
        <= set(zip(TABLE["Região/UF"], TABLE["Região"], strict=True))
    )


def test_a_period_alone_does_not_make_a_dash_zero(cells):
    assert cells("Chuva\nPeríodo:2020\nlugar;mm\nA;1\nB;-\nC;3\n")["mm"] == [1, None, 3]


@needs_public_data
def test_nine_years_of_dengue_stack_quietly(read):
    reading = read(*sorted((PUBLIC_DATA / "dengue-mg").glob("*.csv")), above={"year": "Período"})
    towns = reading.table.dropna(subset="Reg Saúde (CIR)")
    yearly = [258_303, 665_415, 61_613, 59_382, 617_372, 148_092, 53_792, 183_180, 705_763]
    assert towns.groupby("year")["Total"].sum().tolist() == yearly
    assert towns.filter(like="Semana").sum(axis=1).tolist() == towns["Total"].tolist()
    assert towns.iloc[:, 0].nunique() == 853
    assert warnings(reading) == []
