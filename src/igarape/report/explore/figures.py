"""How a table's amounts go together, and how they move over time."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from igarape.core.arrays import sample
from igarape.core.chart import Chart, Grid, Line
from igarape.core.errors import DataError
from igarape.core.findings import Finding
from igarape.core.text import Text, text

MOST_CORRELATED, MOST_ROWS, MOST_POINTS = 24, 20_000, 400


def correlations(table: pd.DataFrame, amounts: list[str]) -> Iterator[Chart]:
    if len(names := amounts[:MOST_CORRELATED]) > 1:
        matrix = sample(table[names], MOST_ROWS).corr().to_numpy()
        numbers = [str(number) for number in range(1, len(names) + 1)]  # long names would be cut short to look alike
        rows = [f"{number}. {name}" for number, name in zip(numbers, names, strict=True)]
        yield Chart(
            "column-correlations",
            text("Correlations"),
            text("Pearson's, from −1 to 1: near either end, two columns lie close to a straight line."),
            [Grid(matrix, rows, numbers, (matrix.round(2) + 0.0).tolist(), diverging=True)],
        )


def over_time(table: pd.DataFrame, time: str, amount: str, number: int) -> Iterator[Chart]:
    """Yield the amount's mean over time, and by the longest season that the table covers twice.

    `number` tells their files from another amount's.
    """
    rows = table[[time, amount]].dropna()
    times, values = rows[time], rows[amount]
    if times.nunique() < 3:
        return
    if times.dtype.kind in "if" and times.between(190_001, 220_053).all() and (times % 100).between(1, 53).all():
        years, parts = divmod(times, 100)  # As numbers, the codes of weeks or months would leap at each new year.
        times = years + (parts - 1) / max(parts.max(), 12)
    stretch = (times.rank(method="dense") - 1) * MOST_POINTS // max(times.nunique(), MOST_POINTS)
    groups = values.groupby(stretch)
    yield Chart(
        f"over-time-{number}",
        text("{column} over time", column=amount),
        text("The mean, within a band from the least value to the greatest."),
        [Line(times.groupby(stretch).min(), groups.mean(), band=(groups.min(), groups.max()))],
        y_label=amount,
    )
    if times.dtype.kind == "M" and (season := _season(times)):
        quartiles = values.groupby(season[1]).quantile(np.array([0.25, 0.5, 0.75])).unstack()
        yield Chart(
            f"by-season-{number}",
            text("{column} by season", column=amount),
            text("The median, within a band that holds the middle half of the values."),
            [Line(quartiles.index, quartiles[0.5], markers=True, band=(quartiles[0.25], quartiles[0.75]))],
            season[0],
            amount,
        )


def _season(times: pd.Series) -> tuple[Text, pd.Series] | None:
    days = (times.max() - times.min()).days
    seasons = [
        (700, text("Month"), times.dt.month),
        (2, text("Hour"), times.dt.hour),
        (14, text("Day of the week, from Monday"), times.dt.day_of_week + 1),
    ]
    return next(((name, place) for least, name, place in seasons if days >= least and place.nunique() > 2), None)


def impossible_readings(table: pd.DataFrame, time: str, groups: list[str], amount: str) -> Iterator[Finding]:
    """Yield what a forecast of the amount would leave out; nothing if the table is no series."""
    from igarape.kinds.forecast.history import History, Problem
    from igarape.kinds.forecast.panel import Layout
    from igarape.kinds.forecast.remarks import about_the_values

    with suppress(DataError):
        layout = Layout.of(table, time, groups, amount)
        found = about_the_values(History(Problem(layout, 1), layout.panel(table)))
        yield from (finding for finding in found if finding.code == "impossible-readings")
