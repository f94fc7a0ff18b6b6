"""Translating a query in SIDRA's notation for IBGE's aggregates API, and its reply back to SIDRA's layout.

Both give a list of records whose first holds the labels: `NC`, `NN`, `MC`, `MN`, `V`, and each dimension's code and
name, `D1C`, `D1N` and so on. SIDRA numbers the dimensions in the query's order. The aggregates API always gives place,
period, variable and then the classifications.
"""

import re
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from typing import Self
from urllib.parse import unquote, urlsplit

from igarape.core.errors import DataError, StudyError
from igarape.core.text import text

IBGE_API = "https://servicodados.ibge.gov.br"
SIDRA_HOSTS = ("apisidra.ibge.gov.br", "api.sidra.ibge.gov.br")
"""They answer programs with a browser challenge, so `IBGE_API` is asked in their place."""
Record = dict[str, str]

AGGREGATES = "/api/v3/agregados/"
_CODES = r"\d+(,\d+)*"
_PLACES = rf"(in n\d+ )?{_CODES}"
_NOTATION = {
    "t": (r"\d+", text("the table's number")),
    "n": (rf"all|{_PLACES}(,in n\d+ {_CODES})*", text("codes of places, 'all', or an expression such as 'in n3 13'")),
    "v": (rf"all|allxp|{_CODES}", text("codes of variables, 'all' or 'allxp'")),
    "p": (
        r"all|(first|last)( [1-9]\d*)?|\d+(-\d+)?(,\d+(-\d+)?)*",
        text("periods such as 2020, 2010-2020, last 5 or all"),
    ),
    "c": (rf"all|allxt|{_CODES}", text("codes of categories with commas between them, 'all' or 'allxt'")),
    "f": ("[acn]", text("f/a, f/c or f/n")),
    "h": ("[yn]", text("h/y or h/n")),
    "d": (r"s|\d+|v\d+ \d+(,v\d+ \d+)*", text("a number of decimals, or leave /d/ out")),
    "u": ("n", text("the codes of the extinct places, and leave /u/ out")),
}
"""For each of SIDRA's parameters: the values that can be translated, and what to write in place of another."""


@dataclass(frozen=True)
class Query:
    """One request. `parameters` are SIDRA's, in its order, such as `{"t": "1612", "n3": "13,15", "p": "last 5"}`."""

    where: str
    """The study's key, for messages."""
    portal: str
    parameters: dict[str, str]

    @classmethod
    def from_address(cls, address: str) -> Self | None:
        """Read an address from SIDRA's query builder. Return None for any other."""
        parts = urlsplit(address)
        first, *path = [tidy(unquote(part)) for part in parts.path.strip("/").split("/")]
        if parts.hostname not in SIDRA_HOSTS or first != "values":
            return None
        parameters = dict(zip(path[::2], path[1::2], strict=False))
        whole = 2 * len(parameters) == len(path) and {"t", "n"} <= {_letter(key) for key in parameters}
        if not whole or parts.query.lower() not in ("", "formato=json"):
            raise StudyError(
                text(
                    "source.url: this SIDRA address cannot be translated for IBGE's aggregates API. It needs a table "
                    "(/t/1612), a level (/n3/all) and one value for each parameter. Write the query under 'sidra' "
                    "instead."
                )
            )
        defaults = {key: value for key, value in {"v": "allxp", "p": "last"}.items() if key not in parameters}
        return cls("source.url", IBGE_API, parameters | defaults)

    def address(self) -> str:
        """Return the request to the aggregates API.

        >>> Query("source.url", "", {"t": "1612", "n6": "in n3 13", "v": "214,215", "p": "last 5"}).address()
        '/api/v3/agregados/1612/periodos/-5/variaveis/214|215?localidades=N6[N3[13]]&view=flat'
        """
        self._check()
        table, variables, periods = (self.parameters[key].replace(",", "|") for key in "tvp")
        if periods.startswith("last"):
            periods = f"-{periods[5:] or 1}"
        places = "|".join(_places(level, written) for level, written in self._all("n").items())
        categories = "|".join(f"{key[1:]}[{written.removesuffix('xt')}]" for key, written in self._all("c").items())
        query = f"localidades={places}{'&classificacao=' * bool(categories)}{categories}&view=flat"
        return f"{self.portal}{AGGREGATES}{table}/periodos/{periods.replace(' ', '%20')}/variaveis/{variables}?{query}"

    def as_sidra(self, reply: list[Record]) -> list[Record]:
        """Return the records that SIDRA gives for this query. A reply in another layout is returned as it is."""
        labels, *rows = reply
        sent = ["n", "p", "v", *self._all("c")]
        if labels.get("D3N") != "Variável" or f"D{len(sent)}N" not in labels:
            return reply
        for number, key in enumerate(sent, 1):
            if self.parameters.get(key) == "allxt":
                rows = self._without_total(rows, f"D{number}N", key)
        asked = dict.fromkeys("n" if _letter(key) == "n" else key for key in self.parameters)
        order = [sent.index(key) + 1 for key in asked if key in sent]
        moved = {f"D{new}{end}": f"D{old}{end}" for new, old in enumerate(order, 1) for end in "CN"}
        left_out = {"c": "N", "n": "C"}.get(self.parameters.get("f", "a"))
        keys = [key for key in labels if key[-1] != left_out]
        header = [] if self.parameters.get("h") == "n" else [labels]
        return [{key: row[moved.get(key, key)] for key in keys} for row in header + self._rounded(rows)]

    def _all(self, letter: str) -> dict[str, str]:
        return {key: value for key, value in self.parameters.items() if _letter(key) == letter}

    def _check(self) -> None:
        for key, value in self.parameters.items():
            pattern, advice = _NOTATION.get(_letter(key), ("(?!)", text("the query without it")))
            if not re.fullmatch(pattern, value):
                raise StudyError(
                    text(
                        "{where}: SIDRA's '{key}/{value}' cannot be translated for IBGE's aggregates API. Write "
                        "{advice}.",
                        where=self.where,
                        key=key,
                        value=value,
                        advice=advice,
                    )
                )

    def _without_total(self, rows: list[Record], category: str, key: str) -> list[Record]:
        kept = [row for row in rows if row[category] != "Total"]
        if rows and len(kept) == len(rows):
            raise DataError(
                text(
                    "{where}: '{key}/allxt' leaves out the total, but no category is called Total. List the "
                    "categories' codes, or write 'all'.",
                    where=self.where,
                    key=key,
                )
            )
        return kept

    def _rounded(self, rows: list[Record]) -> list[Record]:
        """Give each value the decimals that `d` asks for: `2` for all variables, or `v63 2,v69 1`."""
        written = self.parameters.get("d", "s")
        by_variable = dict(re.findall(r"v(\d+) (\d+)", written))
        rounded = []
        for row in rows:
            decimals, value = by_variable.get(row["D3C"], written), row["V"]
            if decimals.isdecimal() and re.fullmatch(r"-?\d+(\.\d+)?", value):
                if len(value.partition(".")[2]) < int(decimals):
                    raise DataError(
                        text(
                            "{where}: 'd/{written}' asks for more decimals than IBGE's aggregates API gives, as in "
                            "{value}. Remove it from the address.",
                            where=self.where,
                            written=written,
                            value=value,
                        )
                    )
                value = f"{Decimal(value).quantize(Decimal(10) ** -int(decimals), ROUND_HALF_UP):f}"
            rounded.append(row | {"V": value})
        return rounded


def tidy(written: str) -> str:
    return re.sub(" ?([,-]) ?", r"\1", " ".join(written.lower().split()))


def _letter(key: str) -> str:
    """Return `n` for `n6` and `c` for `c81`. Those two mean nothing without a number."""
    return key[0] if re.fullmatch(r"[nc]\d+", key) else "" if key in ("n", "c") else key


def _places(level: str, written: str) -> str:
    """`n6` and `1302603,in n3 11,12` give `N6[1302603]|N6[N3[11,12]]`."""
    groups = [re.sub(r"in n(\d+) (.+)", r"N\1[\2]", group) for group in re.split(",(?=in )", written)]
    return "|".join(f"{level.upper()}[{group}]" for group in groups)
