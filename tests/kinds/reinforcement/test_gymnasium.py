import pandas as pd
import pytest

from igarape.core.errors import StudyError
from igarape.study.load import parse_study
from tests.kinds.reinforcement.studies import metrics, run, study_of, train


def test_value_iteration_and_q_learning_cross_the_slippery_lake():
    fit, evaluation = run(study_of("FrozenLake-v1"))
    assert [candidate.scores["episode_return"] > 0.6 for candidate in fit.candidates] == [True, True]
    assert evaluation.intervals["gain"][0] > 0.5
    assert fit.predictor.predict(pd.DataFrame({"state": [0, 5]})).table["prediction"].fillna("").tolist() == [
        "left",
        "",
    ]


def test_options_reach_the_environment():
    lake = {"gymnasium": {"id": "FrozenLake-v1", "options": {"is_slippery": False}}}
    study = study_of(lake, models="value_iteration")
    assert metrics(study) == {"episode_return": 1, "episode_steps": 6}
    assert parse_study(study.model_dump(mode="json")) == study


def test_an_environment_with_no_limit_of_its_own_gets_one():
    _, evaluation = run(study_of("CliffWalking-v1", models="random", test_episodes=3))
    assert evaluation.tables[-1].frame["step"].max() == 200 and not evaluation.beats_baseline


def test_a_state_of_several_parts():
    agent = train(study_of("Blackjack-v1", models={"q_learning": {"steps": 4000}})).predictor
    hands = pd.DataFrame({"state_0": [20], "state_1": [10], "state_2": [0]})
    assert agent.predict(hands).table["prediction"].tolist() == ["stick"]


def test_the_network_learns_from_measured_states():
    fit, evaluation = run(study_of("CartPole-v1", models={"dqn": {"steps": 3000}}, max_steps=100, test_episodes=10))
    assert evaluation.metrics["episode_return"] > 3 * evaluation.baselines[0].metrics["episode_return"]
    states = pd.DataFrame([[0, 0, 0.1, 1], [0, 0, -0.1, -1], [50, 0, 0, 0]], columns=list(fit.predictor.inputs))
    predicted = fit.predictor.predict(states).table
    assert predicted["prediction"][:2].tolist() == ["right", "left"]
    assert predicted["note"].tolist() == ["", "", "state_0 is outside the range met in training"]


@pytest.mark.parametrize("model", ["q_learning", "dqn"])
@pytest.mark.parametrize("budget", [{"steps": 1}, {"episodes": 3}])
def test_a_seed_repeats_even_the_shortest_training(model, budget):
    study = study_of("FrozenLake-v1", models={model: budget}, test_episodes=2)
    policies = [run(study)[1].tables[0].frame for _ in range(2)]
    pd.testing.assert_frame_equal(*policies)


def test_values_without_a_limit_are_named():
    fit = train(study_of("prisoners_dilemma", models="value_iteration", discount=1))
    assert [finding.code for finding in fit.findings] == ["values-unsettled"]


@pytest.mark.parametrize(
    ("environment", "model", "message"),
    [
        ("my_module:Env-v0", "auto", "cannot import a module"),
        ("FrozenLak-v1", "auto", "Did you mean 'FrozenLake-v1'"),
        ("prisoner_dilemma", "auto", "Did you mean 'prisoners_dilemma'"),
        ("FrozenLake-v0", "auto", "FrozenLake-v1"),
        ("Pendulum-v1", "auto", "finite set"),
        ("CartPole-v1", "q_learning", "cannot hold measured states. Choose from 'dqn', 'random'"),
        ("Blackjack-v1", "value_iteration", "does not disclose its rules"),
        ({"gymnasium": {"id": "FrozenLake-v1", "options": {"slipery": False}}}, "auto", "'slipery'"),
        ({"gymnasium": {"id": "FrozenLake-v1", "options": {"render_mode": "human"}}}, "auto", "cannot be set"),
    ],
)
def test_what_cannot_be_learnt_is_refused_with_the_cause(environment, model, message):
    with pytest.raises(StudyError, match=message):
        train(study_of(environment, models=model))
