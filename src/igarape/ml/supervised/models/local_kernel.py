"""Kernel ridge regression on a learnt distance."""

from typing import Annotated, Any, Literal

from pydantic import Field

from igarape.core.text import text
from igarape.ml.supervised.model import Params, SupervisedModel, Task
from igarape.ml.supervised.parameters import Positives, options, steps

Smoothness: Any = options(Literal[0.5, 1.5])
Stretch: Any = options(Annotated[float, Field(ge=0, le=1)])


class LocalKernel(SupervisedModel):
    """Kernel ridge that learns which differences between rows matter, and fits each region of rows by itself."""

    name = "local_kernel"
    called = text("local kernels")
    works = text(
        "The model learns which differences between rows matter, and answers from the past rows that differ least."
    )
    takes_sparse = False
    usual = {"alpha": steps(0.01, 1, 3), "gamma": [0.2, 2.0], "stretch": [0.0, 0.5, 1.0]}

    alpha: Positives = [0.02]
    """The penalty's strength: the larger, the smoother the surface."""
    gamma: Positives = [0.2]
    """How local the kernel is, as a multiple of one over the features' total variance."""
    nu: Smoothness = [0.5]
    """The Matérn kernel's smoothness: 0.5 allows kinks, and 1.5 suits a target with little noise."""
    stretch: Stretch = [1.0]
    """How much more the differences count that change the target most, from 0 for none to 1."""

    def build(self, params: Params, task: Task) -> Any:
        from igarape.ml.supervised.estimators.local_kernel import LocalKernels

        return LocalKernels(**params, classes=bool(task.classes), random_state=task.seed)
