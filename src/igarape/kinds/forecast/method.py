"""What is particular to forecasting."""

from dataclasses import replace

import numpy as np
import pandas as pd

from igarape.core.contract import Evaluation, Fit, Fold, Losses, Method, Split, Training
from igarape.core.findings import note, warning
from igarape.core.text import text
from igarape.kinds.forecast.backtest import run_backtest
from igarape.kinds.forecast.evaluation import evaluate
from igarape.kinds.forecast.origins import origins_of
from igarape.kinds.forecast.panel import Layout
from igarape.kinds.forecast.predictor import Forecaster
from igarape.kinds.forecast.problems import history_of, horizon_of
from igarape.kinds.forecast.remarks import about_the_values, periods_found
from igarape.kinds.forecast.settings import ForecastStudy
from igarape.kinds.forecast.training import fitted
from igarape.kinds.forecast.windows import Windows
from igarape.ml.outcomes import scores


class Forecasting(Method[ForecastStudy]):
    def split(self, study: ForecastStudy, table: pd.DataFrame) -> Split:
        """The training rows are those up to the backtest's first origin."""
        layout = Layout.of(table, study.time, study.groups, study.target)
        panel = layout.panel(table)
        layout.refuse_stray_end(panel, table)
        panel = panel.until(layout.before_last(panel, study.incomplete))
        first = origins_of(study.backtest, panel, layout.periods, horizon_of(study, layout))[0]
        placed = np.flatnonzero(layout.is_placed(table))
        numbers, known = layout.numbers(table.take(placed)), table[study.target].take(placed).notna().to_numpy()
        complete, findings = known & (numbers <= panel.origin), []
        if twice := int(table[study.target][layout.in_second_hour(table)].count()):
            findings.append(
                note(
                    "second-hour",
                    "Left out: {n:row|rows} in the hour that the clock repeats when summer time ends.",
                    n=twice,
                )
            )
        if lost := int(table[study.target].count() - known.sum()) - twice:
            findings.append(
                warning(
                    "rows-unplaced",
                    "Left out: {n:row|rows} with no time or no group, or on a day or an hour that hardly ever has one.",
                    n=lost,
                )
            )
        if study.incomplete:
            said = {"n": study.incomplete, "last": layout.periods.said(panel.origin)}
            findings.append(note("incomplete", "Left out as incomplete: {n:period|periods} after {last}.", **said))
        return Split(
            [Fold(placed[complete & (numbers <= first)], placed[complete & (numbers > first)])],
            placed[~complete],
            findings,
        )

    def train(self, study: ForecastStudy, training: Training) -> Fit:
        forecaster, candidates = fitted(study, history_of(study, training.rows))
        weights = dict(zip((member.name for member in forecaster.blend.members), forecaster.blend.weights, strict=True))
        return Fit(
            forecaster.blend.name,
            forecaster,
            {"seasons": list(forecaster.problem.seasons), "weights": weights},
            candidates,
        )

    def refit(self, study: ForecastStudy, fit: Fit, training: Training) -> Forecaster:
        return fitted(study, history_of(study, training.rows))[0]

    def evaluate(self, study: ForecastStudy, fit: Fit, train: pd.DataFrame, test: pd.DataFrame) -> Evaluation:
        rows = pd.concat([train, test])
        history = history_of(study, rows)
        backtest = run_backtest(study, fit.predictor, rows)
        scored = evaluate(study, fit.predictor, backtest, history.problem).extended(
            [], periods_found(history), *about_the_values(history)
        )
        return replace(scored, caveats=backtest.widening)

    def with_caveats(self, predictor: Forecaster, caveats: float) -> Forecaster:
        return replace(predictor, blend=predictor.blend.widened(caveats))

    def score(self, study: ForecastStudy, predictor: Forecaster, rows: pd.DataFrame) -> dict[str, float]:
        """`rows` are those that follow the predictor's own history."""
        backtest = run_backtest(study, predictor, pd.concat([predictor.problem.layout.rows(predictor.panel), rows]))
        return scores("forecast", *backtest.outcomes(backtest.own))

    def losses(self, study: ForecastStudy, predictor: Forecaster, rows: pd.DataFrame) -> Losses:
        """Each row is forecast from the periods before it in the predictor's history. A series' first has no error."""
        history, actual = predictor.history, rows[study.target].to_numpy(float)
        layout, estimate, naive = history.problem.layout, actual.copy(), actual.copy()
        placed = np.flatnonzero(layout.is_placed(rows))
        series, columns = layout.cells(history.panel, rows.take(placed))
        origins = (columns - 1).clip(0, history.panel.length - 1)
        usable = (series >= 0) & (columns > 0) & (columns < history.reach) & (history.latest[series, origins] >= 0)
        if usable.any():
            windows = Windows.before(history, series[usable], origins[usable], columns[usable, None])
            medians = [predictor.blend.distribution(block).quantile(0.5) for block in windows.in_blocks()]
            estimate[placed[usable]] = np.concatenate(medians)[:, 0]
            naive[placed[usable]] = history.values[windows.series, windows.ends]
        name = text("root mean squared error one period ahead")
        return Losses((estimate - actual) ** 2, lambda: (naive - actual) ** 2, name, True, estimate)


METHOD = Forecasting()
