"""The default: a few models that err in different ways, sized to the table, and their blend."""

from igarape.supervised.model import Model, Task
from igarape.supervised.models.boosting import Boosting
from igarape.supervised.models.linear import Linear, Logistic, Ridge
from igarape.supervised.models.svm import Svm
from igarape.supervised.models.trees import LEAVES, ExtraTrees

FEW_ROWS, SMALL, MEDIUM, LARGE = 30, 3000, 8000, 100_000
MOST_CLASSES_TO_BOOST = 5
"""Boosting grows a tree per class in every round."""


class Auto(Model):
    """A small portfolio, sized to the data, and the blend of it that does best on the validation folds."""

    name = "auto"
    blends = True

    def members(self, task: Task) -> list[Model]:
        return [*_linear(task), *_boosted(task), *_forests(task), *_kernels(task)]


def _linear(task: Task) -> list[Model]:
    if not task.classes:
        return [Ridge(alpha=None)] if task.sparse else [Linear(), Ridge(alpha=None)]
    # Rows of TF-IDF have unit length, so words need far larger weights than z-scores do.
    return [Logistic(C=[3.0, 100.0] if task.words else [0.03, 1.0])]


def _boosted(task: Task) -> list[Model]:
    """Shallow trees suit a noisy target and deep ones an intricate one, which takes many rows to learn."""
    if task.rows < FEW_ROWS or task.words or (task.classes > MOST_CLASSES_TO_BOOST and task.rows < MEDIUM):
        return []
    shallow = Boosting(max_leaf_nodes=5, min_samples_leaf=10, max_features=0.5)
    if task.rows < SMALL:
        return [shallow]
    leaves = 16 if task.rows < MEDIUM else 40
    deep = Boosting(max_leaf_nodes=leaves, learning_rate=0.08, max_features=0.5, l2_regularization=3.0)
    return [shallow, deep] if task.rows < MEDIUM else [deep]


def _forests(task: Task) -> list[Model]:
    if task.rows > LARGE:
        return []
    leaf = max(1 if task.rows < SMALL else 2, task.rows // LEAVES)
    share = None if task.sparse and task.classes else min(0.6, 3 / task.columns**0.5)
    return [ExtraTrees(n_estimators=100 if task.rows < MEDIUM else 50, min_samples_leaf=leaf, max_features=share)]


def _kernels(task: Task) -> list[Model]:
    return [Svm(C=3.0 if task.classes else 1.0)] if FEW_ROWS <= task.rows < SMALL and not task.sparse else []


MODELS = (Auto,)
