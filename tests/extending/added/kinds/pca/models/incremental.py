from igarape.kinds.pca.models import ComponentsModel


class Incremental(ComponentsModel):
    """Principal components, found a batch at a time."""

    name = "added"

    def fit(self, centred, seed):
        from sklearn.decomposition import IncrementalPCA

        fitted = IncrementalPCA().fit(centred)
        return fitted.components_, fitted.explained_variance_
