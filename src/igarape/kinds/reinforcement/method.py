"""The stages of a reinforcement study. It has no rows: whatever is scored is played."""

import numpy as np
import pandas as pd

from igarape.core.contract import Evaluation, Fit, Losses, Method, Training
from igarape.core.errors import StudyError, listed
from igarape.core.findings import Finding, warning
from igarape.core.text import text
from igarape.kinds.reinforcement.environments import world_of
from igarape.kinds.reinforcement.evaluation import evaluate, play_test
from igarape.kinds.reinforcement.models import AgentModel
from igarape.kinds.reinforcement.practice import Lesson, Trained
from igarape.kinds.reinforcement.predictor import Agent
from igarape.kinds.reinforcement.settings import ReinforcementStudy
from igarape.kinds.reinforcement.world import World, returns_of, seeds_for
from igarape.ml.metrics import metrics_of
from igarape.ml.outcomes import scores
from igarape.ml.registry import REGISTRY, listed_models
from igarape.ml.selection import Candidate, Trial, select

_MOST_CURVE_POINTS = 500


class Reinforcement(Method[ReinforcementStudy]):
    def train(self, study: ReinforcementStudy, training: Training) -> Fit:
        world = world_of(study)
        lesson, seeds = (
            Lesson(world, study.discount, study.seed, training.progress),
            seeds_for("choosing", study.seed, study.test_episodes),
        )
        models = _models(study, world)

        def validate(candidate: Candidate) -> Trial:
            trained = candidate.model.train(lesson)
            played = [world.outcomes(world.play(trained.agent, seeds))] if len(models) > 1 else []
            return Trial(candidate, scores(study.kind, *played), trained)

        selection = select(models, validate, metrics_of(study.kind)["episode_return"], training.progress)
        best, pairs = selection.best(), zip(_labels(models), selection.trials, strict=True)
        learners = {label: trial.result.episodes for label, trial in pairs if trial.result.episodes.get("return")}
        return Fit(
            name=best.candidate.name,
            predictor=best.result.agent,
            params=best.candidate.params,
            candidates=selection.summaries,
            curves=_curves(best.result),
            tables={"training_episodes": _episodes_table(learners)} if learners else {},
            details={"returns": {label: np.array(episodes["return"]) for label, episodes in learners.items()}},
            findings=_unsettled(best.result),
        )

    def evaluate(self, study: ReinforcementStudy, fit: Fit, train: pd.DataFrame, test: pd.DataFrame) -> Evaluation:
        return evaluate(study, world_of(study), fit)

    def score(self, study: ReinforcementStudy, predictor: Agent, rows: pd.DataFrame) -> dict[str, float]:
        world = world_of(study)
        return scores(study.kind, world.outcomes(play_test(study, world, predictor))) if world.fits(predictor) else {}

    def losses(self, study: ReinforcementStudy, predictor: Agent, rows: pd.DataFrame) -> Losses | None:
        if not (world := world_of(study)).fits(predictor):
            return None
        ours, name = -returns_of(play_test(study, world, predictor)), text("cost per episode (minus the return)")
        return Losses(ours, lambda: -returns_of(play_test(study, world)), name)


def _models(study: ReinforcementStudy, world: World) -> list[AgentModel]:
    models = listed_models(study.kind, study.models, world)
    for model in (model for model in models if model.obstacle(world)):
        every = [each() for each in REGISTRY[study.kind].values() if issubclass(each, AgentModel)]
        able = listed(each.name for each in every if not each.obstacle(world))
        raise StudyError(
            text(
                "models: '{name}' cannot learn here, as {obstacle}. Choose from {able}.",
                name=model.name,
                obstacle=model.obstacle(world),
                able=able,
            )
        )
    return models


def _labels(models: list[AgentModel]) -> list[str]:
    """Tell apart, by their place in the list, agents of one name."""
    names = [model.name for model in models]
    return [name if names.count(name) == 1 else f"{name} {place}" for place, name in enumerate(names, 1)]


def _curves(trained: Trained) -> dict[str, list[float]]:
    curves = {"largest_change": trained.changes[:_MOST_CURVE_POINTS]} if trained.changes else {}
    if returns := trained.episodes.get("return"):
        runs = np.array_split(returns, min(len(returns), _MOST_CURVE_POINTS))
        curves["training_return"] = [float(run.mean()) for run in runs]
    return curves


def _episodes_table(learners: dict[str, dict[str, list[float]]]) -> pd.DataFrame:
    tables = [
        pd.DataFrame({"agent": label, "episode": np.arange(len(episodes["return"])) + 1} | episodes)
        for label, episodes in learners.items()
    ]
    return pd.concat(tables, ignore_index=True)


def _unsettled(trained: Trained) -> list[Finding]:
    if trained.settled:
        return []
    return [
        warning(
            "values-unsettled",
            "The values were still changing after {n} sweeps, and may have no limit. Lower 'discount'.",
            n=len(trained.changes),
        )
    ]


METHOD = Reinforcement()
