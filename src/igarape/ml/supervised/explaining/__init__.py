"""The figures and statistics that both kinds give beside their scores. Each works on a bounded sample."""

from collections.abc import Iterator

import pandas as pd

from igarape.core.chart import Chart
from igarape.core.contract import Fit, Table
from igarape.core.findings import Finding
from igarape.ml.selection import Candidate
from igarape.ml.supervised.explaining.breakdown import breakdowns, leaderboard
from igarape.ml.supervised.explaining.coefficients import coefficient_tables
from igarape.ml.supervised.explaining.curves import cost_curves, learning_curve
from igarape.ml.supervised.explaining.features import correlations, importance, telling_words
from igarape.ml.supervised.fitting import Setup
from igarape.ml.supervised.scoring import Scored
from igarape.ml.supervised.settings import SupervisedStudy


def explain(
    study: SupervisedStudy, fit: Fit, winners: list[Candidate], setup: Setup, scored: Scored, train: pd.DataFrame
) -> Iterator[Chart | Table | Finding]:
    """The parts that look inside a model take a blend's weightiest member, or for words the first that has weights."""
    predictor = scored.predictor
    members = list(zip(winners, predictor.blend.members, strict=True))
    yield from leaderboard(study, fit)
    yield from cost_curves(fit.curves)
    yield from importance(scored, study.seed)
    yield from telling_words(members, predictor.target)
    if len(members) == 1 and winners[0].model.is_linear:
        yield from coefficient_tables(study, winners[0].model, predictor.blend.members[0], predictor.target, train)
    yield from correlations(predictor, train, study.seed)
    yield from breakdowns(study, scored)
    yield from learning_curve(study, winners[0], setup, predictor.target, train)
