"""Where an axis has ticks, and how the reader's language writes them."""

import math
from datetime import time

import numpy as np
from matplotlib.dates import AutoDateLocator, num2date
from matplotlib.ticker import LogLocator, MaxNLocator

from igarape.text import Language, show

Ticks = tuple[list[float], list[str]]

DATE_FORMATS = {
    "en": {"year": "%Y", "month": "%Y-%m", "day": "%Y-%m-%d", "hour": "%H:%M\n%Y-%m-%d"},
    "pt-BR": {"year": "%Y", "month": "%m/%Y", "day": "%d/%m/%Y", "hour": "%H:%M\n%d/%m/%Y"},
}


def number_ticks(low: float, high: float, language: Language, whole: bool = False) -> Ticks:
    """`whole` keeps the ticks on whole numbers, for counts.

    >>> number_ticks(0, 1, "pt-BR")[1]
    ['0,0', '0,2', '0,4', '0,6', '0,8', '1,0']
    """
    candidates = MaxNLocator(10 if whole and high - low < 11 else 8, steps=[1, 2, 5, 10], integer=whole)
    found = np.asarray(candidates.tick_values(low, high))
    step, largest = float(found[1] - found[0]), max(abs(low), abs(high))
    places = -math.floor(math.log10(step) + 1e-6)
    values = [round(value, places) + 0.0 for value in found.tolist() if low - step / 1e6 <= value <= high + step / 1e6]
    if largest >= 1e10 or largest < 1e-4:
        spec = f".{max(math.floor(math.log10(largest)) + places, 0) + 1}g"
    else:
        # Four digits go without a thousands mark: they may be years.
        spec = f"{',' if largest >= 1e4 else ''}.{max(places, 0)}f"
    return values, [_written(value, language, spec) for value in values]


def log_ticks(low: float, high: float, language: Language) -> Ticks:
    decades = math.log10(high) - math.log10(low)
    if decades < 1:
        return number_ticks(low, high, language)
    found = LogLocator(subs=(1, 2, 5) if decades < 2.5 else (1,), numticks=8).tick_values(low, high)
    values = [value for value in map(float, found) if low <= value <= high]
    return values, [_written(value, language, ",.7g") for value in values]


def date_ticks(low: float, high: float, language: Language) -> Ticks:
    """`low` and `high` are matplotlib's day numbers. Dates are written no finer than the ticks need."""
    found = np.asarray(AutoDateLocator(minticks=3, maxticks=8).tick_values(num2date(low), num2date(high)))
    values = [value for value in found.tolist() if low <= value <= high]
    moments = num2date(values)
    if any(moment.time() != time() for moment in moments):
        unit = "hour"
    elif any(moment.day != 1 for moment in moments):
        unit = "day"
    else:
        unit = "month" if any(moment.month != 1 for moment in moments) else "year"
    return values, [moment.strftime(DATE_FORMATS[language][unit]) for moment in moments]


def spaced(ticks: Ticks, low: float, high: float, room: float) -> Ticks:
    """Keep every nth tick, so that the labels fit side by side in `room` characters. Zero stays when it is a tick."""
    values, labels = ticks
    if len(values) < 2:
        return ticks
    widest = max(len(line) for label in labels for line in label.split("\n")) + 1.5
    stride = math.ceil(widest / (room * (values[-1] - values[0]) / (high - low) / (len(values) - 1)))
    first = values.index(0) % stride if 0 in values else 0
    return values[first::stride], labels[first::stride]


def _written(value: float, language: Language, spec: str) -> str:
    return show(value, language, spec).replace("-", "−")
