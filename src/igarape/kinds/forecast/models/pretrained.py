"""Chronos-2, a model that was trained on other series (Ansari and others, 2025)."""

from functools import cache
from typing import Any

from igarape.core.errors import StudyError
from igarape.kinds.forecast.models import ForecastModel

MOST_PERIODS, MOST_DESEASONALISED = 2048, 512


class Pretrained(ForecastModel):
    """Chronos-2. It needs Igarapé's extra `pretrained`."""

    name, aliases, prior = "pretrained", ("chronos",), 9.0
    most_cells, packages = 60_000, ("chronos-forecasting", "torch")

    model: str = "amazon/chronos-2"
    """Its name on Hugging Face, or the folder that holds it."""

    def suits(self, problem: Any) -> bool:
        return False

    def forecast(self, learnt: Any, windows: Any) -> Any:
        """Average its forecast of the series with that of the series less its seasons, which err differently."""
        import numpy as np

        seen = windows.cut(windows.history.seen)
        plain = np.where(seen, windows.scale.back(windows.adjusted), np.nan)[:, -MOST_PERIODS:]
        direct = windows.in_units(windows.scale.forward(self._quantiles(plain, windows.steps)))
        if not windows.history.problem.seasons:
            return direct
        slow = windows.deseasonalised[1]
        rest = self._quantiles(np.where(seen, slow.values, np.nan)[:, -MOST_DESEASONALISED:], windows.steps)
        return (direct + windows.in_units(rest + slow.ahead[..., None])) / 2

    def _quantiles(self, contexts: Any, steps: Any) -> Any:
        import numpy as np

        from igarape.kinds.forecast.windows import LEVELS

        centres = np.nanmean(contexts, axis=1, keepdims=True)  # It computes in single precision.
        found, _ = _loaded(self.model).predict_quantiles(
            (contexts - centres)[:, None, :], int(steps.max()), LEVELS.tolist(), batch_size=64
        )
        return np.take_along_axis(np.concatenate(found) + centres[..., None], steps[..., None] - 1, axis=1)


@cache
def _loaded(model: str) -> Any:
    try:
        from chronos import Chronos2Pipeline
        from transformers.utils.logging import disable_progress_bar
    except ImportError:
        raise StudyError(
            "models: `pretrained` needs more packages. Install Igarapé with its extra [pretrained]."
        ) from None
    disable_progress_bar()
    try:
        return Chronos2Pipeline.from_pretrained(model, device_map="cpu")
    except (OSError, ValueError) as error:
        raise StudyError(
            f"models: pretrained: '{model}' could not be loaded: {str(error).partition(chr(10))[0]} Give the name of a "
            "Chronos-2 model on Hugging Face, or the full path of a folder that holds one."
        ) from error
