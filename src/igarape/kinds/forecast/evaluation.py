"""How the backtest's forecasts fared, beside the strongest baseline."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from igarape.core.chart import Chart, Line
from igarape.core.contract import Evaluation, Table
from igarape.core.errors import DataError
from igarape.core.findings import Finding, warning
from igarape.core.spellings import label
from igarape.core.text import Label, Text, text
from igarape.kinds.forecast.backtest import Backtest, Scored
from igarape.kinds.forecast.charts import past_forecasts
from igarape.kinds.forecast.history import Problem
from igarape.kinds.forecast.predictor import Forecaster
from igarape.kinds.forecast.settings import ForecastStudy
from igarape.kinds.forecast.wording import brief_of, exact, group_words, season_names
from igarape.ml.baselines import Baseline, against_baselines, shown_score
from igarape.ml.metrics import metrics_of
from igarape.ml.plain_words import column_words, model_name, with_statistics
from igarape.ml.registry import listed_models

FEWEST_WINDOWS = 3
TOO_FEW_HELD = 0.65
"""Of the outcomes, in the 80% band."""


def evaluate(study: ForecastStudy, forecaster: Forecaster, backtest: Backtest, final: Problem) -> Evaluation:
    """`final` is the problem as all the rows pose it, which may show seasons that the earlier ones did not."""
    if not backtest.counted.any():
        raise DataError(
            text(
                "backtest: no window has a usable value of '{target}' to score. Look at the latest rows, or ask for "
                "more windows.",
                target=study.target,
            )
        )
    baselines = [Baseline(name, backtest.outcomes(scored)) for name, scored in backtest.baselines]
    evaluation, strongest = against_baselines(
        "forecast",
        backtest.outcomes(backtest.own),
        baselines,
        [study.metric or "sql", "mae"],
        seed=study.seed,
        held_out=True,
        target=study.target,
    )
    rows = backtest.table[backtest.counted]
    theirs = next(scored for name, scored in backtest.baselines if name == strongest.name)
    periods, first = forecaster.problem.layout.periods, backtest.history.panel.start + backtest.columns.min()
    mae = metrics_of("forecast")["mae"]
    error = shown_score(evaluation, mae, study.target)
    account = [
        text(
            "In {n:past forecast|past forecasts} since {since}, it was off by {mae} on average{each}; the strongest "
            "baseline ({baseline}) was off by {naive}.",
            n=backtest.windows,
            each=text(" for each series") if len(backtest.history.panel.values) > 1 else "",
            since=periods.said(first),
            mae=error,
            baseline=strongest.name,
            naive=shown_score(evaluation, mae, study.target, evaluation.baselines[0].metrics["mae"]),
        )
    ]
    coverage = text(
        "The 80% band held {held:.0%} of the outcomes, and the {share:.0%} band held {wide:.0%}.",
        held=evaluation.metrics["coverage"],
        share=study.interval,
        wide=_held(rows),
    )
    if (total := backtest.total) is not None:
        error_of_total = (total["prediction"] - total["actual"]).abs().mean()
        account.append(
            text(
                "The total was off by {mae} on average, and its band held {held:.0%} of the outcomes.",
                mae=exact(float(f"{error_of_total:.2g}"), study.target),
                held=_held(total),
            )
        )
    listed = len(listed_models("forecast", study.models, forecaster.problem))
    seasonal = any("seasons" in member.model.uses for member in forecaster.blend.members)
    breakdowns = list(_breakdowns(study, backtest, theirs))
    return with_statistics(evaluation, coverage).extended(
        account,
        brief_of(error, _meaning(backtest), forecaster.blend, final, listed),
        Table("backtest", backtest.table),
        *([] if total is None else [Table("backtest-total", total)]),
        past_forecasts(backtest.history, rows, backtest.series[backtest.counted], total),
        *_error_by_horizon(breakdowns[0].frame, strongest.name, study.target),
        *breakdowns,
        _weights(forecaster),
        *_doubts(backtest, evaluation.metrics["coverage"], final if seasonal else backtest.history.problem),
    )


def _meaning(backtest: Backtest) -> Text:
    ahead = backtest.history.problem.layout.periods.length_in_words(int(backtest.table["horizon"].max()))
    if len(backtest.history.panel.values) > 1:
        return text("average error of past forecasts for one series, up to {length} ahead", length=ahead)
    return text("average error of past forecasts, up to {length} ahead", length=ahead)


def _held(rows: pd.DataFrame) -> float:
    return float(rows["actual"].between(rows["lower"], rows["upper"]).mean())


def _doubts(backtest: Backtest, coverage: float, final: Problem) -> Iterator[Finding]:
    if untested := [each for each in final.seasons if each not in backtest.history.problem.seasons]:
        yield warning(
            "season-untested",
            "The forecast follows a season ({seasons}) that the past forecasts did not, so their scores do not "
            "test it.",
            seasons=season_names(replace(final, seasons=tuple(untested))),
        )
    if coverage < TOO_FEW_HELD:
        yield warning(
            "band-too-narrow",
            "The 80% band held only {held:.0%} of the backtest's outcomes. Take the bands and chances as too sure.",
            held=coverage,
        )
    if backtest.windows < FEWEST_WINDOWS and len(backtest.history.panel.values) > 1:
        yield warning(
            "few-windows",
            "The scores and their intervals hold for only {n:past forecast|past forecasts}, whose periods all the "
            "series share. Other periods may give another verdict.",
            n=backtest.windows,
        )
    if (reached := int(backtest.table["horizon"].max())) < 0.75 * backtest.history.problem.horizon:
        yield warning(
            "horizon-untested",
            "The history is short beside the horizon, so only the first {n:period|periods} ahead could be tested.",
            n=reached,
        )


def _breakdowns(study: ForecastStudy, backtest: Backtest, theirs: Scored) -> Iterator[Table]:
    own, actual, panel = backtest.own, backtest.table["actual"].to_numpy(), backtest.history.panel
    measures = pd.DataFrame(
        {
            "mae": np.abs(own.prediction - actual),
            "baseline_mae": np.abs(theirs.prediction - actual),
            "sql": own.loss / backtest.scale,
            "baseline_sql": theirs.loss / backtest.scale,
            "coverage": own.held,
        }
    )[backtest.counted]
    headers = {
        "forecasts": text("Forecasts"),
        "mae": text("Mean absolute error"),
        "baseline_mae": text("The baseline's"),
        "sql": text("Scaled quantile loss"),
        "baseline_sql": text("The baseline's"),
        "coverage": text("Share within the 80% band"),
    }

    def by(name: str, keys: np.ndarray) -> pd.DataFrame:
        groups = measures.groupby(keys[backtest.counted])
        return groups.size().to_frame("forecasts").join(groups.mean()).rename_axis(name).reset_index()

    def table(name: str, frame: pd.DataFrame, title: Text, more: dict[str, Text]) -> Table:
        return Table(f"scores-by-{name}", frame, title, headers=headers | more, words=group_words(panel))

    yield table(
        "horizon",
        by("horizon", backtest.table["horizon"].to_numpy()),
        text("Scores by periods ahead"),
        {"horizon": text("Periods ahead")},
    )
    if study.groups:
        scores = by("series", backtest.series).sort_values("mae", ascending=False, ignore_index=True)
        frame = pd.concat([panel.labels(scores.pop("series").to_numpy()).map(label), scores], axis=1)
        yield table(
            "series",
            frame.loc[:, ~frame.columns.duplicated()],
            text("Scores by series, the largest errors first"),
            column_words(study.groups),
        )
    moments = backtest.history.problem.layout.periods.moments(panel.start + backtest.columns)
    yield table(
        "year", by("year", pd.DatetimeIndex(moments).year.to_numpy()), text("Scores by year"), {"year": text("Year")}
    )


def _error_by_horizon(scores: pd.DataFrame, baseline: Label, target: str) -> Iterator[Chart]:
    if len(scores) > 1:
        yield Chart(
            "error-by-horizon",
            text("The error, by how far ahead"),
            text("The mean distance between forecast and outcome. Where the model's line is the lower, it did better."),
            [
                Line(scores["horizon"], scores["mae"], text("Model")),
                Line(scores["horizon"], scores["baseline_mae"], baseline),
            ],
            text("Periods ahead"),
            target,
        )


def _weights(forecaster: Forecaster) -> Table:
    blend = forecaster.blend
    return Table(
        "weights",
        pd.DataFrame({"model": [member.name for member in blend.members], "weight": blend.weights}),
        text("The models in the blend"),
        text("As they were weighted at the backtest's first origin, on the windows before it."),
        {"model": text("Model"), "weight": text("Weight")},
        {member.name: model_name("forecast", member.name) for member in blend.members},
    )
