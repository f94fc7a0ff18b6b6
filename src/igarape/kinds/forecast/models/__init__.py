"""The forecasting models. Each is a `ForecastModel` with a `name`."""

from typing import TYPE_CHECKING, Any, ClassVar

from igarape.ml.registry import Model

if TYPE_CHECKING:
    import numpy as np

    from igarape.kinds.forecast.features import Examples
    from igarape.kinds.forecast.windows import Windows


class ForecastModel(Model):
    learns: ClassVar[bool] = False
    """Whether it is fitted on examples from all the series. Others work from each window alone."""
    prior: ClassVar[float] = 1.0
    """Its weight in a blend before any window has spoken."""
    uses: ClassVar[tuple[str, ...]] = ()
    """What the report may say that it heeds: `seasons`, the `effects` of holidays and `known` columns, and `past`."""
    most_cells: ClassVar[int] = 3_000_000
    """How many values the windows on which it is validated may hold in all, which bounds the time."""

    def fit(self, examples: "Examples", seed: int) -> Any:
        """Return what it learns, as built-in values, arrays and scikit-learn's objects."""
        return None

    def forecast(self, learnt: Any, windows: "Windows") -> "np.ndarray":
        """Return the 10%, 50% and 90% quantiles, in the target's units, shaped (windows, steps, 3)."""
        raise NotImplementedError
