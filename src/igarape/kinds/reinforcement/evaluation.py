"""An agent on fresh episodes, beside one that acts at random."""

import numpy as np
import pandas as pd

from igarape.core.brief import Brief
from igarape.core.chart import Chart
from igarape.core.contract import Evaluation, Fit, Table
from igarape.core.findings import Finding, warning
from igarape.core.text import Text, text
from igarape.kinds.reinforcement import charts
from igarape.kinds.reinforcement.names import move_name
from igarape.kinds.reinforcement.predictor import Agent
from igarape.kinds.reinforcement.settings import ReinforcementStudy
from igarape.kinds.reinforcement.world import Episode, World, returns_of, seeds_for
from igarape.ml.baselines import Baseline, against_baselines, shown_score
from igarape.ml.metrics import metrics_of
from igarape.ml.plain_words import how_it_works, model_name


def play_test(study: ReinforcementStudy, world: World, agent: Agent | None = None) -> list[Episode]:
    """Play the test's episodes, which are the same for every agent; with no agent, at random."""
    seeds = seeds_for("testing", study.seed, study.test_episodes)
    return world.play(agent or Agent(world.space, world.actions), seeds)


def evaluate(study: ReinforcementStudy, world: World, fit: Fit) -> Evaluation:
    agent: Agent = fit.predictor
    episodes, at_random = play_test(study, world, agent), play_test(study, world)
    returns, baseline = returns_of(episodes), returns_of(at_random)
    visited = np.array([state for episode in episodes for state in episode.states[:-1]], float)
    review = world.review(agent, episodes)
    drawn = [*_training_charts(fit, returns, baseline), *review.charts]
    summary = {"episode": np.arange(len(returns)) + 1, "return": returns, "random_return": baseline}
    tables = [Table("test_episodes", pd.DataFrame(summary)), Table("test_steps", world.steps_table(episodes))]
    if agent.values is not None and world.space.count:
        drawn.append(charts.action_values_chart(agent, visited))
        tables.insert(0, charts.values_table(agent))
    naive = Baseline(text("Random actions"), [world.outcomes(at_random)])
    evaluation, _ = against_baselines(
        study.kind, [world.outcomes(episodes)], [naive], ["episode_return"], seed=study.seed, held_out=True
    )
    drawn.append(charts.returns_chart(returns, baseline))
    return evaluation.extended(
        [_answer(evaluation, len(returns)), *review.answer],
        _brief(fit, evaluation),
        *drawn,
        *tables,
        *review.findings,
        *_unmet(agent, visited),
    )


def _training_charts(fit: Fit, returns: np.ndarray, baseline: np.ndarray) -> list[Chart]:
    drawn = []
    if fit.details["returns"]:
        drawn.append(charts.learning_chart(fit.details["returns"], returns.mean(), baseline.mean()))
    if "largest_change" in fit.curves:
        drawn.append(charts.convergence_chart(fit.curves["largest_change"]))
    return drawn


def _shown_return(evaluation: Evaluation, scores: dict[str, float]) -> Text:
    return shown_score(evaluation, metrics_of("reinforcement")["episode_return"], None, scores["episode_return"])


def _answer(evaluation: Evaluation, episodes: int) -> Text:
    return text(
        "Over {n} fresh episodes, the agent earns {mean} per episode on average, against {baseline} for "
        "random actions.",
        n=episodes,
        mean=_shown_return(evaluation, evaluation.metrics),
        baseline=_shown_return(evaluation, evaluation.baselines[0].metrics),
    )


def _brief(fit: Fit, evaluation: Evaluation) -> Brief:
    agent: Agent = fit.predictor
    sees = text(
        "At each step it sees only the state ({state}), and chooses among: {actions}.",
        state=list(agent.inputs),
        actions=list(map(move_name, agent.actions)),
    )
    return Brief(
        _shown_return(evaluation, evaluation.metrics),
        text("average reward in an episode, from start to end"),
        model_name("reinforcement", fit.name),
        [how_it_works("reinforcement", fit.name), sees],
    )


def _unmet(agent: Agent, visited: np.ndarray) -> list[Finding]:
    if agent.met is None or not (share := (~agent.met[agent.space.numbers(visited)]).mean()):
        return []
    return [
        warning(
            "unmet-states",
            "{share:.1%} of the test's steps were in states that the agent never met in training, where it guessed. "
            "Train it for more steps.",
            share=share,
        )
    ]
