"""One decision tree, and forests of them."""

from typing import Any

from igarape.core.text import text
from igarape.ml.supervised.model import Params, SupervisedModel, Task
from igarape.ml.supervised.parameters import Counts, OptionalCounts, OptionalShares, Penalties

LEAVES = 3000
"""About how many leaves a forest's tree gets by default, which keeps the stored model to tens of megabytes."""
MOST_ROWS_PER_TREE = 100_000


class Tree(SupervisedModel):
    """One decision tree, unpruned unless its parameters say otherwise."""

    name = "tree"
    called = text("decision tree")
    works = text(
        "The model is a decision tree: it asks a series of yes-or-no questions about a row to reach its answer."
    )
    aliases = ("decision_tree",)
    takes_codes = ranks_features = True
    usual = {"max_depth": [2, 3, 4, 6, 8, 12, None], "min_samples_leaf": [1, 5, 20]}

    max_depth: OptionalCounts = [None]
    """The most questions asked of a row. Left out: no limit."""
    min_samples_leaf: Counts = [1]
    """The fewest training rows in a leaf."""
    ccp_alpha: Penalties = [0.0]
    """The strength of cost-complexity pruning."""

    def build(self, params: Params, task: Task) -> Any:
        from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

        return (DecisionTreeClassifier if task.classes else DecisionTreeRegressor)(**params, random_state=task.seed)


class Forest(SupervisedModel):
    """A random forest: the mean of trees grown on resampled rows."""

    name = "forest"
    called = text("random forest")
    works = text(
        "The model is a random forest: the average of many decision trees, each grown on a different draw of the rows."
    )
    aliases = ("random_forest",)
    takes_codes = ranks_features = True
    usual = {"min_samples_leaf": [1, 3, 10, 30], "max_features": [0.2, 0.4, 0.7, 1.0]}

    n_estimators: Counts = [100]
    """The number of trees."""
    max_depth: OptionalCounts = [None]
    """The most questions asked of a row. Left out: no limit."""
    min_samples_leaf: OptionalCounts = [None]
    """The fewest training rows in a leaf. Left out: 1, and more on large tables, to bound the model's size."""
    max_features: OptionalShares = [None]
    """The share of the features tried at each question. Left out: all for numbers, the square root for classes."""

    def estimator(self, task: Task) -> Any:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        return RandomForestClassifier() if task.classes else RandomForestRegressor()

    def build(self, params: Params, task: Task) -> Any:
        forest = self.estimator(task).set_params(random_state=task.seed)
        if task.rows > MOST_ROWS_PER_TREE:
            forest.set_params(bootstrap=True, max_samples=MOST_ROWS_PER_TREE)
        forest.set_params(min_samples_leaf=max(1, min(task.rows, MOST_ROWS_PER_TREE) // LEAVES))
        return forest.set_params(**{name: value for name, value in params.items() if value is not None})


class ExtraTrees(Forest):
    """Extremely randomised trees: a forest whose cuts are drawn at random, which makes it smoother and quicker."""

    name = "extra_trees"
    called = text("extra trees")
    works = text(
        "The model is the average of many decision trees, whose yes-or-no questions are partly drawn at random."
    )
    aliases = ("extratrees",)

    def estimator(self, task: Task) -> Any:
        from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

        return ExtraTreesClassifier() if task.classes else ExtraTreesRegressor()
