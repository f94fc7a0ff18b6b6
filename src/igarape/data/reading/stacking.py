"""Finding the same column in files whose headers differ, and in a new file what training had."""

import json
from collections import defaultdict
from collections.abc import Callable

import pyarrow as pa

from igarape.core.errors import DataError, listed
from igarape.core.findings import Finding, note, warning
from igarape.core.spellings import fold
from igarape.core.text import text
from igarape.data.reading.cells import as_text, spread
from igarape.data.reading.labels import letters, stem, tidy
from igarape.data.reading.numbers import Numerals
from igarape.data.reading.quantities import typical_size
from igarape.data.reading.raw_table import ColumnFormat, RawTable, Request

Spellings = dict[str, list[str]]
"""Each column's name, and all the headers that it has had."""
_UNLIKE_SCALES = 8


def align(parts: list[RawTable], request: Request) -> tuple[Spellings, list[Finding]]:
    """Give every part's columns their common names: training's, else the study's, else the first file's."""
    spellings: Spellings = {name: [name, *rule.aliases] for name, rule in request.rules.items()}
    for name, others in request.settings.aliases.items():
        spellings[name] = [*spellings.get(name, [name]), *others]
    seen: dict[str, tuple[RawTable, int]] = {}
    findings = []
    for part in parts:
        written = list(part.names)
        _apply_names(part, request)
        matched = _match(part.names, spellings)
        for position, (name, key) in matched.items():
            if key not in (tidy, fold):
                findings.append(_alias_finding(part.names[position], name, key))
            if key is stem:
                size = _typical_size(*seen[name]) if name in seen else request.rules.get(name, ColumnFormat()).size
                _require_like_scale(part, position, name, size)
        own = list(part.names)
        part.names = [matched[position][0] if position in matched else name for position, name in enumerate(own)]
        _require_distinct(part, own)
        if seen and not seen.keys() & set(part.names):
            raise DataError(
                text(
                    "{name} shares no column with {first}, so they cannot be stacked: it has {names}. Narrow the "
                    "pattern that finds the files, or pair the columns with 'aliases'.",
                    name=part.label,
                    first=parts[0].name,
                    names=listed(part.names),
                )
            )
        for position, name in enumerate(part.names):
            headers = [own[position]] if part.headerless else [own[position], written[position]]
            spellings[name] = list(dict.fromkeys([*spellings.get(name, [name]), *headers]))
            seen.setdefault(name, (part, position))
    findings = list({finding.text.say(): finding for finding in findings}.values())
    return {name: spellings[name] for name in seen}, findings + _absences(parts, list(seen))


def _apply_names(part: RawTable, request: Request) -> None:
    names, count = request.settings.names, len(part.headers)
    if names is None or not (part.headerless or request.insists("names")):
        return
    if len(names) != count and not (request.predicting and count < len(names)):
        raise DataError(
            text(
                "{name} has {count} columns, and 'names' lists {n}. Give a name to each.",
                name=part.label,
                count=count,
                n=len(names),
            )
        )
    part.names[:count] = names[:count]
    part.headers = names[:count] if part.headerless else part.headers


def _match(names: list[str], known: Spellings) -> dict[int, tuple[str, Callable[[str], str]]]:
    """Pair names with known columns, by ever looser likeness, wherever each has only one partner."""
    matched: dict[int, tuple[str, Callable[[str], str]]] = {}
    for key in (tidy, fold, letters, stem):
        taken = {name for name, _ in matched.values()}
        ours, theirs = defaultdict(list), defaultdict(set)
        for position, name in enumerate(names):
            if position not in matched:
                ours[key(name)].append(position)
        for name in known.keys() - taken:
            for spelling in known[name]:
                theirs[key(spelling)].add(name)
        for shared in sorted(ours.keys() & theirs.keys(), key=lambda shared: ours[shared]):
            if len(ours[shared]) == len(theirs[shared]) == 1 and not theirs[shared] & taken:
                matched[ours[shared][0]] = min(theirs[shared]), key
                taken |= theirs[shared]
    return matched


def _require_distinct(part: RawTable, own: list[str]) -> None:
    if len(set(part.names)) < len(part.names):
        name = next(name for name in part.names if part.names.count(name) > 1)
        twins = listed(spelling for spelling, common in zip(own, part.names, strict=True) if common == name)
        raise DataError(
            text(
                "{name}: two columns would be called '{column}' ({twins}). Check 'names' and 'aliases'.",
                name=part.label,
                column=name,
                twins=twins,
            )
        )


def _alias_finding(spelling: str, name: str, key: Callable[[str], str]) -> Finding:
    if key is letters or stem(name) == letters(name) or stem(spelling) == letters(spelling):
        return note("alias", "Column '{spelling}' was taken for '{name}'.", spelling=spelling, name=name)
    return warning(
        "alias-unit",
        "Column '{spelling}' was taken for '{name}', and its values were not converted. Check that the unit is the "
        "same, and confirm it with 'aliases', or list both names there to keep them apart.",
        spelling=spelling,
        name=name,
    )


def _require_like_scale(part: RawTable, position: int, name: str, expected: float) -> None:
    """A changed label is one thing, and a changed unit is another."""
    spelling, size = part.names[position], _typical_size(part, position)
    if size and expected and not 1 / _UNLIKE_SCALES < size / expected < _UNLIKE_SCALES:
        apart = json.dumps({name: [], spelling: []}, ensure_ascii=False)
        raise DataError(
            text(
                "{name}: '{spelling}' looks like the column '{column}', but its values are about {size:.4g} against "
                "{expected:.4g}, so the unit may differ. To keep the columns apart, set 'aliases: {apart}'; to take "
                "them as one, 'aliases: {together}'.",
                name=part.label,
                spelling=spelling,
                column=name,
                size=size,
                expected=expected,
                apart=apart,
                together=json.dumps({name: [spelling]}, ensure_ascii=False),
            )
        )


def _typical_size(part: RawTable, position: int) -> float:
    numerals = Numerals.of(as_text(pa.chunked_array([spread(part.columns[position], 5000)])).combine_chunks())
    return typical_size(numerals.read("," if numerals.proving(",").any() else ".")[0])


def _absences(parts: list[RawTable], names: list[str]) -> list[Finding]:
    lacking: dict[tuple[str, ...], list[str]] = defaultdict(list)
    present = [set(part.names) for part in parts]
    for name in names:
        if files := tuple(part.name for part, own in zip(parts, present, strict=True) if name not in own):
            lacking[files].append(f"'{name}'")
    # Files that cross the same rows with the same categories differ only in which of these had cases.
    crossed = all(
        part.publisher.tabulates and part.names[0] == parts[0].names[0] and "Total" in part.names for part in parts
    )
    return [
        note(
            "absent-categories",
            "{columns}: not in {files}, whose rows are blank there. TabNet omits a column that has no cases.",
            columns=columns,
            files=list(files),
        )
        if crossed
        else warning(
            "absent-columns",
            "{columns}: not in {files}, whose rows are blank there. If a name changed, pair the two with 'aliases'.",
            columns=columns,
            files=list(files),
        )
        for files, columns in lacking.items()
    ]
