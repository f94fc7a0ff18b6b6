"""The 27 federative units, by IBGE's code."""

from igarape.core.spellings import loose_key

_UNITS = """
11 RO Rondônia; 12 AC Acre; 13 AM Amazonas; 14 RR Roraima; 15 PA Pará; 16 AP Amapá; 17 TO Tocantins; 21 MA Maranhão;
22 PI Piauí; 23 CE Ceará; 24 RN Rio Grande do Norte; 25 PB Paraíba; 26 PE Pernambuco; 27 AL Alagoas; 28 SE Sergipe;
29 BA Bahia; 31 MG Minas Gerais; 32 ES Espírito Santo; 33 RJ Rio de Janeiro; 35 SP São Paulo; 41 PR Paraná;
42 SC Santa Catarina; 43 RS Rio Grande do Sul; 50 MS Mato Grosso do Sul; 51 MT Mato Grosso; 52 GO Goiás;
53 DF Distrito Federal
"""
_PARTS = [unit.split(maxsplit=2) for unit in _UNITS.split(";")]
ABBREVIATIONS = {int(code): letters for code, letters, _ in _PARTS}
REGIONS = {1: "Norte", 2: "Nordeste", 3: "Sudeste", 4: "Sul", 5: "Centro-Oeste"}
"""By the first digit of a state's code."""
_SPELLINGS = {
    loose_key(spelling): int(code)
    for code, letters, name in _PARTS
    for spelling in (code, letters, name, f"{code} {name}")
}


def state_code(written: str) -> int | None:
    """Return the code of a state that is given by its code, its letters or its name.

    >>> [state_code(each) for each in ("am", "13 Amazonas", "SAO PAULO", "Manaus")]
    [13, 13, 35, None]
    """
    return _SPELLINGS.get(loose_key(written))
