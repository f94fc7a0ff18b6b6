"""The stages of a reinforcement study. It has no rows: whatever is scored is played."""

import numpy as np
import pandas as pd

from igarape.errors import StudyError, listed
from igarape.findings import Finding, warning
from igarape.kinds.contract import Candidate, Evaluation, Fit, Losses, Method, Predictor, Training
from igarape.kinds.reinforcement.agents import Lesson, Trained, recipe
from igarape.kinds.reinforcement.evaluation import evaluate, play_test
from igarape.kinds.reinforcement.predictor import Agent
from igarape.kinds.reinforcement.settings import Model, ReinforcementStudy
from igarape.kinds.reinforcement.world import World, returns_of, seeds_for, world_of
from igarape.text import text

_MOST_CURVE_POINTS = 500


class Reinforcement(Method[ReinforcementStudy]):
    def train(self, study: ReinforcementStudy, training: Training) -> Fit:
        world = world_of(study)
        models, trained = _models(study, world), []
        for model in models:
            training.progress(f"Training {model.name}")
            lesson = Lesson(world, study.discount, study.seed, training.progress)
            trained.append(recipe(model.name).train(model.parameters, lesson))
        candidates = _candidates(study, world, models, trained) if len(models) > 1 else []
        best = max(range(len(candidates)), key=lambda each: candidates[each].scores["episode_return"], default=0)
        learners = {
            label: each.episodes
            for label, each in zip(_labels(models), trained, strict=True)
            if each.episodes.get("return")
        }
        return Fit(
            name=models[best].name,
            predictor=trained[best].agent,
            params=models[best].parameters.model_dump(mode="json"),
            candidates=candidates,
            curves=_curves(trained[best]),
            tables={"training_episodes": _episodes_table(learners)} if learners else {},
            details={"returns": {label: np.array(episodes["return"]) for label, episodes in learners.items()}},
            findings=_unsettled(trained[best]),
        )

    def evaluate(self, study: ReinforcementStudy, fit: Fit, train: pd.DataFrame, test: pd.DataFrame) -> Evaluation:
        assert isinstance(fit.predictor, Agent)
        return evaluate(study, world_of(study), fit, fit.predictor)

    def score(self, study: ReinforcementStudy, predictor: Predictor, rows: pd.DataFrame) -> dict[str, float]:
        world = world_of(study)
        if not isinstance(predictor, Agent) or not world.fits(predictor):
            return {}
        return world.metrics(play_test(study, world, predictor))

    def losses(self, study: ReinforcementStudy, predictor: Predictor, rows: pd.DataFrame) -> Losses | None:
        world = world_of(study)
        if not isinstance(predictor, Agent) or not world.fits(predictor):
            return None
        ours, name = -returns_of(play_test(study, world, predictor)), text("cost per episode (minus the return)")
        return Losses(ours, lambda: -returns_of(play_test(study, world)), name)


def _models(study: ReinforcementStudy, world: World) -> list[Model]:
    able = [name for name in Model.model_fields if recipe(name).obstacle(world) is None]
    for model in study.models:
        if model.name not in able:
            raise StudyError(
                f"models: '{model.name}' cannot learn here, as {recipe(model.name).obstacle(world)}. Choose from "
                f"{listed(able)}."
            )
    return study.models or [Model.model_validate(name) for name in able if recipe(name).automatic(world)]


def _candidates(
    study: ReinforcementStudy, world: World, models: list[Model], trained: list[Trained]
) -> list[Candidate]:
    seeds = seeds_for("choosing", study.seed, study.test_episodes)
    return [
        Candidate(model.name, model.parameters.model_dump(mode="json"), world.metrics(world.play(each.agent, seeds)))
        for model, each in zip(models, trained, strict=True)
    ]


def _labels(models: list[Model]) -> list[str]:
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
