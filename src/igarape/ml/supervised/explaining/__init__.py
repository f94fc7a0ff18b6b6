"""The figures and statistics that both kinds give beside their scores. Each works on a bounded sample."""

import pandas as pd

from igarape.core.chart import Chart
from igarape.core.contract import Fit, Table
from igarape.core.findings import Finding
from igarape.core.text import Text
from igarape.ml.selection import Candidate
from igarape.ml.supervised.explaining.breakdown import breakdowns, leaderboard
from igarape.ml.supervised.explaining.coefficients import coefficient_tables, slope_of
from igarape.ml.supervised.explaining.curves import candidate_rocs, cost_curves, learning_curve
from igarape.ml.supervised.explaining.dependence import dependence_charts, partial_dependence
from igarape.ml.supervised.explaining.drivers import drivers
from igarape.ml.supervised.explaining.encoding import before_and_after
from igarape.ml.supervised.explaining.features import correlations, importance, importance_parts, leading_columns
from igarape.ml.supervised.explaining.lines import line_lessons
from igarape.ml.supervised.explaining.sigmoid import sigmoid
from igarape.ml.supervised.explaining.words import priors, word_tables, word_weights
from igarape.ml.supervised.fitting import Setup
from igarape.ml.supervised.scoring import Scored
from igarape.ml.supervised.settings import SupervisedStudy


def explain(
    study: SupervisedStudy, fit: Fit, winners: list[Candidate], setup: Setup, scored: Scored, train: pd.DataFrame
) -> tuple[list[Text], list[Chart | Table | Finding]]:
    """Return the first page's sentences on what drives the model, and the report's parts.

    The parts that look inside a model take a blend's weightiest member, or for words the first that has weights.
    """
    predictor, target = scored.predictor, scored.predictor.target
    members = list(zip(winners, predictor.blend.members, strict=True))
    model, member = winners[0].model, predictor.blend.members[0]
    is_linear = len(members) == 1 and model.is_linear
    ranking = importance(scored, study.seed)
    leading = leading_columns(predictor, ranking)
    dependences = partial_dependence(predictor, leading or [], train, study.seed)
    words = word_weights(members)
    coefficients = list(coefficient_tables(study, model, member, target, train)) if is_linear else []
    parts = [
        *leaderboard(study, fit),
        *dependence_charts(predictor, dependences),
        *importance_parts(ranking, target),
        *word_tables(words, target),
        *priors(model, member, target, train),
        *coefficients,
        *(sigmoid(member, scored, study.seed) if is_linear else []),
        *candidate_rocs(study, fit),
        *cost_curves(fit.curves),
        *line_lessons(study, fit, setup, train),
        *before_and_after(member.encoder, train),
        *correlations(predictor, train, study.seed),
        *breakdowns(study, scored),
        *learning_curve(study, winners[0], setup, target, train),
    ]
    return drivers(target, leading, dependences, words, slope_of(member, coefficients)), parts
