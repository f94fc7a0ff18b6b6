"""Fitting one candidate, from the encoder to the estimator, on the rows that it is given and no others."""

import json
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from igarape.core.arrays import blocks
from igarape.core.errors import DataError, IgarapeError
from igarape.core.text import joined, text
from igarape.data.columns.choice import WORDS
from igarape.ml.preprocessing.encoder import Encoder
from igarape.ml.selection import Candidate, CannotFit
from igarape.ml.supervised.feature_selection import commonest, principal_components, screened, selected
from igarape.ml.supervised.model import WIDE, Task
from igarape.ml.supervised.pipeline import Member
from igarape.ml.supervised.settings import FeatureSelection

T = TypeVar("T")


@dataclass(frozen=True)
class Labelled:
    """Rows with their outcomes. The candidates that are given the same ones share the work of encoding them."""

    rows: pd.DataFrame
    actual: np.ndarray
    _done: dict[Hashable, tuple[Any, list[Any]]] = field(default_factory=dict, init=False, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return Labelled, (self.rows, self.actual)

    def take(self, positions: np.ndarray) -> "Labelled":
        return Labelled(self.rows.take(positions), self.actual[positions])

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        lock, result = self._done.setdefault(key, (Lock(), []))
        with lock:
            result += [] if result else [work()]
        return result[0]

    def fitted(self, encoder: Encoder) -> Encoder:
        return self.once(json.dumps(encoder.treatments, default=str), lambda: clone(encoder).fit(self.rows))

    def encoded(self, encoder: Encoder) -> Any:
        return self.once(encoder, lambda: encoder.transform(self.rows))


@dataclass(frozen=True)
class Setup:
    """What every candidate of a study is fitted with."""

    encoder: Encoder
    classes: int
    seed: int
    select: FeatureSelection | None = None
    pca: float | None = None
    class_weights: np.ndarray | None = None
    screens: bool = False
    """Whether the models that are slow on a wide table get only its promising columns."""

    def task(self, actual: np.ndarray, columns: int, is_sparse: bool) -> Task:
        sizes = np.bincount(actual) if self.classes else np.empty(0)
        texts = sum(how["encode"] in WORDS for how in self.encoder.treatments.values())
        return Task(
            len(actual), columns, sizes[sizes > 0].tolist(), is_sparse, len(self.encoder.columns), texts, self.seed
        )

    def row_weights(self, actual: np.ndarray) -> np.ndarray | None:
        return None if self.class_weights is None else self.class_weights[actual]


def fit(
    candidate: Candidate, setup: Setup, labelled: Labelled, *, held: Labelled | None = None, encoded: bool = False
) -> Member:
    """`held` tells a model that stops early when to. With `encoded`, the setup's encoder was fitted on this sample."""
    model = candidate.model
    encoder = model.encoder(setup.encoder, candidate.params)
    if model.takes_codes and not (setup.select or setup.pca):
        encoder = encoder.compact()
    if (degree := model.degree_of(candidate.params)) > 1:
        encoder = encoder.polynomial(degree)
    if not (encoded and encoder is setup.encoder):
        encoder = labelled.fitted(encoder)
    pipeline = Member(encoder, setup.classes)
    try:
        _fit_steps(pipeline, candidate, setup, labelled, held)
    except DataError:
        raise
    except (IgarapeError, ValueError) as error:
        reason = error.text if isinstance(error, IgarapeError) else str(error).splitlines()[0]
        said = text("{model} cannot be fitted: {reason}", model=candidate.name, reason=joined(reason, model.remedy))
        raise CannotFit(said) from error
    return pipeline


def _fit_steps(pipeline: Member, candidate: Candidate, setup: Setup, labelled: Labelled, held: Labelled | None) -> None:
    model, encoder, actual = candidate.model, pipeline.encoder, labelled.actual
    if not setup.classes and model.on_a_log_scale(candidate.params):
        pipeline.floor = min(0.0, float(actual.min()))
        if not (actual := actual - pipeline.floor).any():
            raise IgarapeError(text("the outcome never varies in the rows of a fold."))
    task = setup.task(actual, len(encoder.origins()), encoder.is_sparse())
    pipeline.estimator = model.build(candidate.params, task)
    if hasattr(pipeline.estimator, "fit_blocks") and not (
        setup.select or setup.pca or _screens(candidate, setup, task)
    ):
        parts = ((encoder.transform(labelled.rows.iloc[block]), actual[block]) for block in blocks(len(actual)))
        pipeline.estimator.fit_blocks(parts)
        return
    matrix = _reduce(pipeline, candidate, setup, labelled, task)
    categorical = [] if setup.pca else pipeline.of_kept(encoder.categorical_mask()).tolist()
    task = replace(task, columns=matrix.shape[1], sparse=sparse.issparse(matrix), categorical=categorical)
    estimator = pipeline.estimator = model.build(candidate.params, task)
    extras: dict[str, Any] = {}
    if setup.class_weights is not None and has_fit_parameter(estimator, "sample_weight"):
        extras["sample_weight"] = setup.row_weights(actual)
    else:
        pipeline.priors = setup.class_weights
    if held is not None and model.stops_early(candidate.params):
        known = np.flatnonzero(np.isin(held.actual, actual) | (not setup.classes))
        outcomes = held.actual[known]
        estimator.set_params(early_stopping=True)
        extras |= {
            "X_val": pipeline.narrow(held.encoded(encoder)[known]),
            "y_val": (outcomes - pipeline.floor).clip(0)
            if model.on_a_log_scale(candidate.params) and not setup.classes
            else outcomes,
            "sample_weight_val": setup.row_weights(outcomes),
        }
    estimator.fit(matrix, actual, **extras)


def _screens(candidate: Candidate, setup: Setup, task: Task) -> bool:
    wide = task.columns > WIDE and not (task.sparse or setup.select or setup.pca)
    return setup.screens and wide and not candidate.model.takes_wide


def _reduce(pipeline: Member, candidate: Candidate, setup: Setup, labelled: Labelled, task: Task) -> Any:
    """Learn the steps between the encoder and the estimator, and return the estimator's input."""
    matrix, actual = labelled.encoded(pipeline.encoder), labelled.actual
    if _screens(candidate, setup, task):
        # Scaling changes neither ranking, so encoders with the same outputs share one.
        outputs = tuple(pipeline.encoder.get_feature_names_out())
        pipeline.kept = labelled.once(outputs, lambda: screened(matrix, actual, task))
    if setup.select:
        model = candidate.model
        ranker = model.build(candidate.params, task) if model.ranks_features else None
        pipeline.kept = selected(matrix, actual, setup.select, task, ranker)
    if setup.pca:
        pipeline.pca = principal_components(pipeline.narrow(matrix), setup.pca, setup.seed)
    elif task.sparse and not candidate.model.takes_sparse:
        pipeline.kept = pipeline.of_kept(np.arange(task.columns))[commonest(pipeline.narrow(matrix))]
        pipeline.dense = True
    return pipeline.narrow(matrix)
