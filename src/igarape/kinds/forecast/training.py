"""From a study and a history to a forecaster."""

from igarape.core.contract import CandidateScores
from igarape.kinds.forecast.blending import train
from igarape.kinds.forecast.history import History, Problem
from igarape.kinds.forecast.models.baselines import NaiveRule
from igarape.kinds.forecast.predictor import Forecaster
from igarape.kinds.forecast.settings import ForecastStudy
from igarape.ml.registry import Auto, listed_models


def fitted(study: ForecastStudy, history: History) -> tuple[Forecaster, list[CandidateScores]]:
    """Also return each model's scaled quantile loss on the windows that weighted it."""
    problem = history.problem
    trained = train(history, listed_models("forecast", study.models, problem), baselines_of(problem), study.seed)
    forecaster = Forecaster(
        problem,
        trained.blend,
        trained.alone,
        history.panel,
        study.interval,
        study.thresholds,
        study.total,
        study.incomplete,
    )
    scores = [
        CandidateScores(member.name, member.params, {"sql": loss} if loss == loss else {})
        for member, loss in trained.losses
    ]
    return forecaster, scores


def baselines_of(problem: Problem) -> list[NaiveRule]:
    return [model for model in listed_models("forecast", [Auto()], problem) if isinstance(model, NaiveRule)]
