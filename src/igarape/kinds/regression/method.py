"""What is particular to predicting a number."""

import numpy as np
import pandas as pd

from igarape.errors import DataError
from igarape.findings import Finding, note, warning
from igarape.kinds.contract import Evaluation, Split
from igarape.kinds.regression.charts import charts
from igarape.kinds.regression.predictor import Regressor
from igarape.kinds.regression.settings import RegressionStudy
from igarape.splitting.split import split_rows
from igarape.supervised.choosing import Choice
from igarape.supervised.method import SupervisedMethod
from igarape.supervised.predictor import SupervisedPredictor
from igarape.supervised.scoring import Scored, tested_rows
from igarape.supervised.target import Target
from igarape.supervised.uncertainty import conformal_margin
from igarape.text import Text, text


class Regression(SupervisedMethod[RegressionStudy]):
    def split(self, study: RegressionStudy, table: pd.DataFrame) -> Split:
        Target(study.target).actual(table)
        return split_rows(table, study)

    def target(self, study: RegressionStudy, rows: pd.DataFrame) -> Target:
        target = Target(study.target)
        if np.ptp(actual := target.actual(rows)) == 0:
            raise DataError(
                f"The target '{study.target}' is {actual[0]:g} in all the training rows ({len(rows):,}), so there is "
                "nothing to learn. Check `target`, the filters under `prepare`, and `split`."
            )
        return target

    def calibrate(
        self, study: RegressionStudy, predictor: SupervisedPredictor, choice: Choice
    ) -> tuple[Regressor, list[Finding]]:
        margin = conformal_margin(choice.estimate - choice.actual, study.interval)
        too_few = note(
            "no-prediction-interval",
            "There are too few training rows for a {share:.0%} prediction interval, so lower and upper are blank.",
            share=study.interval,
        )
        return Regressor(**vars(predictor), margin=margin), [too_few] if margin is None else []

    def headline(self, study: RegressionStudy, target: Target) -> list[str]:
        return [study.metric or "r2", "rmse"]

    def describe(self, study: RegressionStudy, scored: Scored, train: pd.DataFrame) -> Evaluation:
        assert isinstance(scored.predictor, Regressor)
        margin, evaluation = scored.predictor.margin, scored.evaluation
        result = [
            text(
                "On {rows}, it was off by {mae} on average; a naive baseline was off by {naive}.",
                rows=tested_rows(study, len(scored.rows)),
                mae=_plain(evaluation.metrics["mae"], scored),
                naive=_plain(evaluation.baselines[0].metrics["mae"], scored),
            )
        ]
        findings: list[Finding] = []
        if margin is not None and study.split_method != "none":
            said, findings = _coverage(study.interval, margin, scored)
            result.append(said)
        return scored.told(result, charts=charts(study, scored, train, margin), findings=findings)


def _plain(error: float, scored: Scored) -> float:
    return error if error > _rounding(scored.actual) else 0.0


def _rounding(outcomes: np.ndarray) -> float:
    """Return the size of an error that is only the arithmetic's. Outcomes may be large and still differ little."""
    return float(1e-10 * np.ptp(outcomes) + 1e-14 * np.abs(outcomes).max())


def _coverage(wanted: float, margin: float, scored: Scored) -> tuple[Text, list[Finding]]:
    rows = len(scored.actual)
    share = float(np.mean(np.abs(scored.estimate - scored.actual) <= margin + _rounding(scored.actual)))
    said = text(
        "A margin of ±{margin} around each prediction should cover {wanted:.0%} of outcomes, and covered {share:.0%}.",
        margin=_plain(margin, scored),
        wanted=wanted,
        share=share,
    )
    if share >= wanted - max(0.05, 3 * np.sqrt(wanted * (1 - wanted) / rows)):
        return said, []
    finding = warning(
        "interval-too-narrow",
        "The {wanted:.0%} prediction intervals held only {share:.0%} of the test outcomes: the test rows are harder "
        "to predict than the training rows were.",
        wanted=wanted,
        share=share,
    )
    return said, [finding]


METHOD = Regression()
