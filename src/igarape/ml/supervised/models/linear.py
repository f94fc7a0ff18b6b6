"""Least squares, with or without a penalty, and logistic regression."""

from typing import Any, Literal

from igarape.ml.supervised.model import CLASSIFICATION, REGRESSION, Params, SupervisedModel, Task
from igarape.ml.supervised.parameters import Counts, OptionalPositives, Positives, options, steps

MOST_CELLS_TO_TUNE = 2_000_000
Penalty: Any = options(Literal["l2", "l1", "none"])


class Linear(SupervisedModel):
    """Ordinary least squares."""

    name = "linear"
    aliases = ("least_squares", "ols", "linear_regression")
    kinds = REGRESSION
    is_linear = is_least_squares = ranks_features = True

    def build(self, params: Params, task: Task) -> Any:
        if task.sparse:
            from sklearn.linear_model import LinearRegression

            return LinearRegression(tol=1e-10)
        from igarape.ml.supervised.estimators.least_squares import LeastSquares

        return LeastSquares()


class Ridge(SupervisedModel):
    """Least squares with an L2 penalty, which shrinks every coefficient."""

    name = "ridge"
    kinds = REGRESSION
    is_linear = ranks_features = True
    usual = {"alpha": steps(0.001, 1000, 13)}

    alpha: OptionalPositives = [1.0]
    """The penalty's strength. `null` chooses it by leaving one row out, on a table small enough."""

    def build(self, params: Params, task: Task) -> Any:
        from sklearn import linear_model

        if params["alpha"] is None and not task.sparse and task.rows * task.columns <= MOST_CELLS_TO_TUNE:
            return linear_model.RidgeCV(alphas=self.usual["alpha"])
        return linear_model.Ridge(alpha=params["alpha"] or 1.0, random_state=task.seed)


class Lasso(SupervisedModel):
    """Least squares with an L1 penalty, which sets some coefficients to zero."""

    name = "lasso"
    kinds = REGRESSION
    is_linear = ranks_features = True
    usual = {"alpha": steps(0.0001, 100, 13)}

    alpha: Positives = [1.0]
    """The penalty's strength, in the target's units."""
    max_iter: Counts = [5000]
    """The most iterations that the solver may take."""

    def build(self, params: Params, task: Task) -> Any:
        from sklearn import linear_model

        return linear_model.Lasso(**params, random_state=task.seed)

    def unfinished(self, estimator: Any) -> bool:
        return bool(estimator.n_iter_ >= estimator.max_iter)


class Logistic(SupervisedModel):
    """Logistic regression; multinomial when there are more than two classes."""

    name = "logistic"
    aliases = ("logistic_regression",)
    kinds = CLASSIFICATION
    is_linear = ranks_features = True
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
