import pandas as pd
import pytest

from igarape.kinds.reinforcement.environments import world_of
from igarape.kinds.reinforcement.method import METHOD
from igarape.storage.codec import dumps, loads
from tests.kinds.reinforcement.studies import NO_ROWS, bundled, metrics, run, study_of, train


def against(opponent, *overrides):
    return bundled("prisoners-dilemma", f"environment.prisoners_dilemma.opponent={opponent}", *overrides)


@pytest.mark.parametrize(("opponent", "defect_share"), [("random", 1), ("tit_for_tat", 0)])
def test_the_network_learns_the_best_reply_on_nine_seeds_of_ten(opponent, defect_share):
    quick = ("models.0.dqn.train_every=3", "test_episodes=5")  # a third of the bundled study's updates is enough
    shares = [metrics(against(opponent, f"seed={seed}", *quick))["defect_share"] for seed in range(10)]
    assert shares.count(defect_share) >= 9


def test_the_bundled_study_scores_three_a_round_against_a_half():
    fit, evaluation = run(bundled("prisoners-dilemma"))
    steps = next(table.frame for table in evaluation.tables if table.name == "test_steps")
    assert steps[["reward", "opponent_reward"]].mean().tolist() == pytest.approx([3, 0.5], abs=0.1)
    assert evaluation.baselines[0].metrics["episode_return"] / 20 == pytest.approx(2.25, abs=0.1)
    assert "running_scores" in [chart.name for chart in evaluation.charts]
    states = pd.DataFrame({"own_last": ["Cooperate", "D", None], "opponent_last": ["defect", "c", "start"]})
    predicted = loads(dumps(fit.predictor)).predict(states).table
    assert predicted["prediction"].tolist() == ["defect"] * 3
    assert predicted["value"].tolist() == pytest.approx([30] * 3, abs=4)


@pytest.mark.parametrize(
    ("opponent", "replies"),
    [("always cooperate", "CCCC"), ("always_defect", "DDDD"), ("tit-for-tat", "CCDC"), ("grudger", "CCDD")],
)
def test_the_opponents_reply_by_their_rules(opponent, replies):
    world = world_of(study_of({"prisoners_dilemma": opponent}))
    world.reset(0)
    assert "".join("CD"[world.step("CD".index(move))[0][1]] for move in "CDCC") == replies


@pytest.mark.parametrize(
    ("opponent", "defect_share"),
    [("random", 1), ("always_cooperate", 1), ("always_defect", 1), ("tit_for_tat", 0), ("grudger", 0)],
)
def test_value_iteration_gives_the_best_reply(opponent, defect_share):
    assert metrics(against(opponent, "models=value_iteration"))["defect_share"] == defect_share


def test_payoffs_change_the_game():
    stag_hunt = {"prisoners_dilemma": {"opponent": "always_cooperate", "payoffs": {"both_cooperate": 6}}}
    _, evaluation = run(study_of(stag_hunt, models="value_iteration"))
    assert evaluation.metrics["episode_return"] == 120
    assert [finding.code for finding in evaluation.findings] == ["not-a-dilemma"]


def test_an_old_agent_is_judged_in_the_present_environment():
    defector = train(against("random", "models=value_iteration")).predictor
    losses = METHOD.losses(against("tit_for_tat"), defector, NO_ROWS)
    assert losses.model.tolist() == [-(5 + 19)] * 100 and len(losses.baseline) == 100
    assert METHOD.losses(bundled("maze"), defector, NO_ROWS) is None
    assert METHOD.score(bundled("maze"), defector, NO_ROWS) == {}
