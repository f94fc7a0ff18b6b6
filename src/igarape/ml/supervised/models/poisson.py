"""Poisson regression."""

from typing import TYPE_CHECKING, Any

from igarape.core.text import text
from igarape.ml.supervised.model import REGRESSION, Params, SupervisedModel, Task
from igarape.ml.supervised.parameters import Positives, steps

if TYPE_CHECKING:
    from igarape.ml.preprocessing.encoder import Encoder


class Poisson(SupervisedModel):
    """A linear model on a log scale, for counts and amounts on which effects multiply."""

    name = "poisson"
    called = text("Poisson regression")
    works = text("The model is a Poisson regression: each column multiplies the prediction by a factor of its own.")
    aliases = ("log_linear",)
    kinds = REGRESSION
    takes_sparse = False
    usual = {"alpha": steps(0.0001, 1, 5)}

    alpha: Positives = [0.001]
    """The strength of the L2 penalty."""

    @property
    def has_coefficients(self) -> bool:
        return True

    def encoder(self, given: "Encoder", params: Params) -> "Encoder":
        """It takes logarithms of the values as they are, and scales them itself."""
        return type(given)({name: {**how, "scale": "none"} for name, how in given.treatments.items()})

    def on_a_log_scale(self, params: Params) -> bool:
        return True

    def build(self, params: Params, task: Task) -> Any:
        from igarape.ml.supervised.estimators.log_linear import LogLinear

        return LogLinear(**params)
