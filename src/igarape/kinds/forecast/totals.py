"""The forecast of the series' sum."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.ndimage import median_filter

from igarape.core.findings import Finding, note
from igarape.core.spellings import fold
from igarape.kinds.forecast.bands import Calibration
from igarape.kinds.forecast.blend import Blend, Member
from igarape.kinds.forecast.charts import summed
from igarape.kinds.forecast.coming import DECILES, coming_windows, forecast_columns, forecast_table
from igarape.kinds.forecast.history import History
from igarape.kinds.forecast.panel import Panel
from igarape.kinds.forecast.windows import LATELY, RARE
from igarape.kinds.forecast.wording import series_name

_SUMS = {"total", "totais", "subtotal"}
_WHOLES = {"geral", "todos", "todas", "ambos", "ambos os sexos", "all", "brasil", "brazil", "br", "sin"}
RECENT = 120
MOSTLY_RARE = 0.25
"""The share of a total from which its rare counts, whose medians are 0 or 1, would spoil a sum of medians."""
LEAST_ADDED = 0.85
"""The share of the total's running median that those of its parts must add up to."""


def has_total(history: History) -> tuple[bool, list[Finding]]:
    """Return whether the series can be added up, with what must be said if not. Shares cannot."""
    if len(history.active) < 2 or history.limits[1] in (1, 100):
        return False, []
    if (found := sum_among(history)) is None:
        return True, []
    name = series_name(history.panel, history.active[found])
    return False, [note("no-total", "There is no total, as {name} seems to be a sum of other series.", name=name)]


def total_of(
    history: History, forecasts: pd.DataFrame, series: np.ndarray, interval: float, together: float
) -> tuple[pd.DataFrame, list[Finding]]:
    """Return the total of forecasts from the history's last period, as `_added` does, with what must be said of it.

    `series` is that of each row. A period's total is only of those that have a row in it.
    """
    time = history.problem.layout.time
    total = _added(forecasts, time, together, history.limits[0])
    if _medians_add_up(history):
        return total, []
    said = note(
        "total-apart", "The medians of such small or uneven values do not add up, so the total is forecast by itself."
    )
    sizes = history.filled[:, -LATELY:].mean(axis=1)
    shares = pd.Series(sizes[series] / sizes[history.active].sum()).groupby(forecasts[time].to_numpy()).sum()
    return _as_one_series(history, total, shares, interval), [said]


def _medians_add_up(history: History) -> bool:
    """They do not for rare counts, nor for amounts that come in bursts, each series at its own time."""
    if history.limits[0] != 0:
        return True
    values = history.filled[history.active, -LATELY:]
    means = values.mean(axis=1)
    if history.whole and means[means < RARE].sum() > MOSTLY_RARE * means.sum():
        return False
    of_sum, of_parts = (median_filter(each, (1, 9)).sum() for each in (values.sum(axis=0)[None], values))
    return bool(of_parts >= LEAST_ADDED * of_sum)


def _as_one_series(history: History, total: pd.DataFrame, shares: pd.Series, interval: float) -> pd.DataFrame:
    """Replace a sum of forecasts with the smoothing of the summed series, times each period's share."""
    layout = replace(history.problem.layout, groups=[], known={}, past={})
    problem = replace(history.problem, layout=layout, checked_range=(-np.inf, np.inf))
    values = summed(history)[None]
    panel = Panel(history.panel.start, {}, values, *[np.empty((*values.shape, 0))] * 2)
    blend = Blend([Member("ets", {})], [1.0], Calibration.of(np.full((1, problem.horizon), np.nan), 0))
    windows, keys = coming_windows(History(problem, panel)), [layout.time, "origin", "horizon"]
    (columns,) = forecast_columns([blend], windows, interval, [])
    smoothed = total.filter(items=[*keys, "actual"]).merge(forecast_table(windows, columns), on=keys)
    parts = smoothed[list(columns)].mul(smoothed[layout.time].map(shares), axis=0)
    return smoothed.assign(**(parts.round() if history.whole else parts))[total.columns]


def sum_among(history: History) -> int | None:
    """Return the place, among the active series, of one that its name or its values show to be a sum of others."""
    values, labels = history.filled[history.active, -RECENT:], history.panel.labels(history.active)
    largest = int((sizes := values.sum(axis=1)).argmax())
    for names in (names.astype("str") for _, names in labels.items() if names.nunique() > 1):
        like_sums = names.str.extract(r"(\w+)", expand=False).str.lower().isin(_SUMS)
        if len(named := np.flatnonzero(like_sums & (sizes > sizes[~like_sums].min(initial=np.inf)))):
            return int(named[0])
        if fold(names[largest]) in _WHOLES:
            return largest
    # Beside the series that differ from it in one column alone, such as the towns of its own state.
    peers = [(labels == labels.iloc[largest]).drop(columns=name).all(axis=1).to_numpy() for name in labels]
    complete = values[:, history.seen[history.active, -RECENT:].all(axis=0)]
    if any(_sums_up(values[largest], values[each]) for each in peers):
        return largest
    return largest if _is_made_of(complete[largest], np.delete(complete, largest, axis=0)) else None


def _sums_up(whole: np.ndarray, series: np.ndarray) -> bool:
    """Whether `series`, with `whole` among them, add up to twice it, or to a multiple as nested levels of places do."""
    if not whole.any():
        return False
    ratios = series.sum(axis=0)[whole != 0] / whole[whole != 0]
    levels = round(float(np.median(ratios)))
    # The published total may take in a few cases that have no place.
    slack = 0.01 if levels == 2 else 0.001
    rounding = np.sqrt(len(series)) / np.abs(whole).mean() * (series % 1 == 0).all()
    near = np.median(np.abs(ratios - levels)) < slack and np.quantile(ratios, 0.8) < levels + 0.001 + rounding
    return 2 <= levels < min(len(series), 7) and bool(near)


def _is_made_of(whole: np.ndarray, others: np.ndarray) -> bool:
    """Whether it is the exact sum of some of the others, where the periods are enough to tell."""
    if not 2 <= len(others) < np.count_nonzero(np.diff(whole, 2)) - 10:
        return False
    parts = np.linalg.lstsq(others.T, whole)[0] > 0.5
    return bool(parts.sum() > 1 and np.abs(whole - parts @ others).max() < 1e-6 * np.abs(whole).max())


def _added(forecasts: pd.DataFrame, time: str, together: float, floor: float) -> pd.DataFrame:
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
