"""The forecast of the series' sum."""

import numpy as np
import pandas as pd

from igarape.core.names import words_of
from igarape.kinds.forecast.coming import DECILES
from igarape.kinds.forecast.history import History

_WHOLES = {"total", "totais", "subtotal", "geral", "todos", "todas", "ambos", "all", "brasil", "brazil", "nacional"}
RECENT = 120


def has_total(history: History) -> bool:
    """Shares have none. Nor has a table in which, by its name or by its values, a series is a sum of others already."""
    if len(history.active) < 2 or history.limits[1] in (1, 100):
        return False
    values, labels = history.filled[history.active, -RECENT:], history.panel.labels(history.active)
    largest = int(values.sum(axis=1).argmax())
    if any(_WHOLES & words_of(str(names[largest])) for _, names in labels.items() if names.nunique() > 1):
        return False
    # Beside the series that differ from it in one column alone, such as the towns of its own state.
    peers = [(labels == labels.iloc[largest]).drop(columns=name).all(axis=1).to_numpy() for name in labels]
    if any(_sums_up(values[largest], values[each]) for each in peers):
        return False
    complete = values[:, history.seen[history.active, -RECENT:].all(axis=0)]
    return not _is_made_of(complete[largest], np.delete(complete, largest, axis=0))


def _sums_up(whole: np.ndarray, series: np.ndarray) -> bool:
    """Whether `series`, with `whole` among them, add up to twice it, or to a multiple as nested levels of places do."""
    if not whole.any():
        return False
    ratios = series.sum(axis=0)[whole != 0] / whole[whole != 0]
    levels = round(float(np.median(ratios)))
    # The published total may take in a few cases that have no place.
    slack = 0.01 if levels == 2 else 0.001
    return 2 <= levels < min(len(series), 7) and bool(np.median(np.abs(ratios - levels)) < slack)


def _is_made_of(whole: np.ndarray, others: np.ndarray) -> bool:
    """Whether it is an exact mixture of some of the others, where the periods are enough to tell."""
    if not 2 <= len(others) < np.count_nonzero(np.diff(whole, 2)) - 10:
        return False
    fitted = np.linalg.lstsq(others.T, whole)[0] @ others
    return bool(np.abs(whole - fitted).max() < 1e-6 * np.abs(whole).max())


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
