"""Matching column names despite letter case, spacing and Unicode form, and what a name says of its column."""

import re
import unicodedata
from collections.abc import Iterable

from igarape.core.errors import DataError, listed, nearest
from igarape.core.spellings import fold
from igarape.core.text import Label, text

_CODE_WORDS = re.compile(
    r"cod|code|codes|codigo\w*|geocod\w*|geocode|codmun\w*|coduf|codibge|id|cep|zip|zipcode|postcode|fips"
    "|cnae|cbo|ncm|cfop|cid|icd|cnes|ddd"
)
_CODE_PREFIX = re.compile(r"(?:(?i:cd)|CO|TP)_(?!(?i:pp[mb]|[mu]g|aqi|gt|conc|level|emis))[^\W\d_]{2}|(?i:ibge)$")
"""As in `CD_MUN` and `CO_UF`, but not for cadmium or carbon monoxide."""
_QUANTITY_WORDS = re.compile(
    "qt|qtd|qtde|quantidade|quantity|qty|count|contagem|total|sum|soma|mean|media|avg|lines|linhas|coverage|length"
    "|valor|vl|vlr|value|amount|preco|price|custo|cost|renda|income|salario|salary|taxa|rate|ratio|pct|percent"
    "|peso|weight|altura|height|temp|temperatura|temperature|chuva|rain|nota|score|rating|idade|age|mg|kg|km|mm|cm"
)
_CYCLE = re.compile(r"_(?:season|clock)_(?:sin|cos)(?:_|$)")


def find_column(name: str, columns: Iterable[str]) -> str | None:
    """Return the column that `name` means: the one spelt so, else the only one that folds alike."""
    present = list(columns)
    if name in present:
        return name
    alike = [column for column in present if fold(column) == fold(name)]
    if len(alike) > 1:
        raise DataError(
            text(
                "'{name}' could mean any of the columns {alike}. Spell it exactly as one of them.",
                name=name,
                alike=listed(alike),
            )
        )
    return alike[0] if alike else None


def require_column(name: str, columns: Iterable[str], where: Label) -> str:
    """Like `find_column`, but a missing column stops with a message that opens with `where`."""
    present = list(columns)
    found = find_column(name, present)
    if found is None:
        raise DataError(
            text("{where}: there is no column '{name}'. {hint}", where=where, name=name, hint=nearest(name, present))
        )
    return found


def respellings(columns: Iterable[str], names: Iterable[str]) -> dict[str, str]:
    """Return the renaming that gives `columns` the spelling of `names`, where the two differ."""
    present, wanted = list(columns), list(names)
    found = {name: find_column(name, present) for name in wanted}
    return {column: name for name, column in found.items() if column is not None and column not in wanted}


def is_never_data(path: str) -> bool:
    """Whether a path with slashes is a hidden file's, a system's, or the lock that Office leaves beside a workbook."""
    return bool(re.search(r"(^|/)(\.[^./]|~\$|__MACOSX/|(desktop\.ini|thumbs\.db)$)", path, re.IGNORECASE))


def natural_order(name: object) -> list[str | int]:
    """A sort key that puts `part2` before `part10`."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"(\d+)", str(name)))]


def words_of(name: str) -> set[str]:
    """Return the words of a name such as `CustomerID` or `nº_matrícula`, in lower case and without accents."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", plain)}


def is_quantity_name(name: str) -> bool:
    """Whether a name such as `preco` or `total_mm` says that its column measures or counts something."""
    return any(map(_QUANTITY_WORDS.fullmatch, words_of(name)))


def is_code_name(name: str) -> bool:
    """Whether a name says that its column holds codes. `COD` alone is the chemical oxygen demand.

    >>> [is_code_name(name) for name in ("codigo_bairro", "CD_MUN", "cod_renda", "lines_of_code", "COD (mg/L)")]
    [True, True, True, False, False]
    """
    if _CODE_PREFIX.match(name) or re.match(r"(?i)c[oó]d(igo)?[_.]|c[oó]digo ", name):
        return not words_of(name) & {"mg", "ppm"}
    return name != "COD" and any(map(_CODE_WORDS.fullmatch, words_of(name))) and not is_quantity_name(name)


def is_cycle_name(name: str) -> bool:
    """Whether a column is a sine or a cosine that the `calendar` step made, or a lag of one."""
    return _CYCLE.search(name) is not None


def slug(name: str) -> str:
    """Return a name in small ASCII letters, digits and dashes, as Prefect wants its keys.

    >>> slug("Chuva e Vazão")
    'chuva-e-vazao'
    """
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall("[a-z0-9]+", plain))
