"""A column of dates: whether its day comes first."""

import numpy as np
import pyarrow as pa

from igarape.errors import DataError
from igarape.findings import note, warning
from igarape.sources.reading.dates import MOMENT
from igarape.sources.reading.part import Rule
from igarape.sources.reading.piece import Piece, Tally


def proved_order(piece: Piece) -> bool | None:
    """Return whether the day comes first, as most of the piece's own cells prove it."""
    if piece.stored:
        return None
    counts = {order: piece.cells.count(piece.dates.proving(order)) for order in (True, False)}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


def read_moments(pieces: list[Piece], rule: Rule, tally: Tally) -> np.ndarray:
    given = rule.day_first
    proved = [proved_order(piece) for piece in pieces]
    arrays = []
    for piece, own in zip(pieces, proved, strict=True):
        if piece.stored == "date":
            arrays.append(piece.column.cast(pa.timestamp("us")).to_numpy())
            shifted = piece.column.type.tz not in (None, "UTC")
        else:
            order = given if given is not None else own
            order = _order_from_elsewhere(piece, set(proved) - {None}, tally) if order is None else order
            rule.day_first = rule.day_first if order is None else order
            arrays.append(_read(piece, order is not False, tally))
            shifted = piece.dates.offsets
        if shifted:
            tally.findings.append(
                note("utc", "The times of column '{column}' carry an offset, and were moved to UTC.", column=piece.name)
            )
    return np.concatenate(arrays).astype(MOMENT, copy=False)


def _order_from_elsewhere(piece: Piece, in_other_files: set[bool | None], tally: Tally) -> bool | None:
    doubtful = piece.dates.doubtful() & piece.meant
    if not doubtful.any():
        return None
    if len(orders := piece.part.day_orders or in_other_files) == 1:
        return next(iter(orders))
    if (order := piece.dates.monthly_order()) is None:
        raise DataError(
            f"{piece.part.name}: the dates of column '{piece.name}' can be read with the day or the month first: "
            f"{piece.cells.places(doubtful)}. Set 'day_first: true' or 'day_first: false'."
        )
    tally.findings.append(
        warning(
            "monthly-dates",
            "The dates of column '{column}' can be read both ways, and were taken for the first days of successive "
            "months. Confirm or change that with 'day_first'.",
            column=piece.name,
        )
    )
    return order


def _read(piece: Piece, day_first: bool, tally: Tally) -> np.ndarray:
    dates = piece.dates
    if piece.rule.type == "date" and not piece.rule.format and (piece.meant & ~dates.shaped).any():
        numbers = piece.numerals.read(".")[0]
        dates.add_numbers(numbers if piece.cells.numbers is None else np.fmax(piece.cells.numbers, numbers))
    if (strays := piece.meant & ~dates.valid(day_first)).any():
        ordered = (dates.proving(day_first) | dates.proving(not day_first) | dates.doubtful()).any()
        expected = f"dates with the {'day' if day_first else 'month'} first" if ordered else "dates"
        raise piece.refusal(
            f"dates such as {piece.rule.format}" if piece.rule.format else expected,
            strays,
            "Mend the file, add what means a missing date to 'missing', or say how the dates are written, with "
            f"'day_first' or with a format as in 'types: {{{piece.name}: \"%d/%m/%Y\"}}'.",
        )
    if dates.short_years:
        tally.findings.append(
            note(
                "short-years",
                "Column '{column}' writes years with two digits, which were read as 1969 to 2068.",
                column=piece.name,
            )
        )
    tally.gaps.update(piece.cells.tally(piece.gaps))
    return piece.cells.per_row(np.where(piece.meant, dates.moments[day_first], np.datetime64("NaT", "us")))
