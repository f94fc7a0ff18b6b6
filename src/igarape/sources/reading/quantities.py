"""A column of numbers and its decimal mark."""

import numpy as np

from igarape.errors import DataError, listed
from igarape.findings import note, warning
from igarape.sources.reading.cells import matches
from igarape.sources.reading.numbers import Numerals
from igarape.sources.reading.part import Request, Rule
from igarape.sources.reading.piece import Piece, Tally
from igarape.sources.reading.stand_ins import without_stand_ins


def proved_mark(piece: Piece) -> str | None:
    """Return the decimal mark that most of the piece's own cells prove."""
    if piece.stored:
        return None
    counts = {mark: piece.cells.count(piece.numerals.proving(mark) & piece.meant) for mark in ".,"}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


def read_numbers(pieces: list[Piece], rule: Rule, request: Request, tally: Tally) -> np.ndarray:
    proved = [proved_mark(piece) for piece in pieces]
    arrays = []
    for piece, own in zip(pieces, proved, strict=True):
        if piece.stored == "number":
            arrays.append(piece.column.to_numpy())
        else:
            mark = own or _mark_from_elsewhere(piece, set(filter(None, proved)), request, tally)
            arrays.append(_read(piece, mark, request, tally))
    numbers = np.concatenate(arrays) if len(arrays) > 1 else np.require(arrays[0], requirements="W")
    if not request.predicting:
        spelt = [own or min(piece.part.decimals, default=None) for piece, own in zip(pieces, proved, strict=True)]
        rule.decimal = next(filter(None, reversed(spelt)), rule.decimal)
    numbers = without_stand_ins(numbers, rule, tally)
    rule.size = typical_size(numbers[:: len(numbers) // 5000 + 1])
    return _whole_if_asked(numbers, pieces[0], request)


def typical_size(numbers: np.ndarray) -> float:
    positive = numbers[numbers > 0]
    return float(np.quantile(positive, 0.75)) if len(positive) else 0.0


def _mark_from_elsewhere(piece: Piece, in_other_files: set[str], request: Request, tally: Tally) -> str:
    """Decide what `1.234` means in a column whose own cells do not say."""
    doubtful = piece.numerals.doubtful() & piece.meant
    if not doubtful.any():
        return "."
    example = piece.cells.values[int(doubtful.argmax())].as_py()
    written, other = (".", ",") if "." in example else (",", ".")
    nearby, given, usual = piece.part.decimals, piece.rule.decimal, piece.part.usual_decimal
    if given and (not request.predicting or request.insists("decimal", "thousands")):
        return given
    if given and nearby <= {rule.decimal for rule in request.rules.values()}:
        if given in nearby or usual in (None, given):
            return given
        mark = given
    elif request.settings.thousands in ("", " ", "'"):
        return written
    elif len(nearby) == 1 and (written not in nearby or usual == written or "," in nearby):
        mark = min(nearby)
        if mark == written or not _may_be_coordinates(piece, doubtful):
            return mark
    elif not nearby and len(in_other_files) == 1:
        return min(in_other_files)
    elif _beside_large_whole_numbers(piece):
        mark = other
    elif len(nearby) == 1 or (not nearby and usual == written):
        mark = written
    else:
        raise DataError(
            f"{piece.part.name}: column '{piece.name}' can be read in two ways: {piece.cells.places(doubtful)}. "
            f"Is '{written}' the decimal mark, or does it part thousands? Set 'decimal: \"{written}\"' for the "
            f"first, or 'thousands: \"{written}\"' for the second."
        )
    tally.findings.append(
        warning(
            "number-format",
            "In column '{column}', '{example}' was read with '{mark}' as the decimal mark, which its cells do not "
            "prove. Confirm or change that with 'decimal'.",
            column=piece.name,
            example=example,
            mark=mark,
        )
    )
    piece.rule.decimal = piece.rule.decimal or mark
    return mark


def _may_be_coordinates(piece: Piece, doubtful: np.ndarray) -> bool:
    """Whether every value is like `-3.103`. Files with decimal commas often write their latitudes with a point."""
    return bool((doubtful == piece.meant).all()) and bool(matches(piece.cells.values, "-.+").any())


def _beside_large_whole_numbers(piece: Piece) -> bool:
    """Whether most of a sheet's column is stored as whole numbers, many of them in the thousands."""
    if piece.cells.numbers is None:
        return False
    stored = piece.cells.numbers[~np.isnan(piece.cells.numbers)]
    return len(stored) * 2 > piece.count() and (stored % 1 == 0).all() and (abs(stored) >= 1000).mean() > 0.25


def _read(piece: Piece, mark: str, request: Request, tally: Tally) -> np.ndarray:
    numerals, cells = piece.numerals, piece.cells
    if (strays := piece.meant & ~numerals.valid[mark]).any():
        raise piece.refusal(
            f"numbers with '{mark}' as the decimal mark" if numerals.any[strays].any() else "numbers", strays
        )
    numbers, whole = numerals.read(mark)
    if cells.numbers is not None:
        numbers = np.where(np.isnan(cells.numbers), numbers, cells.numbers)
        whole = whole and bool((numbers[piece.meant] % 1 == 0).all())
    numbers[~piece.meant] = np.nan
    numbers[piece.zeros] = 0
    tally.gaps.update(cells.tally(piece.gaps))
    tally.zeros.update(cells.tally(piece.zeros))
    _say_what_was_stripped(piece, numerals, mark, request, tally)
    exact = whole and not np.isnan(numbers).any() and abs(numbers).max(initial=0) <= 2**53
    return cells.per_row(numbers.astype(np.int64) if exact else numbers)


def _say_what_was_stripped(piece: Piece, numerals: Numerals, mark: str, request: Request, tally: Tally) -> None:
    if len(signs := numerals.currencies()) > 1:
        raise DataError(
            f"{piece.part.name}: column '{piece.name}' mixes the currencies {listed(signs)}. Convert them to one, "
            f"or set 'types: {{{piece.name}: text}}'."
        )
    if footnoted := numerals.footnoted():
        tally.findings.append(
            note(
                "footnotes",
                "In column '{column}', marks after numbers were taken for footnotes and left out, as in '{example}'.",
                column=piece.name,
                example=footnoted[0],
            )
        )
    if not request.predicting:
        piece.rule.percent |= numerals.percent()
        if request.settings.decimal_mark not in (None, mark) and (numerals.proving(mark) & piece.meant).any():
            tally.findings.append(
                warning(
                    "other-decimal",
                    "Column '{column}' can only be read with '{mark}' as the decimal mark, unlike the study says, and "
                    "was read so.",
                    column=piece.name,
                    mark=mark,
                )
            )


def _whole_if_asked(numbers: np.ndarray, piece: Piece, request: Request) -> np.ndarray:
    """Whole numbers stay so only while they lose nothing: a gap or, at `predict`, a fraction makes them floats."""
    if piece.rule.type != "integer":
        return numbers.astype(np.float64, copy=False) if piece.rule.type == "number" else numbers
    fractions = numbers[(numbers != np.floor(numbers)) & ~np.isnan(numbers)]
    if len(fractions) and not request.predicting:
        raise DataError(
            f"'types' makes column '{piece.name}' an integer, but it holds {fractions[0]}. Make it a number."
        )
    whole = not len(fractions) and not np.isnan(numbers).any() and abs(numbers).max(initial=0) < 2**63
    return numbers.astype(np.int64, copy=False) if whole else numbers
