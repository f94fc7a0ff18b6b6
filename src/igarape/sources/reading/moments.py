"""A column of dates: whether its day comes first, its century and its clock."""

import numpy as np
import pyarrow as pa

from igarape.errors import DataError
from igarape.findings import note, warning
from igarape.sources.reading.centuries import first_year_after, in_their_centuries
from igarape.sources.reading.dates import MOMENT
from igarape.sources.reading.offsets import on_one_clock, second_hour
from igarape.sources.reading.part import Request, Rule
from igarape.sources.reading.piece import Piece, Tally


def proved_order(piece: Piece) -> bool | None:
    """Return whether the day comes first, as most of the piece's own cells prove it."""
    if piece.stored:
        return None
    counts = {order: piece.cells.count(piece.dates.proving(order)) for order in (True, False)}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


def read_moments(pieces: list[Piece], rule: Rule, request: Request, tally: Tally) -> np.ndarray:
    given = rule.day_first
    proved = [proved_order(piece) for piece in pieces]
    arrays = []
    for piece, own in zip(pieces, proved, strict=True):
        if piece.stored == "date":
            arrays.append(piece.column.to_pandas().dt.tz_localize(None).to_numpy())
        else:
            order = given if given is not None else own
            order = _order_from_elsewhere(piece, set(proved) - {None}, tally) if order is None else order
            rule.day_first = rule.day_first if order is None else order
            arrays.append(_read(piece, order is not False, tally))
    written = _with_centuries(np.concatenate(arrays).astype(MOMENT, copy=False), pieces, rule, request, tally)
    offsets = np.concatenate([_offsets(piece, own) for piece, own in zip(pieces, arrays, strict=True)])
    moments, findings = on_one_clock(pieces[0].name, written, offsets, rule, request)
    tally.findings += findings
    if rule.offsets is not None and rule.clock is None:
        tally.second_hour = second_hour(moments, np.where(moments == written, offsets, np.nan))
    return moments


def _with_centuries(moments: np.ndarray, pieces: list[Piece], rule: Rule, request: Request, tally: Tally) -> np.ndarray:
    short = np.concatenate([_short_years(piece) for piece in pieces])
    if short.any() and (short := short & ~np.isnat(moments)).any():
        if rule.first_year or not request.predicting:
            moments = in_their_centuries(moments, short, rule.first_year)
        first, last = (str(end.astype("datetime64[Y]")) for end in (moments[short].min(), moments[short].max()))
        tally.findings.append(
            note(
                "short-years",
                "Column '{column}' writes years with two digits, which were read as {first} to {last}.",
                column=pieces[0].name,
                first=first,
                last=last,
            )
        )
    if len(moments) and not request.predicting:
        rule.first_year = first_year_after(moments)
    return moments


def _short_years(piece: Piece) -> np.ndarray:
    if piece.stored == "date" or piece.dates.short_years is None:
        return np.zeros(piece.part.rows, bool)
    return piece.cells.per_row(piece.dates.short_years)


def _offsets(piece: Piece, written: np.ndarray) -> np.ndarray:
    """Return each row's offset from UTC in minutes, or NaN where it has none."""
    if piece.stored == "date" and piece.column.type.tz:
        return np.round((written - piece.column.cast(pa.timestamp("us")).to_numpy()) / np.timedelta64(1, "m"))
    if piece.stored != "date" and piece.dates.offsets is not None:
        return piece.cells.per_row(piece.dates.offsets)
    return np.full(len(written), np.nan, np.float32)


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
    tally.gaps.update(piece.cells.tally(piece.gaps))
    return piece.cells.per_row(np.where(piece.meant, dates.moments[day_first], np.datetime64("NaT", "us")))
