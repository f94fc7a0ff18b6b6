"""Three Gaussian densities and an isolation forest."""

from typing import Any

from igarape.kinds.anomaly.models import DetectorModel


class MultivariateGaussian(DetectorModel):
    """One Gaussian over all the numeric columns, with their correlations."""

    name = "multivariate_gaussian"

    def fit(self, quantities: Any, surprises: Any, seed: int) -> Any:
        from igarape.kinds.anomaly.fitting import multivariate

        return multivariate(quantities)


class IndependentGaussians(DetectorModel):
    """A Gaussian for each column, taken as independent."""

    name = "gaussian"

    def suits(self, study: Any) -> bool:
        return study.target is not None or study.epsilon is not None

    def fit(self, quantities: Any, surprises: Any, seed: int) -> Any:
        from igarape.kinds.anomaly.fitting import independent

        return independent(quantities)


class RobustGaussian(DetectorModel):
    """A multivariate Gaussian of the most typical rows, which gross errors do not widen."""

    name = "robust_gaussian"

    def suits(self, study: Any) -> bool:
        return study.epsilon is None

    def fit(self, quantities: Any, surprises: Any, seed: int) -> Any:
        from igarape.kinds.anomaly.fitting import robust

        return robust(quantities, seed)


class IsolationForest(DetectorModel):
    """Random trees, in which an odd row is cut off from the others sooner."""

    name = "isolation_forest"
    gives_density = False

    def fit(self, quantities: Any, surprises: Any, seed: int) -> Any:
        from igarape.kinds.anomaly.fitting import forest

        return forest(quantities, surprises, seed)
