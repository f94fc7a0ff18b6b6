"""The default: a few models that err in different ways, sized to the table, and their blend."""

from igarape.ml.supervised.model import WIDE, SupervisedModel, Task
from igarape.ml.supervised.models.boosting import Boosting
from igarape.ml.supervised.models.kernel_ridge import KernelRidge
from igarape.ml.supervised.models.linear import Linear, Logistic, Ridge
from igarape.ml.supervised.models.local_kernel import LocalKernel
from igarape.ml.supervised.models.mlp import Mlp
from igarape.ml.supervised.models.poisson import Poisson
from igarape.ml.supervised.models.trees import ExtraTrees, Forest

FEW_ROWS, SMALL, MEDIUM, LARGE = 30, 3000, 8000, 100_000
ROWS_TO_PASS = 600_000
"""The rows times the epochs that a network is given."""
MOST_CLASSES_TO_BOOST, CELLS_TO_BOOST = 5, 60_000
"""Boosting grows a tree per class in every round, so with more classes it is tried up to these classes times rows."""


class Portfolio(SupervisedModel):
    """A small portfolio, sized to the data, and the blend of it that does best on the validation folds."""

    name = "auto"
    blends = True

    def members(self, task: Task) -> list[SupervisedModel]:
        boosted, logarithmic = _boosted(task), _on_a_log_scale(task)
        if logarithmic and len(boosted) > 1 and task.rows >= MEDIUM * task.budget:
            del boosted[0]  # Its twin on a log scale adds more to a blend, and a third would add only time.
        return [*_linear(task), *boosted, *_forests(task), *_kernels(task), *_networks(task), *logarithmic]


def _linear(task: Task) -> list[SupervisedModel]:
    wide = task.columns > WIDE and not task.sparse
    if task.classes:
        # Rows of TF-IDF have unit length, so words need far larger weights than z-scores do.
        return [Logistic(C=[1.0, 30.0] if task.texts else [0.003, 0.1] if wide else [0.03, 1.0])]
    if wide:  # Least squares gets the screened columns, and ridge all of them.
        return [Linear(), Ridge(alpha=[task.columns / 30, float(task.columns)])]
    return [Linear(), Ridge(alpha=None)] if not task.sparse and task.columns <= task.rows else [Ridge(alpha=None)]


def _boosted(task: Task) -> list[SupervisedModel]:
    """A larger budget takes smaller steps. On many rows, words are left to the linear model, which does better."""
    models = _depths(task)
    if task.budget > 1:
        pace = task.budget**-0.35
        models = [
            each.model_copy(update={"learning_rate": [round(pace * each.learning_rate[0], 3)]}) for each in models
        ]
    return [
        each.model_copy(update={"words": [False]}) if task.texts and task.rows >= MEDIUM else each for each in models
    ]


def _depths(task: Task) -> list[Boosting]:
    """Shallow trees suit a noisy target and deep ones an intricate one, which takes many rows to learn."""
    if task.rows < FEW_ROWS or task.texts == task.features:
        return []
    if task.classes > MOST_CLASSES_TO_BOOST:
        affordable = task.classes * task.rows <= CELLS_TO_BOOST * task.budget or task.rows > LARGE
        quick = Boosting(max_leaf_nodes=8 if task.rows < MEDIUM else 16, learning_rate=0.2, max_features=0.3)
        return [quick] if affordable else []
    shallow = Boosting(max_leaf_nodes=5, min_samples_leaf=10, max_features=0.5)
    if task.rows < SMALL:
        return [shallow]
    middling = Boosting(max_leaf_nodes=16, learning_rate=0.08 if task.rows < MEDIUM else 0.15, max_features=0.5)
    if task.rows < MEDIUM:
        return [shallow, middling]
    deep = Boosting(max_leaf_nodes=48, learning_rate=0.11, min_samples_leaf=5, max_features=0.6, l2_regularization=5.0)
    return [middling] if task.texts else [middling, deep] if task.rows < LARGE else [deep]


def _forests(task: Task) -> list[SupervisedModel]:
    """Small leaves suit a target with little noise, and large ones a noisy one."""
    if task.rows > (MEDIUM if task.texts else LARGE) * task.budget:
        return []
    width = min(task.features, 80) if task.columns > WIDE else task.features
    share = None if task.texts and task.classes else min(0.6, 3 / (task.columns if task.texts else width) ** 0.5)
    leaf, more = None if task.classes or task.rows >= MEDIUM else 2, min(task.budget, 4)
    trees = round(more * (100 if task.rows < MEDIUM else 50))
    fine = ExtraTrees(n_estimators=trees, min_samples_leaf=leaf, max_features=share)
    if task.texts or not FEW_ROWS <= task.rows < MEDIUM:
        return [fine]
    return [fine, Forest(n_estimators=round(60 * more), min_samples_leaf=5, max_features=min(0.4, 1.5 / width**0.5))]


def _kernels(task: Task) -> list[SupervisedModel]:
    """A broad kernel suits a noisy target, and local ones an intricate one. Many classes mostly have little noise."""
    many = task.classes > MOST_CLASSES_TO_BOOST
    if task.sparse or not FEW_ROWS <= task.rows <= (LARGE if many else 3 * MEDIUM) * task.budget:
        return []
    broad = KernelRidge(alpha=0.3, gamma=0.4, landmarks=round((1000 if many else 500) * min(task.budget, 4) ** 0.5))
    smooth = [LocalKernel(alpha=0.01, gamma=8.0, nu=1.5), LocalKernel(alpha=0.003, gamma=3.0, nu=1.5, stretch=0.5)]
    local = [*smooth, LocalKernel(stretch=0.0)] if many else [LocalKernel()]
    return [broad, *local] if task.rows < MEDIUM else [*local]


def _networks(task: Task) -> list[SupervisedModel]:
    if task.sparse or task.rows < FEW_ROWS:
        return []
    epochs = min(round(ROWS_TO_PASS * task.budget / task.rows), 200)
    network = Mlp(layers=[[128, 128]], alpha=0.01, learning_rate=0.003, max_iter=max(epochs, 1))
    return [network] * (task.budget >= 3 and epochs >= 20)


def _on_a_log_scale(task: Task) -> list[SupervisedModel]:
    if not task.multiplies or task.rows < FEW_ROWS or task.sparse:
        return []
    twin = _boosted(task)[:1] if task.rows >= MEDIUM else _boosted(task)[-1:]
    boosted = [model.model_copy(update={"loss": ["poisson"]}) for model in twin]
    return [*[Poisson()] * (task.columns <= min(WIDE, task.rows / 3)), *boosted]
