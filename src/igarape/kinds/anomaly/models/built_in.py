"""Three Gaussian densities and an isolation forest."""

from typing import Any

from igarape.core.text import text
from igarape.kinds.anomaly.models import DetectorModel


class MultivariateGaussian(DetectorModel):
    """One Gaussian over all the numeric columns, with their correlations."""

    name = "multivariate_gaussian"
    called = text("multivariate Gaussian")
    works = text(
        "The model learns the usual values of the columns and how they move together, and flags the rows that"
        " are unlikely by that pattern."
    )

    def fit(self, quantities: Any, surprises: Any, seed: int) -> Any:
        from igarape.kinds.anomaly.fitting import multivariate

        return multivariate(quantities)


class IndependentGaussians(DetectorModel):
    """A Gaussian for each column, taken as independent."""

    name = "gaussian"
    called = text("independent Gaussians")
    works = text(
        "The model learns each column's usual value and spread, and flags the rows whose values are too far out."
    )

    def suits(self, study: Any) -> bool:
        return study.target is not None or study.epsilon is not None

    def fit(self, quantities: Any, surprises: Any, seed: int) -> Any:
        from igarape.kinds.anomaly.fitting import independent

        return independent(quantities)


class RobustGaussian(DetectorModel):
    """A multivariate Gaussian of the most typical rows, which gross errors do not widen."""

    name = "robust_gaussian"
    called = text("robust Gaussian")
    works = text(
        "The model learns from the most typical rows what values are usual and how they move together, and "
        "flags the rows that depart from that."
    )

    def suits(self, study: Any) -> bool:
        return study.epsilon is None

    def fit(self, quantities: Any, surprises: Any, seed: int) -> Any:
        from igarape.kinds.anomaly.fitting import robust

        return robust(quantities, seed)


class IsolationForest(DetectorModel):
    """Random trees, in which an odd row is cut off from the others sooner."""

    name = "isolation_forest"
    called = text("isolation forest")
    works = text("The model cuts the rows apart at random, many times over, and flags those that end up alone soonest.")
    gives_density = False

    def fit(self, quantities: Any, surprises: Any, seed: int) -> Any:
        from igarape.kinds.anomaly.fitting import forest

        return forest(quantities, surprises, seed)
