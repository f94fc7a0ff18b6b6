"""The anomaly detectors. Each is a `DetectorModel` with a `name`."""

from typing import TYPE_CHECKING, Any, ClassVar

from igarape.ml.registry import Model

if TYPE_CHECKING:
    import numpy as np

    from igarape.kinds.anomaly.detectors import Detector


class DetectorModel(Model):
    gives_density: ClassVar[bool] = True
    """Whether its score is minus the logarithm of a density, which `epsilon` can be set against."""

    def suits(self, study: Any) -> bool:
        return study.target is not None and study.epsilon is None

    def fit(self, quantities: "np.ndarray", surprises: "np.ndarray", seed: int) -> "Detector":
        """Fit to normal rows: their numeric columns, with NaN for blanks, and minus the log share of each category."""
        raise NotImplementedError
