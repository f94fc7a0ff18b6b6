"""A forecast's numbers and series as a report shows them, and the model in everyday words."""

from collections.abc import Iterator

import numpy as np

from igarape.core.brief import Brief
from igarape.core.spellings import label
from igarape.core.text import Text, cell, joined, quantity, text
from igarape.kinds.forecast.blend import Blend
from igarape.kinds.forecast.history import History, Problem
from igarape.kinds.forecast.panel import Panel
from igarape.ml.plain_words import how_it_works, model_name


def exact(value: float, column: str, digits: int = 12) -> Text:
    """Return a reading or a threshold in its column's unit, with the decimals that it has, up to `digits` in all.

    >>> exact(29.25, "level").say(), exact(29.0, "level").say(), exact(41234.56, "load", 4).say()
    ('29.25', '29', '41,235')
    """
    decimals = len(np.format_float_positional(value, digits, fractional=False, trim="-").partition(".")[2])
    return quantity(value, column, (0, 30 / 10**decimals))


def forecast_value(history: History, value: float, band: tuple[float, float]) -> Text:
    """Return a forecast in the target's unit, with the digits that its band supports. A count gets no decimals."""
    target = history.problem.layout.target
    return exact(value, target) if history.whole and abs(value) < 100 else quantity(value, target, band)


def series_name(panel: Panel, series: int) -> Text:
    return joined(*(cell(group, label(values[series])) for group, values in panel.keys.items()), by=" / ")


def group_words(panel: Panel) -> dict[str, Text]:
    """Return the `Table.words` that show the `group` columns' values under their labels, where no two share one."""
    values = [(label(value), group) for group, column in panel.keys.items() for value in set(column)]
    words = {value: cell(group, value) for value, group in values}
    return words if len(words) == len(values) else {}


def season_names(problem: Problem) -> list[Text]:
    names = problem.layout.periods.cycles()
    return [names.get(length) or text("{n} periods", n=length) for length in problem.seasons]


def brief_of(error: Text, meaning: Text, blend: Blend, problem: Problem, listed: int) -> Brief:
    """`blend` is that of the backtest's first origin. Of several `listed` models, a later fit may keep others."""
    name = model_name("forecast", blend.name) if listed == 1 else text("a weighted average of forecasting methods")
    return Brief(error, meaning, name, list(_about(blend, problem, listed)))


def _about(blend: Blend, problem: Problem, listed: int) -> Iterator[Text]:
    if listed == 1:
        yield how_it_works("forecast", blend.name)
    else:
        yield text(
            "The model averages the forecasts of several methods, and gives more weight to those that erred least "
            "before. When the past forecasts began, the largest weight was {weight:.0%} ({model}).",
            weight=max(blend.weights),
            model=model_name("forecast", blend.members[int(np.argmax(blend.weights))].name),
        )
    uses = {each for member in blend.members for each in member.model.uses}
    if "seasons" in uses and problem.seasons:
        yield text("It follows the seasonal pattern of the past ({seasons}).", seasons=season_names(problem))
    elif "seasons" in uses:
        yield text("It uses no seasonal pattern.")
    inputs = [
        *([text("holidays ({place})", place=problem.holidays)] if problem.holidays and "effects" in uses else []),
        *(problem.layout.known if "effects" in uses else []),
        *(problem.layout.past if "past" in uses else []),
    ]
    if inputs:
        yield text("Besides the series' own history, it takes into account {inputs}.", inputs=inputs)
    elif not (problem.holidays or problem.layout.known or problem.layout.past):
        yield text("It sees only the series' own history, and knows nothing of outside causes.")
