"""The figures of a regression."""

import numpy as np
import pandas as pd

from igarape.core.arrays import sample_positions
from igarape.core.chart import Chart, Histogram, Line, Points, Rule
from igarape.core.text import Text, text
from igarape.kinds.regression.predictor import Regressor
from igarape.ml.supervised.naive import season_column
from igarape.ml.supervised.scoring import Scored
from igarape.ml.supervised.settings import SupervisedStudy

MOST_POINTS, MOST_IN_HISTOGRAM, MOST_IN_SERIES = 3000, 50_000, 1500


def charts(study: SupervisedStudy, scored: Scored, train: pd.DataFrame, bounds: np.ndarray) -> list[Chart]:
    """`bounds` holds the test rows' lower and upper bounds, shaped (2, rows), which may be blank."""
    shown = sample_positions(len(scored.rows), MOST_POINTS, study.seed)
    figures = [_along_feature(scored, shown) or _against_actual(scored, shown), _residuals(scored, shown)]
    if study.split_method == "time" and study.time:
        figures.insert(0, _in_time(study, scored, season_column(study, scored.rows) or study.time, bounds))
    outcomes = scored.predictor.target.actual(train)[sample_positions(len(train), MOST_IN_HISTOGRAM, study.seed)]
    distribution = Chart(
        "target",
        text("How {target} is distributed", target=study.target),
        text("The training rows. A long tail means that a few rows weigh heavily on the squared errors."),
        [Histogram(outcomes)],
        study.target,
        text("Rows"),
    )
    return [*figures, distribution]


def _along_feature(scored: Scored, shown: np.ndarray) -> Chart | None:
    """Draw the model itself, where it is a curve along one number."""
    encoder, target = scored.predictor.encoder, scored.predictor.target.column
    column = encoder.columns[0]
    if len(encoder.columns) > 1 or encoder.treatments[column]["encode"] != "number":
        return None
    values = pd.to_numeric(scored.rows[column].take(shown)).to_numpy(np.float64)
    if len(np.unique(known := values[np.isfinite(values)])) < 2:
        return None
    along = np.linspace(known.min(), known.max(), 200)
    curve = scored.predictor.blend.estimate(rows := pd.DataFrame({column: along}))
    assert isinstance(scored.predictor, Regressor)
    band = _band(scored.predictor.bounds(curve, rows))
    caption = text("The closer the points lie to the line, the better the model.")
    return Chart(
        "fit",
        text("{target} by {column}", target=target, column=column),
        _with_band(caption, band),
        [Points(values, scored.actual[shown], text("Actual")), Line(along, curve, text("Predicted"), band=band)],
        column,
        target,
    )


def _against_actual(scored: Scored, shown: np.ndarray) -> Chart:
    actual, estimate = scored.actual[shown], scored.estimate[shown]
    ends = [min(actual.min(), estimate.min()), max(actual.max(), estimate.max())]
    return Chart(
        "fit",
        text("Predicted and actual {target}", target=scored.predictor.target.column),
        text("Each point is a row. A perfect model would put them all on the dashed line."),
        [Points(estimate, actual), Line(ends, ends, guide=True)],
        text("Predicted"),
        text("Actual"),
    )


def _residuals(scored: Scored, shown: np.ndarray) -> Chart:
    return Chart(
        "residuals",
        text("What the model misses"),
        text("The points should form an even band around zero. A curve or a funnel is a pattern that the model lacks."),
        [Points(scored.estimate[shown], (scored.actual - scored.estimate)[shown]), Rule("y", 0.0)],
        text("Predicted"),
        text("Actual minus predicted"),
    )


def _band(bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    return (bounds[0], bounds[1]) if (bounds[1] > bounds[0]).any() else None


def _with_band(caption: Text, band: object) -> Text:
    return text("{caption} The band is the prediction interval.", caption=caption) if band else caption


def _in_time(study: SupervisedStudy, scored: Scored, moment: str, bounds: np.ndarray) -> Chart:
    """A long test period is drawn whole, as the means of stretches of consecutive moments."""
    series = pd.DataFrame(
        {"actual": scored.actual, "estimate": scored.estimate, "lower": bounds[0], "upper": bounds[1]}
    )
    ranks, moments = pd.factorize(scored.rows[moment], sort=True)
    length = -(-len(moments) // MOST_IN_SERIES)
    stretches = series[ranks >= 0].groupby(ranks[ranks >= 0] // length)
    means, times = stretches.mean(), pd.Index(moments[::length])
    times = times.delete(-1).append(moments[-1:]) if len(times) > 1 else times
    times = times.tz_localize(None) if isinstance(times, pd.DatetimeIndex) else times
    actual, estimate = means["actual"].to_numpy(), means["estimate"].to_numpy()
    alone = stretches.size().max() == 1
    band = _band(means[["lower", "upper"]].to_numpy().T) if alone else None
    caption = text("The model saw none of these outcomes.")
    if not alone:
        caption = text(
            "{caption} Each point is the mean of about {n} rows.", caption=caption, n=round(len(series) / len(means))
        )
    few = len(means) < 30
    return Chart(
        "in-time",
        text("{target} over the test period", target=study.target),
        _with_band(caption, band),
        [
            Line(times.to_numpy(), actual, text("Actual"), markers=few),
            Line(times.to_numpy(), estimate, text("Predicted"), markers=few, band=band),
        ],
        moment,
        study.target,
    )
