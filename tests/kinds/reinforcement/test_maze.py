import numpy as np
import pandas as pd
import pytest

from igarape.core.chart import Points
from igarape.core.errors import DataError, StudyError
from igarape.kinds.reinforcement.environment_settings import fewest_steps
from igarape.report.charts.draw import draw
from tests.kinds.reinforcement.studies import bundled, metrics, run, study_of, train


def generated_maze(seed):
    """Between 5 and 12 cells a side, a third of them walls, with the start and the goal in opposite corners."""
    random = np.random.default_rng(seed)
    shape = random.integers(5, 13, size=2)
    while True:
        cells = np.where(random.random(shape) < 1 / 3, "#", ".")
        cells[0, 0], cells[-1, -1] = "S", "G"
        if fewest_steps(grid := ["".join(row) for row in cells]):
            return grid


@pytest.mark.parametrize(
    ("overrides", "winner"), [((), "q_learning"), (("models=value_iteration",), "value_iteration")]
)
def test_the_bundled_maze(overrides, winner):
    fit, evaluation = run(bundled("maze", *overrides))
    assert fit.name == winner
    assert evaluation.metrics == {"episode_return": 7, "episode_steps": 4}
    assert evaluation.beats_baseline and evaluation.findings == []
    start = fit.predictor.predict(pd.DataFrame({"row": [0], "column": [0]})).table.iloc[0]
    assert (start["prediction"], start["value"]) == ("right", pytest.approx(4.58))


def test_the_report_has_the_path_the_values_and_the_episodes():
    fit, evaluation = run(bundled("maze"))
    assert {"learning_curve", "path", "state_values", "action_values"} <= {chart.name for chart in evaluation.charts}
    assert all(draw(chart, "pt-BR") for chart in evaluation.charts)
    episodes = fit.tables["training_episodes"]
    assert len(episodes) == 5000 and episodes["steps"].max() == 30
    assert episodes["exploration"].iloc[[0, 1750, -1]].tolist() == pytest.approx([1, 0.505, 0.01], abs=1e-3)
    steps = next(table.frame for table in evaluation.tables if table.name == "test_steps").query("episode == 1")
    assert steps["action"].tolist() == ["right", "right", "down", "down"]
    assert steps["reward"].tolist() == [-1, -1, -1, 10]


@pytest.mark.parametrize("seed", range(20))
def test_q_learning_finds_as_short_a_path_as_value_iteration(seed):
    grid = generated_maze(seed)
    for model in ("q_learning", "value_iteration"):
        study = study_of({"maze": grid}, models=model, seed=seed, test_episodes=2)
        assert metrics(study)["episode_steps"] == fewest_steps(grid)


def test_an_agent_that_misses_the_goal_is_an_alert():
    _, evaluation = run(
        study_of({"maze": {"grid": "S..G", "step_reward": 1, "goal_reward": 0}}, models="value_iteration")
    )
    assert [(finding.code, finding.level) for finding in evaluation.findings] == [("goal-missed", "alert")]


def test_states_with_no_action_are_marked():
    agent = train(bundled("maze")).predictor
    states = pd.DataFrame({"Column": [2, 1, 2, 9, 0.5, None], "row": [1, 1, 2, 0, 0, 0]}, index=list("abcdef"))
    predictions = agent.predict(states)
    assert predictions.table["prediction"].fillna("").to_dict() == dict.fromkeys("bcdef", "") | {"a": "down"}
    assert "a wall" in predictions.table["note"]["b"] and "from 0 to 4" in predictions.table["note"]["d"]
    assert "5 rows" in str(predictions.findings[0])
    with pytest.raises(DataError, match="no column 'row'"):
        agent.predict(states[["Column"]])


@pytest.mark.parametrize("grid", ["S.#\n..G\n", "s . #\n\n. . g", ["S.#", "..G"], {"grid": ["S.#", "..G"]}])
def test_a_maze_can_be_drawn_in_several_ways(grid):
    assert study_of({"maze": grid}).environment.maze.grid == ["S.#", "..G"]


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        (["S.", None, ".G"], "'#' for a comment"),
        (["S.", "..G"], "row 2 is not 2 cells long"),
        (["SX", ".G"], "has 'X'"),
        (["S.", ".S"], "2 S and 0 G"),
        (["S#", "#G"], "no path"),
        (["S.....G"], "takes 6 steps"),
    ],
)
def test_an_unusable_maze_is_refused(grid, message):
    with pytest.raises(StudyError, match=message):
        train(study_of({"maze": grid}, max_steps=5))


def test_q_learning_ends_with_the_values_that_value_iteration_works_out():
    learnt, planned = (run(bundled("maze", *keys))[1].tables[0].frame for keys in ((), ("models=value_iteration",)))
    assert learnt["value"].tolist() == pytest.approx(planned["value"].tolist())


@pytest.mark.parametrize(("model", "words"), [("random", "without reaching"), ("value_iteration", "to the goal")])
def test_the_path_shows_the_goal_of_a_wide_maze_and_says_if_it_was_missed(model, words):
    maze = {"maze": {"grid": ["S" + "." * 13, "." * 13 + "G"]}}
    charts = run(study_of(maze, models=[model], max_steps=14, test_episodes=5))[1].charts
    path = next(chart for chart in charts if chart.name == "path")
    marks = {layer.label: (*layer.x, *layer.y) for layer in path.layers if isinstance(layer, Points)}
    assert marks == {"S": (0, 0), "G": (13, 1)} and words in str(path.caption)
    assert draw(path, "pt-BR") and not any("the way it goes" in str(chart.caption) for chart in charts)
