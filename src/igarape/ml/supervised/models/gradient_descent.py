"""Linear and logistic models fitted by batch gradient descent."""

from typing import Any

from igarape.core.text import text
from igarape.ml.supervised.model import LinearModel, Params, Task, without_degree
from igarape.ml.supervised.parameters import Counts, Penalties, Positives, steps

STILL_FALLING = 0.001
"""The share of the cost that the last epoch of a finished descent may still remove."""


class GradientDescent(LinearModel):
    """A linear model for numbers, or a logistic one for classes, fitted by batch gradient descent from zero."""

    name = "gradient_descent"
    called = text("gradient descent")
    works = text(
        "The model adds the columns up with fixed weights, which it found in small steps that each lowered its error."
    )
    has_costs = True
    usual = {"learning_rate": steps(0.001, 1, 4)}

    learning_rate: Positives = [0.1]
    """The size of each step. Several are compared in one figure."""
    epochs: Counts = [1000]
    """How many steps are taken, each over all the training rows."""
    l2: Penalties = [0.0]
    """The penalty λ: the cost grows by λ/2m times the sum of the squared weights, for m rows."""

    def build(self, params: Params, task: Task) -> Any:
        from igarape.ml.supervised.estimators.gradient_descent import LinearDescent, LogisticDescent

        return (LogisticDescent if task.classes else LinearDescent)(**without_degree(params))

    def unfinished(self, estimator: Any) -> bool:
        costs = estimator.costs_
        return len(costs) < 2 or bool(abs(costs[-2] - costs[-1]) > STILL_FALLING * costs[-1] + 1e-9 * costs[0])
