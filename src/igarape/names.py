"""Matching column names despite letter case, spacing and Unicode form."""

import unicodedata
from collections.abc import Iterable

from igarape.errors import DataError, listed, nearest


def fold(name: object) -> str:
    """Return the form in which two spellings of one column's name are equal."""
    return "".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def find_column(name: str, columns: Iterable[str]) -> str | None:
    """Return the column that `name` means: the one spelt so, else the only one that folds alike."""
    present = list(columns)
    if name in present:
        return name
    alike = [column for column in present if fold(column) == fold(name)]
    if len(alike) > 1:
        raise DataError(f"'{name}' could mean any of the columns {listed(alike)}. Spell it exactly as one of them.")
    return alike[0] if alike else None


def require_column(name: str, columns: Iterable[str], where: str) -> str:
    """Like `find_column`, but a missing column stops with a message that opens with `where`."""
    present = list(columns)
    found = find_column(name, present)
    if found is None:
        raise DataError(f"{where}: there is no column '{name}'. {nearest(name, present)}")
    return found


def respellings(columns: Iterable[str], names: Iterable[str]) -> dict[str, str]:
    """Return the renaming that gives `columns` the spelling of `names`, where the two differ."""
    present, wanted = list(columns), list(names)
    found = {name: find_column(name, present) for name in wanted}
    return {column: name for name, column in found.items() if column is not None and column not in wanted}
