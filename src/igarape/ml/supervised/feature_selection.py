"""Narrowing a matrix of features: by selection, or to its principal components."""

from math import ceil
from typing import Any

import numpy as np
from scipy import sparse

from igarape.core.arrays import sample_positions
from igarape.ml.supervised.model import Task
from igarape.ml.supervised.settings import FeatureSelection

MOST_DENSE_COLUMNS = 300
"""How many columns of a sparse matrix go to a model that needs them dense."""
MOST_ROWS_TO_RANK = 20_000
ELIMINATIONS = 10
SCREENED, MOST_ROWS_TO_SCREEN = 40, 5000
"""A wide table is screened for so many columns by each of two rankings, on so many rows."""


def selected(matrix: Any, actual: np.ndarray, select: FeatureSelection, task: Task, ranker: Any) -> np.ndarray:
    """Return the positions of the columns to keep. `ranker` is the model itself, if it can rank them."""
    count = int(select.keep) if select.keep >= 1 else ceil(select.keep * task.columns)
    if count >= task.columns:
        return np.arange(task.columns)
    if select.method == "filter":
        merit = _f_scores(matrix, actual, task)
    else:
        some = _some_rows(actual, task)
        if select.method == "wrapper":
            return _eliminate(matrix[some], actual[some], count, task, ranker)
        merit = _l1_weights(matrix[some], actual[some], task)
        count = max(1, min(count, int(np.count_nonzero(merit))))
    return np.sort(np.argsort(-merit, kind="stable")[:count])


def screened(matrix: np.ndarray, actual: np.ndarray, task: Task) -> np.ndarray:
    """Return the positions of the columns that an F test ranks first, for straight lines, or a forest, for the rest."""
    some = sample_positions(task.rows, MOST_ROWS_TO_SCREEN, task.seed)
    forest = _forest(task).set_params(min_samples_leaf=max(5, len(some) // 200), max_features=0.2)
    # A tree reads one column at a time.
    forest.fit(np.asfortranarray(matrix[some], np.float32), actual[some])
    merits = _f_scores(matrix, actual, task), forest.feature_importances_
    return np.unique([np.argsort(-merit, kind="stable")[:SCREENED] for merit in merits])


def commonest(matrix: sparse.csr_matrix) -> np.ndarray:
    """Return the positions of the columns that are least often zero."""
    return np.sort(np.argsort(-matrix.getnnz(axis=0), kind="stable")[:MOST_DENSE_COLUMNS])


def principal_components(matrix: Any, wanted: float, seed: int) -> Any:
    """Return a fitted PCA. A share of a sparse matrix's variance is sought among its first components only."""
    from sklearn.decomposition import PCA

    if not sparse.issparse(matrix):
        return PCA(wanted if wanted < 1 else min(int(wanted), *matrix.shape), random_state=seed).fit(matrix)
    most = min(int(wanted) if wanted >= 1 else MOST_DENSE_COLUMNS, min(matrix.shape) - 1)
    pca = PCA(most, svd_solver="arpack", random_state=seed).fit(matrix)
    needed = int(np.searchsorted(pca.explained_variance_ratio_.cumsum(), wanted)) + 1
    return pca.set_params(n_components=needed).fit(matrix) if needed < most else pca


def _some_rows(actual: np.ndarray, task: Task) -> np.ndarray:
    """Return a bounded sample that has a row of every class."""
    drawn = np.random.default_rng(task.seed).permutation(task.rows)[:MOST_ROWS_TO_RANK]
    return np.union1d(drawn, np.unique(actual, return_index=True)[1] if task.classes else drawn)


def _f_scores(matrix: Any, actual: np.ndarray, task: Task) -> np.ndarray:
    from sklearn.feature_selection import f_classif, f_regression

    return np.nan_to_num((f_classif if task.classes else f_regression)(matrix, actual)[0])


def _forest(task: Task) -> Any:
    from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

    forest = ExtraTreesClassifier if task.classes else ExtraTreesRegressor
    return forest(30, min_samples_leaf=5, max_features="sqrt", random_state=task.seed)


def _eliminate(matrix: Any, actual: np.ndarray, count: int, task: Task, ranker: Any) -> np.ndarray:
    from sklearn.feature_selection import RFE

    ranker = _forest(task) if ranker is None else ranker
    step = ceil((task.columns - count) / ELIMINATIONS)
    return RFE(ranker, n_features_to_select=count, step=step).fit(matrix, actual).get_support(indices=True)


def _l1_weights(matrix: Any, actual: np.ndarray, task: Task) -> np.ndarray:
    from sklearn.linear_model import LassoCV, LogisticRegression

    if not task.classes:
        return np.abs(LassoCV(alphas=20, cv=min(3, len(actual)), random_state=task.seed).fit(matrix, actual).coef_)
    model = LogisticRegression(l1_ratio=1, solver="liblinear", random_state=task.seed)
    classes = np.unique(actual)
    against_the_rest = classes[1:] if len(classes) == 2 else classes
    return np.max([np.abs(model.fit(matrix, actual == code).coef_[0]) for code in against_the_rest], axis=0)
