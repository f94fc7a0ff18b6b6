from igarape.kinds.clustering.models import CentresModel


class Bisecting(CentresModel):
    """Bisecting k-means."""

    name = "added"

    def fit(self, x, k, restarts, seed):
        from sklearn.cluster import BisectingKMeans

        return BisectingKMeans(k, random_state=seed).fit(x).cluster_centers_
