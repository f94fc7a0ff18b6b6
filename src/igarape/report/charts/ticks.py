"""An axis' ticks, placed by matplotlib and written in the reader's language."""

import numpy as np
from matplotlib import dates, ticker
from matplotlib.axis import Axis, YAxis

from igarape.core.language import Language
from igarape.core.text import show

DATE_FORMATS = {"en": ("%Y-%m", "%Y-%m-%d"), "pt-BR": ("%m/%Y", "%d/%m/%Y")}


def set_number_ticks(axis: Axis, language: Language, *, whole: bool) -> None:
    """`whole` keeps the ticks on whole numbers, for counts."""
    low, high = sorted(axis.get_view_interval())
    largest = max(abs(low), abs(high))
    if axis.get_scale() == "linear" or high < 10 * low:
        most = 7 if isinstance(axis, YAxis) else 4 if largest >= 1e5 else 6
        axis.set_major_locator(ticker.MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole))
    # Four digits go without a thousands mark: they may be years.
    spec = ",.10g" if largest >= 1e4 else ".10g"
    axis.set_major_formatter(lambda value, _: show(float(value) + 0.0, language, spec).replace("-", "−"))
    axis.set_minor_locator(ticker.NullLocator())


def set_date_ticks(axis: Axis, language: Language) -> None:
    """Dates are written no finer than the ticks need."""
    (month, day), locator = DATE_FORMATS[language], dates.AutoDateLocator(minticks=2, maxticks=5)
    # Counted from each month's first day, a tick on the 31st would stand beside one on the 1st.
    locator.interval_multiples = not 2 < abs(float(np.ptp(axis.get_view_interval()))) < 28
    formatter = dates.AutoDateFormatter(locator, defaultfmt=day)
    formatter.scaled = {365: "%Y", 30: month, 1: day, 1 / 24: f"%H:%M\n{day}"}
    axis.set(major_locator=locator, major_formatter=formatter)
