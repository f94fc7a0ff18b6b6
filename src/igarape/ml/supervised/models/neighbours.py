"""k nearest neighbours."""

from typing import Any, Literal

from pydantic import Field

from igarape.core.text import text
from igarape.ml.supervised.model import Params, SupervisedModel, Task
from igarape.ml.supervised.parameters import Counts, options

Weights: Any = options(Literal["uniform", "distance"])
Distance: Any = options(Literal["euclidean", "manhattan", "cosine"])


class NearestNeighbours(SupervisedModel):
    """The mean, or the vote, of the most similar training rows."""

    name = "knn"
    called = text("nearest neighbours")
    works = text(
        "The model looks up the past rows that are most like a new one, and answers with what happened in those."
    )
    aliases = ("neighbours", "neighbors")
    usual = {"n_neighbors": [1, 3, 5, 9, 15, 25, 50], "weights": ["uniform", "distance"]}

    n_neighbors: Counts = Field([5], alias="k")
    """How many neighbours have a say; also written `n_neighbors`. Never more than there are rows."""
    weights: Weights = ["uniform"]
    """`uniform`, or `distance` to give the nearer more say."""
    metric: Distance = ["euclidean"]
    """`euclidean`, `manhattan` or `cosine`."""

    def build(self, params: Params, task: Task) -> Any:
        from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

        # A search tree would be stored with the model, and seldom beats matrix products beyond a few columns.
        estimator = (KNeighborsClassifier if task.classes else KNeighborsRegressor)(**params, algorithm="brute")
        return estimator.set_params(n_neighbors=min(params["n_neighbors"], task.rows))
