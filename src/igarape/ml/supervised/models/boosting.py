"""Histogram gradient boosting."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field

from igarape.core.text import text
from igarape.ml.supervised.model import Params, SupervisedModel, Task
from igarape.ml.supervised.parameters import Counts, OptionalCounts, Penalties, Positives, Shares, options, steps

if TYPE_CHECKING:
    from igarape.ml.preprocessing.encoder import Encoder

MOST_TREES, FEWEST_ROUNDS, PATIENCE = 600, 100, 20
USUAL_RATE, SLOWEST = 0.07, 5
"""A lower rate of learning is allowed more trees in proportion, up to this many times."""
Leaves: Any = options(Annotated[int, Field(ge=2)], whole=True)
Switch: Any = options(bool)
Loss: Any = options(Literal["squared_error", "poisson"])


class Boosting(SupervisedModel):
    """Histogram gradient boosting: small trees, each mending the errors of those before it."""

    name = "boosting"
    called = text("boosted trees")
    works = text(
        "The model is a chain of small decision trees, each of which corrects the mistakes of those before it."
    )
    aliases = ("gradient_boosting", "hist_gradient_boosting")
    takes_sparse = False
    takes_codes = True
    usual = {
        "learning_rate": steps(0.03, 0.2, 3),
        "max_leaf_nodes": [4, 8, 16, 32, 64],
        "min_samples_leaf": [5, 20, 60],
        "max_features": [0.5, 1.0],
    }

    learning_rate: Positives = [0.1]
    """How much of each tree's correction is applied."""
    max_iter: OptionalCounts = [None]
    """The number of rounds. Left out: it follows from how many keep improving the validation folds."""
    max_leaf_nodes: Leaves = [31]
    """The most leaves in a tree."""
    max_depth: OptionalCounts = [None]
    """The most questions asked of a row. Left out: no limit."""
    min_samples_leaf: Counts = [20]
    """The fewest training rows in a leaf; never more than a tenth of the rows."""
    l2_regularization: Penalties = [1.0]
    """The penalty on the leaves' values."""
    max_features: Shares = [1.0]
    """The share of the features tried at each question."""
    loss: Loss = ["squared_error"]
    """In a regression, `poisson` boosts on a log scale, for counts and skewed amounts."""
    words: Switch = [True]
    """Whether it gets the commonest words of free text. With `false`, it reads only the other columns."""

    def encoder(self, given: "Encoder", params: Params) -> "Encoder":
        from igarape.data.columns.choice import WORDS

        others = {name: how for name, how in given.treatments.items() if how["encode"] not in WORDS}
        return given if params["words"] or not others else type(given)(others)

    def build(self, params: Params, task: Task) -> Any:
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

        estimator = (HistGradientBoostingClassifier if task.classes else HistGradientBoostingRegressor)()
        estimator.set_params(**{name: value for name, value in params.items() if name != "words"})
        estimator.set_params(**{"loss": "log_loss"} if task.classes else {})
        trees_per_round = task.classes if task.classes > 2 else 1
        slowness = min(max(1, USUAL_RATE / params["learning_rate"]), SLOWEST)
        return estimator.set_params(
            max_iter=params["max_iter"] or max(FEWEST_ROUNDS, round(MOST_TREES * slowness) // trees_per_round),
            min_samples_leaf=max(1, min(params["min_samples_leaf"], task.rows // 10)),
            categorical_features=list(task.categorical) if any(task.categorical) else None,
            # Its own validation rows would be drawn at random, across groups and time. The study's folds serve instead.
            early_stopping=False,
            n_iter_no_change=PATIENCE,
            tol=0.0,
            random_state=task.seed,
        )

    def on_a_log_scale(self, params: Params) -> bool:
        return params["loss"] == "poisson"

    def stops_early(self, params: Params) -> bool:
        return params["max_iter"] is None

    def learnt(self, estimator: Any) -> dict[str, int]:
        return {"max_iter": max(1, int(estimator.validation_score_.argmax()))}
