"""Tables of many shapes, made up, each with its study and the direct library call that does the heart of it."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd
from make_table import make_table

Random = np.random.Generator


@dataclass(frozen=True)
class Shape:
    """`rows` is its usual size. `direct` takes the table as pandas reads it."""

    rows: int
    make: Callable[[int, Random], pd.DataFrame]
    study: dict[str, Any]
    direct: Callable[[pd.DataFrame], object]
    suffix: str = ".csv"


def numbers(rows: int, columns: int, random: Random) -> pd.DataFrame:
    return pd.DataFrame(random.normal(size=(rows, columns)).round(3)).add_prefix("x")


def wide(rows: int, random: Random, columns: int = 1000) -> pd.DataFrame:
    x = numbers(rows, columns, random)
    signal = x.iloc[:, 10:30] @ np.linspace(0.1, 0.6, 20) + np.sin(2 * x["x0"]) + x["x1"] ** 2 + x["x2"] * (x["x3"] + 1)
    return x.assign(y=(signal + random.normal(size=rows)).round(3))


def texts(rows: int, random: Random) -> pd.DataFrame:
    vocabulary = np.array(["".join(each) for each in random.choice(list("abcdefghilmnoprstuv"), (20_000, 6))])
    words = (len(vocabulary) * random.random((rows, 12)) ** 3).astype(int)
    amount = random.normal(size=rows).round(2)
    odds = (random.normal(size=len(vocabulary)) * (random.random(len(vocabulary)) < 0.3))[words].sum(axis=1) + amount
    sentences = [" ".join(each) for each in vocabulary[words]]
    return pd.DataFrame(
        {"message": sentences, "amount": amount, "y": np.where(odds + random.logistic(size=rows) > 0, "yes", "no")}
    )


def classes(rows: int, random: Random) -> pd.DataFrame:
    members = random.integers(50, size=rows)
    return (
        (numbers(rows, 20, random) + random.normal(size=(50, 20))[members])
        .round(3)
        .assign(y=[f"c{each}" for each in members])
    )


def categories(rows: int, random: Random) -> pd.DataFrame:
    towns, x = random.integers(3000, size=rows), numbers(rows, 5, random)
    y = x["x0"] + random.normal(size=3000)[towns] + random.normal(size=rows)
    return x.assign(town=[f"town {each}" for each in towns], y=y.round(3))


def panel(rows: int, random: Random) -> pd.DataFrame:
    weeks, towns = np.tile(np.arange(260), rows // 260), np.repeat(np.arange(rows // 260), 260)
    level = random.gamma(2, 20, rows // 260)[towns] * (1.5 + np.sin(2 * np.pi * weeks / 52.18))
    dates = np.datetime64("2019-01-06") + 7 * weeks
    return pd.DataFrame({"date": dates, "town": [f"town {each}" for each in towns], "y": random.poisson(level)})


def ratings(rows: int, random: Random) -> pd.DataFrame:
    users, items = random.integers(rows // 50, size=rows), (rows // 20 * random.random(rows) ** 2).astype(int)
    tastes = (random.normal(size=(rows // 50, 3))[users] * random.normal(size=(rows // 20, 3))[items]).sum(axis=1)
    table = pd.DataFrame(
        {"user": users, "item": items, "y": (3 + tastes / 2 + random.normal(size=rows) / 2).round().clip(1, 5)}
    )
    return table.drop_duplicates(["user", "item"])


def mixed(rows: int, random: Random) -> pd.DataFrame:
    return make_table(rows, int(random.integers(1000))).to_pandas().drop(columns="label")


def groups(rows: int, random: Random) -> pd.DataFrame:
    return (numbers(rows, 8, random) + 4 * random.normal(size=(5, 8))[random.integers(5, size=rows)]).round(3)


def boosted(table: pd.DataFrame) -> Any:
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    x = table.drop(columns="y")
    x = x.assign(**{name: pd.factorize(cells)[0] for name, cells in x.items() if cells.dtype.kind not in "if"})
    return (HistGradientBoostingRegressor if table["y"].dtype.kind in "if" else HistGradientBoostingClassifier)().fit(
        x, table["y"]
    )


def _logistic(table: pd.DataFrame) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(max_iter=1000).fit(TfidfVectorizer().fit_transform(table["message"]), table["y"])


def _lags(table: pd.DataFrame) -> Any:
    return boosted(
        pd.DataFrame({f"lag{back}": table.groupby("town")["y"].shift(back) for back in range(1, 13)}).assign(
            y=table["y"]
        )
    )


def _factors(table: pd.DataFrame) -> Any:
    from scipy.sparse import csr_matrix
    from sklearn.decomposition import TruncatedSVD

    return TruncatedSVD(20).fit(csr_matrix((table["y"], (table["user"], table["item"]))))


def _fitted(module: str, name: str, **parameters: Any) -> Callable[[pd.DataFrame], Any]:
    return lambda table: getattr(import_module(f"sklearn.{module}"), name)(**parameters).fit(table)


NUMBER, CLASS = ({"kind": kind, "target": "y"} for kind in ("regression", "classification"))
SHAPES = {
    "mixed": Shape(20_000, mixed, NUMBER, boosted),
    "workbook": Shape(3000, mixed, NUMBER, boosted, ".xlsx"),
    "wide": Shape(1000, wide, NUMBER, boosted),
    "text": Shape(20_000, texts, CLASS, _logistic),
    "50 classes": Shape(3000, classes, CLASS, boosted),
    "3,000 categories": Shape(20_000, categories, NUMBER, boosted),
    "panel": Shape(
        26_000, panel, {"kind": "forecast", "time": "date", "group": "town", "target": "y", "horizon": 4}, _lags
    ),
    "clustering": Shape(20_000, groups, {"kind": "clustering"}, _fitted("cluster", "KMeans", n_clusters=5, n_init=10)),
    "pca": Shape(20_000, groups, {"kind": "pca"}, _fitted("decomposition", "PCA")),
    "anomaly": Shape(20_000, groups, {"kind": "anomaly"}, _fitted("ensemble", "IsolationForest")),
    "ratings": Shape(
        50_000, ratings, {"kind": "recommendation", "user": "user", "item": "item", "rating": "y"}, _factors
    ),
}
