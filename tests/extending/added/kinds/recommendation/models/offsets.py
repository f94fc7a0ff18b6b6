from igarape.kinds.recommendation.models import RecommenderModel


class Offsets(RecommenderModel):
    """An offset for each user and each item."""

    name = "added"

    def fit(self, data, seed):
        import numpy as np

        from igarape.kinds.recommendation.averages import offsets_of
        from igarape.kinds.recommendation.factors import Factors

        return Factors(np.zeros((data.shape[0], 1)), np.zeros((data.shape[1], 1)), *offsets_of(data))
