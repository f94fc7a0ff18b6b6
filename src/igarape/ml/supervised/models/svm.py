"""Support vector machines."""

from typing import Any, Literal

from igarape.core.errors import StudyError
from igarape.core.text import text
from igarape.ml.supervised.model import Params, SupervisedModel, Task
from igarape.ml.supervised.parameters import Counts, OptionalPositives, Penalties, Positives, options, steps

MOST_ROWS = 50_000
CALIBRATION_FOLDS = 3
Kernel: Any = options(Literal["rbf", "linear", "poly"])


class Svm(SupervisedModel):
    """A support vector machine. Its probabilities come from Platt scaling; a numeric target is z-scored for it."""

    name = "svm"
    called = text("support vector machine")
    works = text(
        "The model is a support vector machine: it answers by how much a row resembles the most telling past ones."
    )
    aliases = ("svc", "svr", "support_vector_machine")
    usual = {"C": steps(0.1, 100, 4), "gamma": [0.001, 0.01, 0.1, 1.0]}

    C: Positives = [1.0]
    """The cost of a training error: the smaller, the smoother the model."""
    kernel: Kernel = ["rbf"]
    """`rbf`, `linear` or `poly`."""
    gamma: OptionalPositives = [None]
    """How local the kernel is. Left out: one over the features' total variance."""
    degree: Counts = [3]
    """The degree of the `poly` kernel."""
    epsilon: Penalties = [0.1]
    """In a regression, the error that costs nothing, in standard deviations of the target."""

    def build(self, params: Params, task: Task) -> Any:
        from sklearn.calibration import CalibratedClassifierCV
        from sklearn.compose import TransformedTargetRegressor
        from sklearn.preprocessing import StandardScaler
        from sklearn.svm import SVC, SVR

        if task.rows > MOST_ROWS:
            raise StudyError(
                text(
                    "its time grows with the square of the rows, so it takes at most {most_rows:,}, and there are "
                    "{rows:,}. Use boosting, or a sample of the rows.",
                    most_rows=MOST_ROWS,
                    rows=task.rows,
                )
            )
        shared = {**params, "gamma": params["gamma"] or "scale"}
        if not task.classes:
            return TransformedTargetRegressor(SVR(**shared), transformer=StandardScaler())
        del shared["epsilon"]
        if min(task.class_sizes) < CALIBRATION_FOLDS:
            every = list(range(task.rows))
            return CalibratedClassifierCV(SVC(**shared), cv=[(every, every)], ensemble=True)
        return CalibratedClassifierCV(SVC(**shared), cv=CALIBRATION_FOLDS, ensemble=False)
