"""Column names: tidy, distinct, and comparable between one year's file and the next."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from igarape.core.findings import Finding, warning

_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_INVISIBLE = dict.fromkeys(map(ord, "\0\ufeff\u200b"))


def tidy(header: str) -> str:
    """Return a header on one line, in composed Unicode form, without outer spaces."""
    return unicodedata.normalize("NFC", re.sub(r"\s*[^\S ]\s*", " ", header.translate(_INVISIBLE)).strip())


def letters(name: str) -> str:
    """Return what is left of a name without case, accents and punctuation.

    >>> letters("HORA (UTC)") == letters("Hora UTC")
    True
    """
    plain = unicodedata.normalize("NFKD", name).casefold()
    return "".join(character for character in plain if character.isalnum() or character in "%+<>") or name


def stem(name: str) -> str:
    """Like `letters`, and without the unit or format between brackets."""
    return letters(_BRACKETS.sub("", name).strip() or name)


def unnamed(position: int) -> str:
    return f"column {position + 1}"


def distinct_names(headers: Sequence[str]) -> tuple[list[str], list[Finding]]:
    """Name every column. None of those that share a name keeps it, so that a study never picks one by chance."""
    names = [tidy(header) or unnamed(position) for position, header in enumerate(headers)]
    places = defaultdict(list)
    for position, name in enumerate(names):
        places[name].append(position)
    findings = []
    for name, positions in places.items():
        if len(positions) > 1:
            for position in positions:
                names[position] = f"{name} ({unnamed(position)})"
            findings.append(
                warning(
                    "duplicate-header",
                    "Columns {positions} share the name '{name}'. The study can pick each as {names}.",
                    positions=[str(position + 1) for position in positions],
                    name=name,
                    names=[f"'{names[position]}'" for position in positions],
                )
            )
    return names, findings
