"""A column of numbers and its decimal mark."""

import numpy as np

from igarape.core.errors import DataError, listed
from igarape.core.findings import note, warning
from igarape.core.text import text
from igarape.data.reading.cells import matches, spread
from igarape.data.reading.column_chunk import HALF_CONVERTED, ColumnChunk, ParseStats
from igarape.data.reading.numbers import Numerals
from igarape.data.reading.raw_table import ColumnFormat, Request
from igarape.data.reading.sentinels import without_sentinels


def proved_mark(chunk: ColumnChunk) -> str | None:
    """Return the decimal mark that most of the chunk's own cells prove."""
    if chunk.stored:
        return None
    counts = {mark: chunk.cells.count(chunk.numerals.proving(mark) & chunk.meant) for mark in ".,"}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


def read_numbers(chunks: list[ColumnChunk], rule: ColumnFormat, request: Request, stats: ParseStats) -> np.ndarray:
    proved = [proved_mark(chunk) for chunk in chunks]
    counted = any(chunk.stored != "number" for chunk in chunks) and _is_counted(chunks, rule)
    arrays = []
    for chunk, own in zip(chunks, proved, strict=True):
        if chunk.stored == "number":
            arrays.append(chunk.column.to_numpy())
        else:
            mark = own or _mark_from_elsewhere(chunk, set(filter(None, proved)), counted, request, stats)
            arrays.append(_read(chunk, mark, request, stats))
    numbers = np.concatenate(arrays) if len(arrays) > 1 else np.require(arrays[0], requirements="W")
    _require_one_unit(chunks, numbers)
    if not request.predicting:
        spelt = [own or min(chunk.part.decimals, default=None) for chunk, own in zip(chunks, proved, strict=True)]
        rule.decimal = next(filter(None, reversed(spelt)), rule.decimal)
    numbers = without_sentinels(numbers, rule, stats)
    rule.size = typical_size(numbers[:: len(numbers) // 5000 + 1])
    return _whole_if_asked(numbers, chunks[0], request)


def typical_size(numbers: np.ndarray) -> float:
    positive = numbers[numbers > 0]
    return float(np.quantile(positive, 0.75)) if len(positive) else 0.0


def _mark_from_elsewhere(
    chunk: ColumnChunk, in_other_files: set[str], counted: bool, request: Request, stats: ParseStats
) -> str:
    """Decide what `1.234` means in a column whose own cells do not say.

    It is `counted` if another file, or training, has whole numbers in the thousands there.
    """
    doubtful = chunk.numerals.doubtful() & chunk.meant
    if not doubtful.any():
        return "."
    example = chunk.cells.values[int(doubtful.argmax())].as_py()
    written, other = (".", ",") if "." in example else (",", ".")
    nearby, given, usual = chunk.part.decimals, chunk.rule.decimal, chunk.part.usual_decimal
    if given and (not request.predicting or request.insists("decimal", "thousands")):
        return given
    counted &= written not in nearby | in_other_files and request.settings.thousands not in ("", " ", "'")
    if counted and other not in nearby | {given} and (given or usual):
        mark = other
    elif given and nearby <= {rule.decimal for rule in request.rules.values()}:
        if given in nearby or usual in (None, given):
            return given
        mark = given
    elif request.settings.thousands in ("", " ", "'"):
        return written
    elif len(nearby) == 1 and (written not in nearby or usual == written or "," in nearby):
        mark = min(nearby)
        if mark == written or not _may_be_coordinates(chunk, doubtful):
            return mark
    elif not nearby and len(in_other_files) == 1:
        return min(in_other_files)
    elif counted or _beside_large_whole_numbers(chunk):
        mark = other
    elif len(nearby) == 1 or (not nearby and usual == written):
        mark = written
    else:
        raise DataError(
            text(
                "{name}: column '{column}' can be read in two ways: {places}. Is '{written}' the decimal mark, or "
                "does it part thousands? Set 'decimal: \"{written}\"' for the first, or 'thousands: \"{written}\"' "
                "for the second.",
                name=chunk.part.label,
                column=chunk.name,
                places=chunk.cells.places(doubtful),
                written=written,
            )
        )
    stats.findings.append(
        warning(
            "number-format",
            "In column '{column}', '{example}' was read with '{mark}' as the decimal mark, which its cells do not "
            "prove. Confirm or change that with 'decimal'.",
            column=chunk.name,
            example=example,
            mark=mark,
        )
    )
    chunk.rule.decimal = chunk.rule.decimal or mark
    return mark


def _may_be_coordinates(chunk: ColumnChunk, doubtful: np.ndarray) -> bool:
    """Whether every value is like `-3.103`. Files with decimal commas often write their latitudes with a point."""
    return bool((doubtful == chunk.meant).all()) and bool(matches(chunk.cells.values, "-.+").any())


def _beside_large_whole_numbers(chunk: ColumnChunk) -> bool:
    """Whether most of a sheet's column is stored as whole numbers, many of them in the thousands."""
    if chunk.cells.numbers is None:
        return False
    stored = chunk.cells.numbers[~np.isnan(chunk.cells.numbers)]
    return len(stored) * 2 > chunk.count() and _are_large_counts(stored)


def _is_counted(chunks: list[ColumnChunk], rule: ColumnFormat) -> bool:
    stored = (spread(chunk.column, 2000).drop_null().to_numpy() for chunk in chunks if chunk.stored == "number")
    return (rule.type == "integer" and rule.size >= 1000) or any(map(_are_large_counts, stored))


def _are_large_counts(numbers: np.ndarray) -> bool:
    return bool(len(numbers) and (numbers == np.floor(numbers)).all() and (abs(numbers) >= 1000).mean() > 0.25)


def _require_one_unit(chunks: list[ColumnChunk], numbers: np.ndarray) -> None:
    """Across all the files, refuse two currencies, and `12%` beside the 0.12 that a spreadsheet stores for it."""
    written = [chunk for chunk in chunks if not chunk.stored and len(chunk.numerals.decorated)]
    said = {"name": written[-1].part.label, "column": written[-1].name} if written else {}
    if len(signs := sorted({sign for chunk in written for sign in chunk.numerals.currencies()})) > 1:
        raise DataError(
            text(
                "{name}: column '{column}' mixes the currencies {signs}. Convert them to one, or set 'types: "
                "{{{column}: text}}'.",
                signs=listed(signs),
                **said,
            )
        )
    if not any(chunk.numerals.percent() for chunk in written):
        return
    signed = np.concatenate(
        [
            np.zeros(each.part.rows, bool) if each.stored else each.cells.per_row(matches(each.cells.values, ".*%.*"))
            for each in chunks
        ]
    )
    sizes = np.abs(numbers)
    if 0 < np.nanmax(sizes[~signed], initial=0) <= 1 and typical_size(sizes[signed]) > 3:
        raise DataError(
            text(
                "{name}: column '{column}' has percentages such as 12% beside shares such as 0.12, as a spreadsheet "
                "stores them. Write them all in one way.",
                **said,
            )
        )


def _read(chunk: ColumnChunk, mark: str, request: Request, stats: ParseStats) -> np.ndarray:
    numerals, cells = chunk.numerals, chunk.cells
    if (strays := chunk.meant & ~numerals.valid[mark]).any():
        marked = text("numbers with '{mark}' as the decimal mark", mark=mark)
        raise chunk.refusal(marked if numerals.any[strays].any() else text("numbers"), strays)
    numbers, whole = numerals.read(mark)
    if cells.numbers is not None:
        millions = matches(cells.values, r"\d{1,3}([.,]\d{3}){2,}") & chunk.meant & (numbers % 1 == 0)
        if millions.any() and (cells.numbers % 1 > 0).any() and np.nanmax(cells.numbers) < 1000:
            raise chunk.refusal(text("numbers"), millions, HALF_CONVERTED)
        numbers = np.where(np.isnan(cells.numbers), numbers, cells.numbers)
        whole = whole and bool((numbers[chunk.meant] % 1 == 0).all())
    numbers[~chunk.meant] = np.nan
    numbers[chunk.zeros] = 0
    stats.gaps.update(cells.stats(chunk.gaps))
    stats.zeros.update(cells.stats(chunk.zeros))
    _say_what_was_stripped(chunk, numerals, mark, request, stats)
    exact = whole and not np.isnan(numbers).any() and abs(numbers).max(initial=0) <= 2**53
    return cells.per_row(numbers.astype(np.int64) if exact else numbers)


def _say_what_was_stripped(
    chunk: ColumnChunk, numerals: Numerals, mark: str, request: Request, stats: ParseStats
) -> None:
    bracketed = numerals.decorated.filter(matches(numerals.decorated, r"\(.*\)"))
    if len(bracketed) and chunk.rule.type is None and matches(bracketed, r"\(\d\d?\)").all():
        stats.findings.append(
            warning(
                "bracketed",
                "In column '{column}', '{example}' was read as a negative number. If it points to a footnote, add it "
                "to 'missing'; if it is a code, give the column the type 'text'.",
                column=chunk.name,
                example=bracketed[0].as_py(),
            )
        )
    if footnoted := numerals.footnoted():
        stats.findings.append(
            note(
                "footnotes",
                "In column '{column}', marks after numbers were taken for footnotes and left out, as in '{example}'.",
                column=chunk.name,
                example=footnoted[0],
            )
        )
    if not request.predicting:
        chunk.rule.percent |= numerals.percent()
        if request.settings.decimal_mark not in (None, mark) and (numerals.proving(mark) & chunk.meant).any():
            stats.findings.append(
                warning(
                    "other-decimal",
                    "Column '{column}' can only be read with '{mark}' as the decimal mark, unlike the study says, and "
                    "was read so.",
                    column=chunk.name,
                    mark=mark,
                )
            )


def _whole_if_asked(numbers: np.ndarray, chunk: ColumnChunk, request: Request) -> np.ndarray:
    """Whole numbers stay so only while they lose nothing: a gap or, at `predict`, a fraction makes them floats."""
    if chunk.rule.type != "integer":
        return numbers.astype(np.float64, copy=False) if chunk.rule.type == "number" else numbers
    fractions = numbers[(numbers != np.floor(numbers)) & ~np.isnan(numbers)]
    if len(fractions) and not request.predicting:
        raise DataError(
            text(
                "'types' makes column '{column}' an integer, but it holds {fraction}. Make it a number.",
                column=chunk.name,
                fraction=str(fractions[0]),
            )
        )
    whole = not len(fractions) and not np.isnan(numbers).any() and abs(numbers).max(initial=0) < 2**63
    return numbers.astype(np.int64, copy=False) if whole else numbers
