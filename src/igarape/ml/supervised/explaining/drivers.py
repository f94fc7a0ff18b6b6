"""What drives a model, in a sentence or two for the report's first page."""

from collections.abc import Sequence

import numpy as np

from igarape.core.text import Text, quantity, text
from igarape.ml.supervised.explaining.coefficients import Slope
from igarape.ml.supervised.explaining.dependence import Dependence
from igarape.ml.supervised.explaining.words import Words
from igarape.ml.supervised.names import all_of
from igarape.ml.supervised.target import Target

MOST_NAMED, MOST_WORDS = 3, 5
SLIGHT = 0.05
"""A column gets no direction if it moves the prediction by less than this share of what another does."""


def drivers(
    target: Target,
    leading: Sequence[str] | None,
    dependences: Sequence[Dependence],
    words: Words | None,
    slope: Slope | None,
) -> list[Text]:
    """Return at most three sentences. `leading` has the columns that matter, the weightiest first, if known."""
    named = (leading or [])[:MOST_NAMED]
    moving = [each for each in dependences if each.column in named]
    # Of many classes, speak of the one that the first column moves most.
    code = int(np.ptp(moving[0].means, axis=0).argmax()) if moving and target.positive is None else target.positive or 0
    least = SLIGHT * max((each.reach(code) for each in moving), default=0)
    moving = [each for each in moving if each.reach(code) > least and not each.is_reversed(code)]
    if slope and all(each.is_number for each in dependences):
        sentences = [_slope(target, slope)]
    elif moving:
        sentences = [_directions(target, moving, code)]
    else:
        sentences = _words(target, words) if words else []
    if len(named) > len(moving) and (len(named) > 1 or not sentences):
        sentences.insert(0, text("It relies most on {columns}.", columns=all_of(named)))
    if not sentences and leading is None:
        return [text("There are too many columns, or too few test rows, to say which of them drive it.")]
    if not sentences:
        return [text("No single column was found to drive its answers.")]
    return [*sentences, text("This is an association in the data, and need not be a cause.")]


def _slope(target: Target, slope: Slope) -> Text:
    facts = {
        "column": slope.column,
        "step": quantity(1, slope.column),
        "change": quantity(abs(slope.value), target.column, slope.interval),
    }
    if slope.value < 0:
        return text("When {column} goes up by {step}, the prediction goes down by {change}.", **facts)
    return text("When {column} goes up by {step}, the prediction goes up by {change}.", **facts)


def _directions(target: Target, moving: Sequence[Dependence], code: int) -> Text:
    conditions = all_of([_condition(each, code) for each in moving])
    if not target.labels:
        return text("Other things being equal, it predicts more {conditions}.", conditions=conditions)
    return text(
        "Other things being equal, it finds “{label}” likelier {conditions}.",
        label=target.shown[code],
        conditions=conditions,
    )


def _condition(dependence: Dependence, code: int) -> Text:
    """Say where the curve is highest."""
    column, means = dependence.column, dependence.means[:, code]
    peak = int(means.argmax())
    if (by_blank := dependence.blank_effect(code)) > np.ptp(means):
        return text("when {column} is missing", column=column)
    if -by_blank > np.ptp(means):
        return text("when {column} is not missing", column=column)
    if not dependence.is_number:
        return text("when {column} is “{value}”", column=column, value=dependence.categories[peak])
    if dependence.trend(code) > 0:
        return text("when {column} is higher", column=column)
    if dependence.trend(code) < 0:
        return text("when {column} is lower", column=column)
    if min(means[0], means[-1]) > means.mean():
        trough = quantity(dependence.values[means.argmin()], column)
        return text("when {column} is far from {value}", column=column, value=trough)
    return text("when {column} is near {value}", column=column, value=quantity(dependence.values[peak], column))


def _words(target: Target, words: Words) -> list[Text]:
    code = len(words.ranked) - 1 if target.positive is None else target.positive
    if not len(telling := words.ranked[code][words.weights[code] > 0][:MOST_WORDS]):
        return []
    quoted = all_of([f"“{word}”" for word in words.names[telling]])
    if not target.labels:
        return [text("The words that raise its prediction most are {words}.", words=quoted)]
    return [text("The words that point most to “{label}” are {words}.", label=target.shown[code], words=quoted)]
