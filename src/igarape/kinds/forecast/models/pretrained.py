"""Chronos-2, a model that was trained on other series (Ansari and others, 2025)."""

from functools import cache
from math import inf
from typing import Any

from igarape.core.errors import StudyError
from igarape.core.text import text
from igarape.core.threads import idle_cores
from igarape.kinds.forecast.models import ForecastModel

MOST_PERIODS = 2048


class Pretrained(ForecastModel):
    """Chronos-2. It needs Igarapé's extra `pretrained`."""

    name, aliases, prior = "pretrained", ("chronos",), 9.0
    most_cells, packages = 60_000, ("chronos-forecasting", "torch")
    uses = ("effects",)
    called = text("pretrained Chronos-2 network")
    works = text(
        "The model is Chronos-2, a neural network that learnt from many other series how series tend to go on."
    )

    model: str = "amazon/chronos-2"
    """Its name on Hugging Face, or the folder that holds it."""

    def suits(self, problem: Any) -> bool:
        return False

    def forecast(self, learnt: Any, windows: Any) -> Any:
        import numpy as np

        from igarape.kinds.forecast.windows import LEVELS

        pipeline = _loaded(self.model)
        import torch

        history, width = windows.history, min(windows.history.panel.length, MOST_PERIODS)
        plain = np.where(history.seen, history.scale.back(history.adjusted), np.nan)
        contexts = np.where(windows.cut(history.seen, width), windows.cut(plain, width), np.nan)
        # It computes in single precision.
        centres = np.nanmean(contexts, axis=1, keepdims=True)
        quantiles = np.empty((len(windows), int(windows.steps.max()), len(LEVELS)))
        # It learns across the series of a batch, so those must end together: a later one gives the future away.
        _, groups, sizes = np.unique(windows.ends, return_inverse=True, return_counts=True)
        groups[sizes[groups] == 1] = -1
        with idle_cores(inf) as count:
            torch.set_num_threads(count)
            for group in np.unique(groups):
                rows = groups == group
                found, _ = pipeline.predict_quantiles(
                    (contexts - centres)[rows, None],
                    quantiles.shape[1],
                    LEVELS.tolist(),
                    batch_size=64 if group >= 0 else 8,
                    cross_learning=group >= 0,
                )
                quantiles[rows] = np.concatenate(found) + centres[rows, None]
        return windows.in_units(windows.scale.forward(np.take_along_axis(quantiles, windows.steps[..., None] - 1, 1)))


@cache
def _loaded(model: str) -> Any:
    try:
        from chronos import Chronos2Pipeline
        from transformers.utils.logging import disable_progress_bar
    except ImportError:
        raise StudyError(
            text("models: `pretrained` needs more packages. Install Igarapé with its extra [pretrained].")
        ) from None
    disable_progress_bar()
    try:
        return Chronos2Pipeline.from_pretrained(model, device_map="cpu")
    except (OSError, ValueError) as error:
        raise StudyError(
            text(
                "models: pretrained: '{model}' could not be loaded: {reason} Give the name of a Chronos-2 model on "
                "Hugging Face, or the full path of a folder that holds one.",
                model=model,
                reason=str(error).partition("\n")[0],
            )
        ) from error
