"""Recognising a municipality by its name or its code."""

import re
from collections import defaultdict
from dataclasses import dataclass
from difflib import get_close_matches

import pandas as pd

from igarape.core.errors import DataError, listed
from igarape.core.spellings import label, loose_key
from igarape.core.text import text
from igarape.data.places.states import ABBREVIATIONS, state_code

PER_STATE = 100_000
"""A municipality's seven digits, divided by this, are its state's two."""
_CODE = re.compile(r"(\d{6,7})(?!\d)(.*)")
_WITH_STATE = re.compile(r"(.+?)\s*(?:[-–/,]\s*(\w\w)|\((\w\w)\))")
_NAME_COLUMN = re.compile(r"nome|name|(nome|nm|name)(do|of)?mun\w*|municip\w*")


@dataclass(frozen=True)
class Found:
    """What a cell may mean. One code is a match, and several are a name that states share."""

    codes: list[int]
    name: str = ""
    state: int | None = None


class Municipalities:
    """IBGE's list, from its service or from one of its tables."""

    def __init__(self, table: pd.DataFrame) -> None:
        texts = {
            str(name): cells.map(label).astype("str").str.strip()
            for name, cells in table.items()
            if cells.notna().all()
        }
        codes, names = _codes_in(texts), [name for name in texts if _NAME_COLUMN.fullmatch(loose_key(name))]
        names = [name for name in names if not texts[name].str.isdecimal().any()]
        if codes is None or not names:
            raise DataError(
                text(
                    "the list of municipalities must have a column of seven-digit codes and one of names, called "
                    "`nome`, but has {columns}. Give IBGE's territorial table under the step's `source`.",
                    columns=listed(table.columns, most=20),
                )
            )
        self.names: dict[int, str] = dict(zip(codes.astype("int64").tolist(), texts[names[0]], strict=True))
        self._by_digits = {str(code)[:length]: code for code in self.names for length in (6, 7)}
        self._by_name: dict[str, list[int]] = defaultdict(list)
        for code, name in self.names.items():
            self._by_name[loose_key(name)].append(code)

    def find(self, written: str, state: int | None) -> Found:
        """A code outranks a name beside it. A state after the name, as in `Manaus (AM)`, outranks `state`."""
        if coded := _CODE.fullmatch(written := written.strip()):
            code = self._by_digits.get(coded[1])
            return Found([code] if code and state in (None, code // PER_STATE) else [])
        if (parts := _WITH_STATE.fullmatch(written)) and (own := state_code(parts[2] or parts[3])):
            written, state = parts[1], own
        codes = [code for code in self._by_name.get(loose_key(written), ()) if state in (None, code // PER_STATE)]
        return Found(codes, written, state)

    def nearest(self, found: Found) -> str | None:
        """Return the name that is closest to one which was not found."""
        known = {loose_key(name): code for code, name in self.names.items() if found.state in (None, code // PER_STATE)}
        close = get_close_matches(loose_key(found.name), known, n=1, cutoff=0.75)
        return self.in_full(known[close[0]]) if close else None

    def in_full(self, code: int) -> str:
        return f"{self.names[code]} ({ABBREVIATIONS[code // PER_STATE]})"


def _codes_in(texts: dict[str, pd.Series]) -> pd.Series | None:
    """IBGE's population tables part the code in two columns: the state's two digits, and the other five."""

    def of_length(digits: int) -> list[pd.Series]:
        return [cells for cells in texts.values() if cells.str.fullmatch(rf"\d{{{digits}}}").all()]

    for codes in (*of_length(7), *(state + rest for state in of_length(2) for rest in of_length(5))):
        if codes.is_unique and codes.str[:2].astype("int64").isin(ABBREVIATIONS).all():
            return codes
    return None
