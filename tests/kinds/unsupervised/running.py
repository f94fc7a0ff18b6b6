"""Studies and tables for the kinds that have no outcome."""

import numpy as np
import pandas as pd

from tests.stages import run_study, study_of


def run(kind, table, previous=None, **keys):
    return run_study(study_of(kind, **keys), table, previous=lambda: previous and previous.fit.predictor)


def blobs(centres, sizes=40, spread=1.0, seed=0):
    points = np.repeat(np.array(centres, float), sizes, axis=0)
    points += np.random.default_rng(seed).normal(0, spread, points.shape)
    return pd.DataFrame(points, columns=list("abcdefgh")[: points.shape[1]])


def customers(rows=300, seed=0):
    """A table as people keep one: an identifier, names, a date, a category, a tick and blanks."""
    random = np.random.default_rng(seed)
    rich = np.arange(rows) % 2 == 0
    income = random.normal(np.where(rich, 9000, 2000), 500)
    table = pd.DataFrame(
        {
            "id": np.arange(rows) + 1,
            "name": [f"Person {number}" for number in range(rows)],
            "joined": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 365, rows), "D"),
            "region": random.choice(["north", "south", "east"], rows, p=[0.5, 0.48, 0.02]),
            "member": random.random(rows) < 0.3,
            "income": income,
            "spend": income / 10 + random.normal(0, 20, rows),
        }
    )
    table.loc[10::25, "income"] = np.nan
    table.loc[7::40, "region"] = None
    return table
