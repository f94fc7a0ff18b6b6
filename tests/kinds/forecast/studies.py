"""Simulated series, and forecast studies of them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tests import stages

QUICK = ["ets", "theta", "autoregression"]
DECILES = [f"q{tenth}0" for tenth in range(1, 10)]


def series(periods=120, frequency="MS", season=12, *, start="2005-01-01", level=100, noise=2, seed=0):
    wave = 10 * np.sin(2 * np.pi * np.arange(periods) / season)
    y = level + wave + np.random.default_rng(seed).normal(0, noise, periods)
    return pd.DataFrame({"date": pd.date_range(start, periods=periods, freq=frequency), "y": y})


def walks(count, periods=100, *, shared=0.0, seed=0):
    """Monthly random walks by `town`, with steps of variance 1, of which `shared` is common to all."""
    random = np.random.default_rng(seed)
    steps = (1 - shared) ** 0.5 * random.normal(size=(periods, count)) + shared**0.5 * random.normal(size=(periods, 1))
    wide = pd.DataFrame(
        500 + steps.cumsum(axis=0),
        pd.date_range("2005", periods=periods, freq="MS"),
        [f"t{n:03}" for n in range(count)],
    )
    return wide.rename_axis(index="date", columns="town").stack().rename("y").reset_index()


def study_of(**keys):
    return stages.study_of("forecast", **{"time": "date", "target": "y", "horizon": 6, "models": QUICK} | keys)


def run(table, **keys):
    return stages.run_study(study_of(**keys), table.reset_index(drop=True))


def in_use(table, **keys):
    """The forecaster that a run would register, but for its adapted bands."""
    made = run(table, **keys)
    refitted = made.method.refit(made.study, made.fit, replace(made.training, rows=pd.concat([made.train, made.test])))
    return refitted.with_history(table)


def forecast(table, **keys):
    return in_use(table, **keys).forecast().table
