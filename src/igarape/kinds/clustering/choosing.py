"""How many clusters: six criteria over a range of k, and the k that each of them favours."""

from collections import Counter

import numpy as np
import pandas as pd
from sklearn.metrics import pairwise_distances

from igarape.core.arrays import sample
from igarape.kinds.clustering.kmeans import SILHOUETTE_ROWS, fit_centres, indicators, silhouette, structureless
from igarape.kinds.clustering.models import CentresModel
from igarape.kinds.clustering.predictor import nearest_centre

GAP_REFERENCES = 8
STRONG_SILHOUETTE = 0.5
VOTERS = ("elbow", "silhouette", "gap", "bic")
"""Distortion and AIC nearly repeat the elbow and BIC, and would vote twice for them."""


def criteria(model: CentresModel, x: np.ndarray, most: int, restarts: int, seed: int) -> pd.DataFrame:
    """Return a row for each k up to `most`, from a sample of the rows. Inertia is scaled up to all of them."""
    some = sample(x, SILHOUETTE_ROWS, seed)
    distances, references = pairwise_distances(some), structureless(some, GAP_REFERENCES, seed)
    # With a cluster for each distinct row nothing is left over, and the logarithms below are undefined.
    most = max(min(most, len(np.unique(some, axis=0)) - 1, len(some) // 2), 1)
    rows = []
    for k in range(1, most + 1):
        members, away = nearest_centre(some, model.fit(some, k, restarts, seed))
        inertia = max(float(away @ away), np.finfo(float).tiny)
        expected = np.log([max(_inertia(table, k, seed), np.finfo(float).tiny) for table in references])
        deviance, parameters = _deviance(inertia, members, some.shape[1]), k * (some.shape[1] + 1)
        rows.append(
            {
                "k": k,
                "inertia": inertia * len(x) / len(some),
                "distortion": away.mean(),
                "silhouette": silhouette(distances, members),
                "gap": expected.mean() - np.log(inertia),
                "gap_error": expected.std() * np.sqrt(1 + 1 / GAP_REFERENCES),
                "aic": deviance + 2 * parameters,
                "bic": deviance + np.log(len(some)) * parameters,
            }
        )
    return pd.DataFrame(rows)


def favourites(table: pd.DataFrame) -> dict[str, int]:
    """Return the k that each criterion favours, by the criterion's name in a study."""
    by_k = table.set_index("k")
    best_gap = by_k.loc[by_k["gap"].idxmax()]
    return {
        "elbow": elbow(by_k["inertia"].to_numpy()),
        "distortion": elbow(by_k["distortion"].to_numpy()),
        "silhouette": int(by_k["silhouette"].fillna(-1).idxmax()),
        "gap": int((by_k["gap"] >= best_gap["gap"] - best_gap["gap_error"]).idxmax()),
        "aic": int(by_k["aic"].idxmin()),
        "bic": int(by_k["bic"].idxmin()),
    }


def elbow(curve: np.ndarray) -> int:
    """Return the k, counted from 1, at which a falling curve lies furthest below the line that joins its ends.

    >>> elbow(np.array([100, 60, 20, 18, 16, 15]))
    3
    """
    if len(curve) < 3:
        return len(curve)
    return int(np.argmax((np.linspace(curve[0], curve[-1], len(curve)) - curve)[1:-1])) + 2


def elected(table: pd.DataFrame, favoured: dict[str, int]) -> int:
    """Return the k above 1 with the most votes. The better silhouette settles a tie.

    A criterion that is still improving at the last k tried has found no optimum, as befalls BIC whenever clusters
    are not round. Its vote counts only if the silhouette agrees and is strong. A weak silhouette that never stops
    rising means that there are no natural groups, and then the elbow is the useful answer.
    """
    by_k, last = table.set_index("k")["silhouette"].fillna(-1), len(table)
    if favoured["silhouette"] == last and by_k[last] < STRONG_SILHOUETTE:
        return favoured["elbow"]
    votes = Counter(k for name in VOTERS if (k := favoured[name]) > 1 and (k < last or favoured["silhouette"] == last))
    return max(votes, key=lambda k: (votes[k], by_k[k]), default=min(2, last))


def deciding(x: np.ndarray) -> np.ndarray:
    """Return the quantities alone if they hold most of the variation, and so shape the clusters; else all columns.

    Each combination of categories is a tight group, so beside them the criteria count combinations, not clusters.
    """
    quantities, variances = ~indicators(x), x.var(axis=0)
    mixed = not quantities.all() and variances[quantities].sum() >= variances.sum() / 2
    return x[:, quantities] if mixed else x


def first_peak(table: pd.DataFrame, start: int) -> int:
    """Return the first k from `start` on at which the silhouette peaks, or `start` if it only rises.

    This is the choice where categories decide, since a vote would go to as many clusters as they have combinations.
    """
    falls = table["k"][(table["k"] >= start) & (table["silhouette"].diff(-1) > 0)]
    return int(falls.iloc[0]) if len(falls) else start


def _inertia(x: np.ndarray, k: int, seed: int) -> float:
    away = nearest_centre(x, fit_centres(x, k, 1, seed))[1]
    return float(away @ away)


def _deviance(inertia: float, members: np.ndarray, width: int) -> float:
    """Return -2 log likelihood of the model that k-means implies: round Gaussian clusters of one variance."""
    sizes, cells = np.bincount(members), len(members) * width
    sizes = sizes[sizes > 0]
    return float(cells * (np.log(2 * np.pi * inertia / cells) + 1) - 2 * sizes @ np.log(sizes / len(members)))
