"""Least squares, with or without a penalty, and logistic regression."""

from typing import Any, Literal

from igarape.core.text import text
from igarape.ml.supervised.model import (
    CLASSIFICATION,
    REGRESSION,
    LinearModel,
    Params,
    Task,
    without_degree,
)
from igarape.ml.supervised.parameters import Counts, OptionalPositives, Positives, options, steps

MOST_CELLS_TO_TUNE = 2_000_000
Penalty: Any = options(Literal["l2", "l1", "none"])


class Linear(LinearModel):
    """Ordinary least squares."""

    name = "linear"
    called = text("linear regression")
    works = text(
        "The model is a linear regression: it multiplies each column by a fixed weight and adds the results up."
    )
    aliases = ("least_squares", "ols", "linear_regression")
    kinds = REGRESSION
    is_least_squares = True

    def build(self, params: Params, task: Task) -> Any:
        if task.sparse:
            from sklearn.linear_model import LinearRegression

            return LinearRegression(tol=1e-10)
        from igarape.ml.supervised.estimators.least_squares import LeastSquares

        return LeastSquares()


class Ridge(LinearModel):
    """Least squares with an L2 penalty, which shrinks every coefficient."""

    name = "ridge"
    called = text("ridge regression")
    works = text(
        "The model is a ridge regression: it adds the columns up with fixed weights, kept small so as not to chase "
        "noise."
    )
    kinds = REGRESSION
    takes_wide = True
    usual = {"alpha": steps(0.001, 1000, 13)}

    alpha: OptionalPositives = [1.0]
    """The penalty's strength. `null` chooses it by leaving one row out, on a table small enough."""

    def build(self, params: Params, task: Task) -> Any:
        from sklearn import linear_model

        if params["alpha"] is None and not task.sparse and task.rows * task.columns <= MOST_CELLS_TO_TUNE:
            return linear_model.RidgeCV(alphas=self.usual["alpha"])
        return linear_model.Ridge(alpha=params["alpha"] or 1.0, random_state=task.seed)


class Lasso(LinearModel):
    """Least squares with an L1 penalty, which sets some coefficients to zero."""

    name = "lasso"
    called = text("lasso regression")
    works = text(
        "The model is a lasso regression: it adds the columns up with fixed weights, and drops those that help little."
    )
    kinds = REGRESSION
    takes_wide = True
    usual = {"alpha": steps(0.0001, 100, 13)}

    alpha: Positives = [1.0]
    """The penalty's strength, in the target's units."""
    max_iter: Counts = [5000]
    """The most iterations that the solver may take."""

    def build(self, params: Params, task: Task) -> Any:
        from sklearn import linear_model

        return linear_model.Lasso(**without_degree(params), random_state=task.seed)

    def unfinished(self, estimator: Any) -> bool:
        return bool(estimator.n_iter_ >= estimator.max_iter)


class Logistic(LinearModel):
    """Logistic regression; multinomial when there are more than two classes."""

    name = "logistic"
    called = text("logistic regression")
    works = text(
        "The model is a logistic regression: it adds the columns up with fixed weights, and turns the sum into a "
        "probability."
    )
    aliases = ("logistic_regression",)
    kinds = CLASSIFICATION
    takes_wide = True
    usual = {"C": steps(0.001, 1000, 13)}

    C: Positives = [1.0]
    """The inverse of the penalty's strength: the smaller, the more the weights shrink."""
    penalty: Penalty = ["l2"]
    """`l2`, `l1` or `none`."""
    max_iter: Counts = [1000]
    """The most iterations that the solver may take."""

    def build(self, params: Params, task: Task) -> Any:
        from sklearn.linear_model import LogisticRegression

        penalty = params["penalty"]
        return LogisticRegression(
            C=float("inf") if penalty == "none" else params["C"],
            l1_ratio=float(penalty == "l1"),
            solver="saga" if penalty == "l1" else "lbfgs",
            max_iter=params["max_iter"],
            random_state=task.seed,
        )

    def unfinished(self, estimator: Any) -> bool:
        return bool(estimator.n_iter_.max() >= estimator.max_iter)
