"""What a model for regression or classification declares."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from igarape.core.text import Label
from igarape.ml.registry import Model
from igarape.ml.supervised.parameters import Degrees

if TYPE_CHECKING:
    import numpy as np

    from igarape.ml.preprocessing.encoder import Encoder

Params = dict[str, Any]
WIDE = 300
"""A table with more encoded columns is wide."""
REGRESSION, CLASSIFICATION = ("regression",), ("classification",)


@dataclass(frozen=True)
class Task:
    """What a model may know of the rows that it is about to be fitted on."""

    rows: int
    columns: int
    """After encoding."""
    class_sizes: Sequence[int]
    """Empty in a regression."""
    sparse: bool
    features: int
    """The table's columns that are used."""
    texts: int
    """How many of them are free text."""
    seed: int
    categorical: Sequence[bool] = ()
    multiplies: bool = False
    """Whether the target is a count or a skewed amount, on which effects are likely to multiply."""
    budget: float = 1
    """The study's, for `auto`."""

    @property
    def classes(self) -> int:
        return len(self.class_sizes)


class SupervisedModel(Model):
    """A model and its parameters, each a list of the values to try."""

    takes_sparse: ClassVar[bool] = True
    takes_wide: ClassVar[bool] = False
    """Whether it is quick and sound on thousands of columns, so that `auto` need not screen them for it."""
    takes_codes: ClassVar[bool] = False
    """Whether it does well with one unscaled number per category, as trees do."""
    ranks_features: ClassVar[bool] = False
    """Whether its estimator has `coef_` or `feature_importances_`."""
    is_linear: ClassVar[bool] = False
    is_least_squares: ClassVar[bool] = False
    has_costs: ClassVar[bool] = False
    """Whether its estimator keeps the cost of each epoch, in `costs_`."""
    blends: ClassVar[bool] = False
    remedy: ClassVar[Label] = ""
    """What to try when its estimator refuses the data."""

    @property
    def has_coefficients(self) -> bool:
        """Whether it learns only a number per input, and so cannot learn many rows by heart."""
        return self.is_linear

    def encoder(self, given: "Encoder", params: Params) -> "Encoder":
        """Return the study's encoder, or an unfitted one that suits this model better."""
        return given

    def build(self, params: Params, task: Task) -> Any:
        """Return an unfitted scikit-learn estimator, from one value of each parameter."""
        raise NotImplementedError

    def degree_of(self, params: Params) -> int:
        """Return the highest power of each number that it is given."""
        return 1

    def on_a_log_scale(self, params: Params) -> bool:
        """Return whether the estimator takes no negative outcome."""
        return False

    def stops_early(self, params: Params) -> bool:
        """Return whether the estimator takes `X_val` and `y_val`, and learns from them when to stop."""
        return False

    def learnt(self, estimator: Any) -> dict[str, int]:
        """Return the parameters that stopping early settled, for the final fit."""
        return {}

    def unfinished(self, estimator: Any) -> bool:
        """Return whether the fit ran out of iterations before it converged."""
        return False

    def word_weights(self, estimator: Any) -> "np.ndarray | None":
        """Return how strongly each input speaks for each class, a row per class; one row for two classes."""
        return estimator.coef_.reshape(-1, estimator.coef_.shape[-1]) if self.is_linear else None

    def priors(self, estimator: Any) -> "np.ndarray | None":
        """Return each class's probability before a row is seen, if it is a Bayes classifier."""
        return None

    def word_probabilities(self, estimator: Any) -> "np.ndarray | None":
        """Return each input's probability within each class, shaped (classes, inputs), if it learns those."""
        return None

    def grid(self, searching: bool = False) -> dict[str, list[Any]]:
        """Return the values to try. A search with no list of the study's own goes over the usual values."""
        values = dict(self)
        if searching and all(len(options) == 1 for options in values.values()):
            values |= {name: usual for name, usual in self.usual.items() if name not in self.model_fields_set}
        return values


class LinearModel(SupervisedModel):
    """A weighted sum of the features, and of their powers."""

    is_linear = ranks_features = True

    degree: Degrees = [1]
    """Adds each number's powers up to this one: 2 fits a parabola. A list of degrees is compared."""

    def degree_of(self, params: Params) -> int:
        return params["degree"]


def without_degree(params: Params) -> Params:
    """Return the parameters that are the estimator's, since the encoder makes the powers."""
    return {name: value for name, value in params.items() if name != "degree"}
