"""A feed-forward neural network."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from igarape.core.text import text
from igarape.ml.supervised.model import Params, SupervisedModel, Task
from igarape.ml.supervised.parameters import Counts, Penalties, Positives, options, steps

Width = Annotated[int, Field(ge=1, le=10_000)]
Activation: Any = options(Literal["relu", "tanh", "logistic"])


def _as_shapes(written: Any) -> Any:
    if not isinstance(written, list):
        return [[written]]
    return written if any(isinstance(entry, list) for entry in written) else [written]


Shapes = Annotated[
    list[Annotated[list[Width], Field(min_length=1)]],
    BeforeValidator(_as_shapes, json_schema_input_type=int | list[int] | list[list[int]]),
]


class Mlp(SupervisedModel):
    """A multi-layer perceptron, trained with Adam. A numeric target is z-scored for it."""

    name = "mlp"
    called = text("neural network")
    works = text("The model is a neural network: layers of simple sums that together can follow curved relations.")
    aliases = ("neural_network",)
    usual = {"layers": [[32], [100], [64, 64]], "alpha": steps(0.0001, 1, 5)}

    layers: Shapes = [[100]]
    """The width of each hidden layer, such as [64, 32]. A list of such lists is searched."""
    activation: Activation = ["relu"]
    """`relu`, `tanh` or `logistic`."""
    alpha: Penalties = [0.0001]
    """The strength of the L2 penalty."""
    learning_rate: Positives = [0.001]
    """Adam's first step size."""
    max_iter: Counts = [500]
    """The most epochs."""

    def build(self, params: Params, task: Task) -> Any:
        from sklearn.compose import TransformedTargetRegressor
        from sklearn.neural_network import MLPClassifier, MLPRegressor
        from sklearn.preprocessing import StandardScaler

        network = (MLPClassifier if task.classes else MLPRegressor)(
            hidden_layer_sizes=params["layers"],
            activation=params["activation"],
            alpha=params["alpha"],
            learning_rate_init=params["learning_rate"],
            max_iter=params["max_iter"],
            random_state=task.seed,
        )
        return network if task.classes else TransformedTargetRegressor(network, transformer=StandardScaler())

    def unfinished(self, estimator: Any) -> bool:
        network = getattr(estimator, "regressor_", estimator)
        return bool(network.n_iter_ >= network.max_iter)
