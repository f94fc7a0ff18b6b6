"""Names and labels that differ only by case, accents or spacing, such as `Não` and `NAO`."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable

_ACCENTS = re.compile("[\u0300-\u036f]")
_INNER_SPACES = re.compile(r"(?<=[^\s\d])\s+(?=\S)|(?<=\d)\s+(?=[^\s\d])")
_ANSWERS, _MOST_ANSWERS = {"yes", "si", "sim", "no"}, 6
_SHORTEST_WORD = 3


def fold(name: object) -> str:
    """Return the form in which two spellings of one column's name are equal."""
    return "".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def label_key(label: str) -> str:
    """Return the form in which the spellings of one label are equal. A space between digits counts.

    >>> label_key("São  Paulo") == label_key("SAO PAULO")
    True
    """
    return _INNER_SPACES.sub("", _ACCENTS.sub("", unicodedata.normalize("NFD", label.casefold())))


def loose_key(label: str) -> str:
    """Return a label's letters and digits alone, with no case or accents.

    >>> loose_key("Pingo-d'Água") == loose_key("PINGO D AGUA")
    True
    """
    return re.sub(r"[\W_]", "", label_key(label))


def by_key(labels: Iterable[str]) -> dict[str, list[str]]:
    """Group distinct labels by their key, leaving out codes of a letter or two. Beside `yes`, `no` is a word."""
    groups = defaultdict(list)
    for label in labels:
        groups[label_key(label)].append(label)
    answers = _ANSWERS if len(_ANSWERS & groups.keys()) > 1 and len(groups) <= _MOST_ANSWERS else ()
    return {
        key: alike for key, alike in groups.items() if sum(map(str.isalpha, key)) >= _SHORTEST_WORD or key in answers
    }


def taken_for(labels: Iterable[str], known: Collection[str]) -> dict[str, str]:
    """Return, for each label that is not `known`, the only known one of which it is another spelling, if any.

    >>> taken_for(["AMAZONIA", "Pampa", "am"], ["Amazônia", "AM"])
    {'AMAZONIA': 'Amazônia'}
    """
    exact = set(known)
    others = [label for label in labels if label not in exact]
    groups = by_key(exact) if others else {}
    return {label: alike[0] for label in others if len(alike := groups.get(label_key(label), [])) == 1}


def best_spelling(spellings: Iterable[str]) -> str:
    """Return the one that a careful writer would use: with its accents, capitals and single spaces."""

    def faults(label: str) -> tuple[object, ...]:
        accents = len(_ACCENTS.findall(unicodedata.normalize("NFD", label)))
        return not accents, label.isupper(), not label[:1].isupper(), -accents, -len(label.split()), len(label), label

    return min(spellings, key=faults)


TRUTH = {"true": "1", "false": "0"}


TRUTH_TWINS = {"true": "1", "false": "0", "1": "true", "0": "false"}
"""The two labels of each truth value. One gap makes numbers of a whole column of them."""


def label(value: object) -> str:
    """Spell a category so that 12, 12.0 and "12" are one, while "012" stays another."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
