"""K-means and its measures, none of them quadratic in the rows."""

import warnings
from itertools import compress

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score, pairwise_distances, silhouette_score

from igarape.core.arrays import sample
from igarape.core.threads import idle_cores
from igarape.kinds.clustering.predictor import nearest_centre
from igarape.ml.unsupervised.space import shuffled

RESTART_ROWS = 20_000
SILHOUETTE_ROWS = 2000
RESAMPLES = 5


def fit_centres(x: np.ndarray, k: int, restarts: int, seed: int) -> np.ndarray:
    """Return the centres of the best of several starts. In a large table the starts compete on a sample."""
    with warnings.catch_warnings():
        # Too few distinct rows leave a cluster empty, which the caller sees in the number of centres.
        warnings.simplefilter("ignore", ConvergenceWarning)
        model = KMeans(k, n_init=restarts if k > 1 else 1, random_state=seed).fit(sample(x, RESTART_ROWS, seed))
        if len(x) > RESTART_ROWS:
            with idle_cores(x.size):
                model = KMeans(k, init=model.cluster_centers_, n_init=1, max_iter=100).fit(x)
    return means_by(model.labels_, x)[np.bincount(model.labels_) > 0]


def means_by(members: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Return each group's mean. Unlike scikit-learn's own centres, it does not vary with the number of threads."""
    sums = np.column_stack([np.bincount(members, column) for column in x.T])
    return sums / np.maximum(np.bincount(members), 1)[:, None]


def silhouette(distances: np.ndarray, members: np.ndarray) -> float:
    """Return the mean silhouette from the distances between rows; NaN where the clusters are one, or one per row."""
    if not 1 < len(np.unique(members)) < len(members):
        return np.nan
    return float(silhouette_score(distances, members, metric="precomputed"))


def sampled_silhouette(x: np.ndarray, centres: np.ndarray, seed: int) -> float:
    some = sample(x, SILHOUETTE_ROWS, seed)
    return silhouette(pairwise_distances(some), nearest_centre(some, centres)[0])


def structureless(x: np.ndarray, count: int, seed: int) -> list[np.ndarray]:
    """Return tables spread evenly over the box that holds `x`, along its principal axes: its shape, with no groups.

    This is the reference distribution of Tibshirani, Walther and Hastie's gap statistic.
    """
    left, lengths, _ = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)
    turned = left * lengths
    spans = np.ptp(turned, axis=0)
    return list(np.random.default_rng(seed).random((count, *turned.shape)) * spans)


def indicators(x: np.ndarray) -> np.ndarray:
    """Return which columns take just two values, as a category's one-hot columns do."""
    return ((x == x.min(axis=0)) | (x == x.max(axis=0))).all(axis=0)


def chance_silhouettes(x: np.ndarray, origins: list[str], k: int, seed: int) -> np.ndarray:
    """Return the silhouettes that k-means reaches when there is nothing to find.

    Categories are shuffled rather than spread out, since even unrelated ones make tight groups.
    """
    some, marks, random = sample(x, SILHOUETTE_ROWS // 2, seed), indicators(x), np.random.default_rng(seed)
    references = [
        np.hstack([quantities, shuffled(some[:, marks], list(compress(origins, marks)), random)])
        for quantities in structureless(some[:, ~marks], RESAMPLES, seed)
    ]
    return np.array([sampled_silhouette(table, fit_centres(table, k, 2, seed), seed) for table in references])


def stability(x: np.ndarray, centres: np.ndarray, seed: int) -> float:
    """Return the mean adjusted Rand index between these clusters and those found afresh in resampled rows."""
    some, random = sample(x, SILHOUETTE_ROWS, seed), np.random.default_rng(seed)
    members = nearest_centre(some, centres)[0]
    others = [fit_centres(random.choice(some, len(some)), len(centres), 5, seed) for _ in range(RESAMPLES)]
    return float(np.mean([adjusted_rand_score(members, nearest_centre(some, other)[0]) for other in others]))
