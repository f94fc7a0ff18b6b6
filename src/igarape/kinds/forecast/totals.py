"""The forecast of the series' sum."""

import numpy as np
import pandas as pd

from igarape.kinds.forecast.coming import DECILES
from igarape.kinds.forecast.history import History


def has_total(history: History) -> bool:
    """Shares have none. Nor has a table in which one series is the sum of the others already."""
    if len(history.active) < 2 or history.limits[1] in (1, 100):
        return False
    recent = history.filled[history.active, -50:]
    largest = recent[recent.sum(axis=1).argmax()]
    return len(recent) == 2 or not np.allclose(2 * largest, recent.sum(axis=0), rtol=1e-3)


def totals(forecasts: pd.DataFrame, time: str, together: float, floor: float) -> pd.DataFrame:
    """Return the sum of the series' predictions, and of `actual` if it is there, for each origin and time.

    Its band is that of a sum whose parts' errors have the correlation `together`. Skewed errors that are independent
    add up to more than their medians do, which Swanson's rule for a mean allows for.
    """
    by = [forecasts[name] for name in (time, "origin", "horizon")]
    away = forecasts[["lower", "upper", *DECILES]].sub(forecasts["prediction"], axis=0)
    summed = forecasts.filter(items=["prediction", "actual"]).groupby(by).sum()
    plain, squares = away.groupby(by).sum(), (away**2).groupby(by).sum()
    band = np.sign(plain) * np.sqrt(together * plain**2 + (1 - together) * squares)
    apart = (1 - together) * (1 - (squares["upper"] / plain["upper"] ** 2).fillna(1))
    skew = 0.3 * (plain["q10"] + plain["q90"]) * apart
    # The prediction stays the sum of the parts', so only one side of its band moves.
    below, over = ["lower", *list(DECILES)[:4]], ["upper", *list(DECILES)[5:]]
    band[below], band[over] = band[below].add(skew.clip(upper=0), axis=0), band[over].add(skew.clip(lower=0), axis=0)
    table = summed[["prediction"]].join(band.add(summed["prediction"], axis=0).clip(lower=floor))
    return table.join(summed.drop(columns="prediction")).reset_index()
