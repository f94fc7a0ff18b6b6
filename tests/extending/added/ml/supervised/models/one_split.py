from igarape.ml.supervised.model import SupervisedModel
from igarape.ml.supervised.parameters import Counts


class Stump(SupervisedModel):
    """A tree of a few questions."""

    name = "added"
    depth: Counts = [1]

    def build(self, params, task):
        from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

        return (DecisionTreeClassifier if task.classes else DecisionTreeRegressor)(max_depth=params["depth"])
