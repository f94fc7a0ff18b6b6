"""Kernel ridge regression."""

from typing import Any

from igarape.core.text import text
from igarape.ml.supervised.model import Params, SupervisedModel, Task
from igarape.ml.supervised.parameters import Counts, Positives, steps

MOST_LANDMARKS = 10_000


class KernelRidge(SupervisedModel):
    """Ridge regression on a Gaussian kernel: a smooth surface through the training rows."""

    name = "kernel_ridge"
    called = text("kernel ridge")
    works = text("The model fits a smooth surface to past rows, so that similar rows get similar answers.")
    takes_sparse = False
    usual = {"alpha": steps(0.01, 10, 4), "gamma": [0.1, 0.3, 1.0, 3.0]}

    alpha: Positives = [0.3]
    """The penalty's strength: the larger, the smoother the surface."""
    gamma: Positives = [1.0]
    """How local the kernel is, as a multiple of one over the features' total variance."""
    landmarks: Counts = [2000]
    """The most training rows that the surface is built around, up to 10,000. Time grows with their square."""

    def build(self, params: Params, task: Task) -> Any:
        from igarape.ml.supervised.estimators.kernel_ridge import KernelLeastSquares

        landmarks = min(params["landmarks"], MOST_LANDMARKS)
        return KernelLeastSquares(params["alpha"], params["gamma"], landmarks, bool(task.classes), task.seed)
