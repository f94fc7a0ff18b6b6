"""The errors from which a model's prediction interval is learnt."""

import numpy as np
import pandas as pd

from igarape.core.arrays import sample
from igarape.kinds.regression.intervals import Interval, Residuals, learn_interval
from igarape.kinds.regression.settings import RegressionStudy
from igarape.ml.selection import Candidate
from igarape.ml.supervised.predictor import SupervisedPredictor

ROWS_PER_COEFFICIENT, MOST_ROWS = 15, 30_000


def interval_of(
    study: RegressionStudy,
    predictor: SupervisedPredictor,
    winners: list[Candidate],
    rows: pd.DataFrame,
    unseen: pd.DataFrame,
    estimates: np.ndarray,
) -> Interval | None:
    """`estimates`, shaped (members, unseen), come from fits that had not seen those of the training `rows`.

    A linear fit's intercept moves from fold to fold by more than a small town's whole count, so those errors say little
    of the final fit's own. With many rows per coefficient, its own serve instead, enlarged to the unseen ones' size.
    """
    target, blend = predictor.target, predictor.blend
    if not len(unseen):
        return None
    steady = [
        candidate.model.has_coefficients and len(rows) >= ROWS_PER_COEFFICIENT * (len(member.encoder.origins()) + 1)
        for candidate, member in zip(winners, blend.members, strict=True)
    ]
    own = [
        member.estimate(unseen) if is_steady else estimate
        for member, estimate, is_steady in zip(blend.members, estimates, steady, strict=True)
    ]
    actual = target.actual(unseen)
    honest, mixed = (np.dot(blend.weights, each).clip(*target.limits) for each in (estimates, own))
    enlarged = max(1.0, np.abs(actual - honest).sum() / (np.abs(actual - mixed).sum() or np.inf))
    seen = Residuals(unseen, actual, mixed, enlarged)
    if all(steady):
        rows = sample(rows, MOST_ROWS, study.seed)
        seen = Residuals(rows, target.actual(rows), blend.estimate(rows), enlarged)
    group = study.group if study.split_method == "time" else None  # Under any other, new rows' groups are all new.
    return learn_interval(
        seen, study.interval, group=group, encoder=predictor.encoder, limits=target.limits, seed=study.seed
    )
