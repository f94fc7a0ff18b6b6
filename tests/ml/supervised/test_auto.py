"""What `auto` does by the table's shape."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.metrics import log_loss

from igarape.ml.parallel import quietly
from igarape.ml.supervised.blending import hopeless
from igarape.ml.supervised.calibration import best_power, sharpened
from igarape.ml.supervised.estimators.kernel_ridge import KernelLeastSquares
from igarape.ml.supervised.estimators.local_kernel import LocalKernels
from tests.ml.supervised.studies import simulated, train


def test_the_power_undoes_a_known_lack_of_confidence():
    random = np.random.default_rng(0)
    true = random.dirichlet(np.ones(4), 20_000)
    actual = (random.random((len(true), 1)) > true.cumsum(axis=1)).sum(axis=1)
    assert best_power(sharpened(true, 0.5), actual) == pytest.approx(2, abs=0.1)
    assert best_power(true[:50], actual[:50]) == 1


def test_a_model_is_hopeless_only_if_far_behind_and_of_no_use_to_the_blend():
    random = np.random.default_rng(0)
    noise, other = random.normal(size=(2, 500, 1))
    assert hopeless(np.stack([noise, 1.02 * noise, 3 * noise, 1.5 * other])).tolist() == [False, False, True, False]


def test_kernel_ridge_agrees_with_scikit_learn_and_few_landmarks_come_close():
    from sklearn.kernel_ridge import KernelRidge

    x = np.random.default_rng(0).normal(size=(400, 2))
    y = 5 + np.sin(x[:, 0]) * x[:, 1]
    theirs = KernelRidge(alpha=0.1, kernel="rbf", gamma=1 / x.var(axis=0).sum()).fit(x, y - y.mean()).predict(x)
    exact, near = (KernelLeastSquares(0.1, 1, count, False, 0).fit(x, y).predict(x) for count in (400, 200))
    assert exact == pytest.approx(theirs + y.mean()) and np.abs(near - exact).mean() < 0.01


def test_local_kernels_learn_which_direction_matters_and_join_their_cells_smoothly():
    x = np.random.default_rng(0).normal(size=(4500, 8))
    y = np.sin(2 * (x[:, 0] - x[:, 1]))
    plain, learnt = (LocalKernels(0.02, 0.2, 0.5, stretch, False, 0).fit(x[500:], y[500:]) for stretch in (0, 1))
    errors = [np.std(each.predict(x[:500]) - y[:500]) for each in (plain, learnt)]
    assert len(learnt.cells_) == 8 and errors[1] < 0.15 < errors[0] / 2
    assert np.abs(np.diff(learnt.predict(np.linspace(x[0], -x[0], 5000)))).max() < 0.02


@pytest.mark.parametrize("patterns", [1, 3])
def test_local_kernels_take_rows_that_are_all_copies_of_a_few(patterns):
    x = np.arange(3000.0)[:, None] % patterns
    with quietly():
        fitted = LocalKernels(0.02, 0.2, 0.5, 1, False, 0).fit(x, 10 * x[:, 0])
    assert fitted.predict(x[:patterns]) == pytest.approx(10 * x[:patterns, 0], abs=0.01)


def test_many_classes_get_calibrated_probabilities():
    trained = train(load_digits(as_frame=True).frame[:900].rename(columns={"target": "y"}), "classification")
    chances = trained.predict(trained.test).filter(like="probability_")
    assert log_loss(trained.test["y"], chances) < 0.1 and chances.sum(axis=1).to_numpy() == pytest.approx(1)


def test_a_wide_table_is_screened_for_the_columns_that_matter():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(500, 320))).add_prefix("x")
    trained = train(table.assign(y=2 * table["x7"].abs() + table["x300"]), "regression")
    member = trained.fit.predictor.blend.members[0]
    assert {7, 300} <= set(member.kept) and len(member.kept) <= 80 and trained.evaluation.metrics["r2"] > 0.9


def test_a_larger_budget_buys_more_models_and_trees():
    usual, more = (train(simulated("regression")[:80], "regression", budget=budget).fit for budget in (1, 3))
    trees = [max(each.params.get("n_estimators", 0) for each in fit.candidates) for fit in (usual, more)]
    assert trees == [100, 300] and [any("mlp" in each.name for each in fit.candidates) for fit in (usual, more)] == [
        False,
        True,
    ]
