"""Simulated targets whose errors are far from even, each as a table and its study's keys."""

import numpy as np
import pandas as pd


def counts(random, rows):
    x = random.normal(size=(rows, 3))
    mean = np.exp(1.8 + 0.9 * x[:, 0] - 0.5 * x[:, 1])
    return pd.DataFrame(x, columns=list("abc")).assign(y=random.poisson(mean * random.gamma(8, 1 / 8, rows))), {}


def amounts(random, rows):
    x = random.normal(size=(rows, 3))
    y = np.exp(7 + 0.7 * x[:, 0] + 0.3 * x[:, 1] + 0.4 * random.normal(size=rows))
    return pd.DataFrame(x, columns=list("abc")).assign(y=y.round(2)), {}


def noisier_in_places(random, rows):
    x = random.normal(size=(rows, 3))
    y = 3 * x[:, 0] + np.where(x[:, 2] > 0.5, 4, 0.5) * random.normal(size=rows)
    return pd.DataFrame(x, columns=list("abc")).assign(y=y), {}


def panel(random, rows, towns=40):
    """Towns of 10 to 100,000 a month, with this month's value as a feature."""
    months = rows // towns
    sizes = np.tile(10 ** random.uniform(1, 5, towns), months + 1)
    dates = pd.date_range("1990-01-01", periods=months + 1, freq="MS").repeat(towns)
    level = random.poisson(sizes * (1 + 0.2 * np.sin(dates.month / 2)) * random.lognormal(0, 0.15, len(sizes)))
    table = pd.DataFrame({"date": dates, "town": np.tile(np.arange(towns), months + 1), "now": level})[:-towns]
    return table.assign(y=level[towns:]), {"time": "date", "group": "town"}


SIMULATIONS = [counts, amounts, noisier_in_places, panel]


def coverage_by_fifth(predicted, actual):
    held = (predicted["lower"] <= actual) & (actual <= predicted["upper"])
    return held.groupby(pd.qcut(predicted["prediction"].rank(method="first"), 5, labels=False)).mean().to_numpy()


def interval_score(lower, upper, actual, coverage=0.9):
    """Winkler's score: the width, plus a penalty for each miss. Lower is better."""
    return np.mean(upper - lower + 2 / (1 - coverage) * ((lower - actual).clip(0) + (actual - upper).clip(0)))
