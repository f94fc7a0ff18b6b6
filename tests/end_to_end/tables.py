"""Made-up tables for the end-to-end tests."""

import numpy as np
import pandas as pd

import igarape

LINE = {"kind": "regression", "source": "data.csv", "target": "y", "key": "id", "models": ["linear"]}


def line(rows=300, seed=0, slope=2.0, first=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=rows).round(3)
    zone = random.choice(["north", "south"], rows)
    y = (slope * x + (zone == "north") + random.normal(size=rows)).round(3)
    return pd.DataFrame({"id": np.arange(first, first + rows), "x": x, "zone": zone, "y": y})


def save(user, table, **options):
    table.to_csv(user.root / "data.csv", index=False, **options)


def rows_to_predict(result):
    if "ingest/source" in result.tables():
        return result.table("ingest/source")
    return result.table("evaluate/tables/policy")[list(igarape.load_model(result.job.name).raw_inputs())]
