"""The default: a few models that err in different ways, sized to the table, and their blend."""

from igarape.ml.supervised.model import SupervisedModel, Task
from igarape.ml.supervised.models.boosting import Boosting
from igarape.ml.supervised.models.linear import Linear, Logistic, Ridge
from igarape.ml.supervised.models.poisson import Poisson
from igarape.ml.supervised.models.svm import Svm
from igarape.ml.supervised.models.trees import ExtraTrees, Forest

FEW_ROWS, SMALL, MEDIUM, LARGE = 30, 3000, 8000, 100_000
WIDE = 300
MOST_CLASSES_TO_BOOST = 5
"""Boosting grows a tree per class in every round."""


class Portfolio(SupervisedModel):
    """A small portfolio, sized to the data, and the blend of it that does best on the validation folds."""

    name = "auto"
    blends = True

    def members(self, task: Task) -> list[SupervisedModel]:
        return [*_linear(task), *_boosted(task), *_forests(task), *_kernels(task), *_on_a_log_scale(task)]


def _linear(task: Task) -> list[SupervisedModel]:
    if not task.classes:
        plain = not task.sparse and task.columns <= min(WIDE, task.rows)
        return [Linear(), Ridge(alpha=None)] if plain else [Ridge(alpha=None)]
    # Rows of TF-IDF have unit length, so words need far larger weights than z-scores do.
    return [Logistic(C=[1.0, 30.0] if task.texts else [0.03, 1.0])]


def _boosted(task: Task) -> list[SupervisedModel]:
    """Shallow trees suit a noisy target and deep ones an intricate one, which takes many rows to learn."""
    if task.rows < FEW_ROWS or task.texts == task.features:
        return []
    if task.classes > MOST_CLASSES_TO_BOOST:
        return [] if task.rows < MEDIUM else [Boosting(max_leaf_nodes=16, max_features=0.5)]
    shallow = Boosting(max_leaf_nodes=5, min_samples_leaf=10, max_features=0.5)
    if task.rows < SMALL:
        return [shallow]
    middling = Boosting(max_leaf_nodes=16, learning_rate=0.08 if task.rows < MEDIUM else 0.12, max_features=0.5)
    if task.rows < MEDIUM:
        return [shallow, middling]
    deep = Boosting(max_leaf_nodes=48, learning_rate=0.07, min_samples_leaf=5, max_features=0.6, l2_regularization=5.0)
    return [middling, deep] if task.rows < LARGE else [deep]


def _forests(task: Task) -> list[SupervisedModel]:
    """Small leaves suit a target with little noise, and large ones a noisy one."""
    if task.rows > LARGE:
        return []
    share = (
        None if task.texts and task.classes else min(0.6, 3 / (task.columns if task.texts else task.features) ** 0.5)
    )
    leaf = None if task.classes or task.rows >= MEDIUM else 2
    fine = ExtraTrees(n_estimators=100 if task.rows < MEDIUM else 50, min_samples_leaf=leaf, max_features=share)
    if task.texts or not FEW_ROWS <= task.rows < MEDIUM:
        return [fine]
    return [fine, Forest(n_estimators=60, min_samples_leaf=5, max_features=min(0.4, 1.5 / task.features**0.5))]


def _kernels(task: Task) -> list[SupervisedModel]:
    return [Svm(C=3.0 if task.classes else 1.0)] if FEW_ROWS <= task.rows < SMALL and not task.sparse else []


def _on_a_log_scale(task: Task) -> list[SupervisedModel]:
    if not task.multiplies or task.rows < FEW_ROWS or task.sparse:
        return []
    boosted = [model.model_copy(update={"loss": ["poisson"]}) for model in _boosted(task)[-1:]]
    return [*[Poisson()] * (task.columns <= min(WIDE, task.rows / 3)), *boosted]
