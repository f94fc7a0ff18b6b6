"""What is particular to predicting a number."""

from dataclasses import replace

import numpy as np
import pandas as pd

from igarape.core.arrays import sample
from igarape.core.contract import Evaluation, Fit, Split
from igarape.core.errors import DataError
from igarape.core.findings import Finding, note
from igarape.core.text import Text, quantity, text
from igarape.data.splitting.split import split_rows
from igarape.kinds.regression.calibration import interval_of
from igarape.kinds.regression.charts import charts
from igarape.kinds.regression.coverage import Coverage
from igarape.kinds.regression.predictor import Regressor, Shortfalls
from igarape.kinds.regression.settings import RegressionStudy
from igarape.ml.baselines import shown_score
from igarape.ml.limits import possible_values
from igarape.ml.metrics import metrics_of
from igarape.ml.supervised.choosing import Choice
from igarape.ml.supervised.method import SupervisedMethod, winners_of
from igarape.ml.supervised.predictor import SupervisedPredictor
from igarape.ml.supervised.scoring import Scored, tested_rows
from igarape.ml.supervised.target import Target

MOST_TEST_ROWS = 10_000


class Regression(SupervisedMethod[RegressionStudy]):
    def split(self, study: RegressionStudy, table: pd.DataFrame) -> Split:
        Target(study.target).actual(table)
        return split_rows(table, study)

    def target(self, study: RegressionStudy, rows: pd.DataFrame) -> Target:
        target = Target(study.target)
        if np.ptp(actual := target.actual(rows)) == 0:
            raise DataError(
                text(
                    "The target '{target}' is {actual:g} in all the training rows ({n:,}), so there is nothing to "
                    "learn. Check `target`, the filters under `prepare`, and `split`.",
                    target=study.target,
                    actual=actual[0],
                    n=len(rows),
                )
            )
        return replace(target, limits=possible_values(actual, study.target, study.checked_range))

    def calibrate(
        self, study: RegressionStudy, predictor: SupervisedPredictor, choice: Choice, rows: pd.DataFrame
    ) -> tuple[Regressor, list[Finding]]:
        interval = interval_of(study, predictor, choice.winners, rows, choice.rows, choice.estimates)
        too_few = note(
            "no-prediction-interval",
            "There are too few training rows for a {share:.0%} prediction interval, so lower and upper are blank.",
            share=study.interval,
        )
        return Regressor(**vars(predictor), interval=interval), [too_few] if interval is None else []

    def recalibrate(self, study: RegressionStudy, refitted: Regressor, fit: Fit, rows: pd.DataFrame) -> Regressor:
        test = sample(rows[fit.details["fitted_on"] :], MOST_TEST_ROWS, study.seed)
        unseen = pd.concat([rows.loc[fit.details["validated"]], test])
        tested = [member.estimate(test) for member in fit.predictor.blend.members]
        estimates = np.hstack([fit.details["estimates"], tested])
        return replace(refitted, interval=interval_of(study, refitted, winners_of(study, fit), rows, unseen, estimates))

    def headline(self, study: RegressionStudy, target: Target) -> list[str]:
        return [study.metric or "r2", "rmse"]

    def describe(self, study: RegressionStudy, scored: Scored, train: pd.DataFrame) -> Evaluation:
        assert isinstance(scored.predictor, Regressor)
        evaluation, bounds = scored.evaluation, scored.predictor.bounds(scored.estimate, scored.rows)
        nearest = min(evaluation.baselines, key=lambda each: each.metrics["mae"])
        errors = text(
            "On {rows}, it was off by {mae} on average; the strongest baseline ({baseline}) was off by {naive}.",
            rows=tested_rows(study, len(scored.rows)),
            mae=_error(evaluation.metrics["mae"], scored),
            baseline=nearest.name,
            naive=_error(nearest.metrics["mae"], scored),
        )
        first, *others = charts(study, scored, train, bounds)
        figures = [replace(first, leading=True), *others]
        if scored.predictor.interval is None or study.split_method == "none":
            return evaluation.extended([errors], *figures)
        (lower, upper), slack = bounds, _rounding(scored.actual)
        held = (lower - slack <= scored.actual) & (scored.actual <= upper + slack)
        width = np.where(upper - lower > slack, upper - lower, 0)
        coverage = Coverage(
            study.interval,
            held,
            width,
            scored.estimate,
            scored.rows[study.group] if study.group else None,
            study.target,
        )
        told = evaluation.extended([errors, coverage.sentence()], *figures, *coverage.findings(), *coverage.tables())
        return replace(told, statistics=[*told.statistics, coverage.sentence()], caveats=coverage.shortfalls())

    def big_number(self, study: RegressionStudy, scored: Scored) -> tuple[Text, Text]:
        error = _error(scored.evaluation.metrics["mae"], scored)
        if study.split_method == "none":
            return error, text("typical error on the rows that it learnt from, above or below the true value")
        return error, text("typical error of a prediction, above or below the true value")

    def with_caveats(self, predictor: Regressor, caveats: Shortfalls | None) -> Regressor:
        return replace(predictor, shortfalls=caveats)


def _error(mae: float, scored: Scored) -> Text:
    """Return a mean absolute error in the target's unit, with the digits that the model's own supports."""
    column, noise = scored.predictor.target.column, _rounding(scored.actual)
    if scored.evaluation.metrics["mae"] <= noise:
        return quantity(mae if mae > noise else 0, column)
    return shown_score(scored.evaluation, metrics_of("regression")["mae"], column, mae)


def _rounding(outcomes: np.ndarray) -> float:
    """Return the size of an error that is only the arithmetic's. Outcomes may be large and still differ little."""
    return float(1e-10 * np.ptp(outcomes) + 1e-14 * np.abs(outcomes).max())


METHOD = Regression()
