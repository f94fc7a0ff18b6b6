"""Fitting one candidate, from the encoder to the estimator, on the rows that it is given and no others."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from igarape.errors import DataError, IgarapeError, StudyError
from igarape.features.choice import WORDS
from igarape.features.encoder import Encoder
from igarape.supervised.model import Model, Params, Task
from igarape.supervised.pipeline import Pipeline, blocks
from igarape.supervised.selection import commonest, principal_components, selected
from igarape.supervised.settings import Select


class CannotFit(StudyError):
    """One candidate cannot be fitted on these rows. Others may be."""


@dataclass(frozen=True)
class Recipe:
    """A model with one value for each parameter. `varied` names those that tell it from its rivals."""

    model: Model
    params: Params
    varied: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        values = ", ".join(f"{name}={self.params[name]}" for name in self.varied)
        return f"{self.model.name} ({values})" if values else self.model.name


@dataclass(frozen=True)
class Sample:
    rows: pd.DataFrame
    actual: np.ndarray

    def take(self, positions: np.ndarray) -> "Sample":
        return Sample(self.rows.take(positions), self.actual[positions])


@dataclass(frozen=True)
class Setup:
    """What every candidate of a study is fitted with."""

    encoder: Encoder
    classes: int
    seed: int
    select: Select | None = None
    pca: float | None = None
    class_weights: np.ndarray | None = None

    def task(self, actual: np.ndarray, columns: int, is_sparse: bool) -> Task:
        sizes = np.bincount(actual) if self.classes else np.empty(0)
        texts = sum(how["encode"] in WORDS for how in self.encoder.treatments.values())
        return Task(
            len(actual), columns, sizes[sizes > 0].tolist(), is_sparse, len(self.encoder.columns), texts, self.seed
        )

    def row_weights(self, actual: np.ndarray) -> np.ndarray | None:
        return None if self.class_weights is None else self.class_weights[actual]


def fit(recipe: Recipe, setup: Setup, sample: Sample, *, held: Sample | None = None, encoded: bool = False) -> Pipeline:
    """`held` tells a model that stops early when to. With `encoded`, the setup's encoder was fitted on this sample."""
    model = recipe.model
    encoder = model.encoder(setup.encoder)
    if model.takes_codes and not (setup.select or setup.pca):
        encoder = encoder.compact()
    if not (encoded and encoder is setup.encoder):
        encoder = clone(encoder).fit(sample.rows)
    pipeline = Pipeline(encoder, setup.classes)
    try:
        _fit_steps(pipeline, recipe, setup, sample, held)
    except DataError:
        raise
    except (IgarapeError, ValueError) as error:
        raise CannotFit(
            f"{recipe.name} cannot be fitted: {str(error).splitlines()[0]} {model.remedy}".strip()
        ) from error
    return pipeline


def _fit_steps(pipeline: Pipeline, recipe: Recipe, setup: Setup, sample: Sample, held: Sample | None) -> None:
    model, encoder, actual = recipe.model, pipeline.encoder, sample.actual
    if not setup.classes and model.on_a_log_scale(recipe.params):
        pipeline.floor = min(0.0, float(actual.min()))
        actual = actual - pipeline.floor
        held = held and Sample(held.rows, (held.actual - pipeline.floor).clip(0))
    task = setup.task(actual, len(encoder.origins()), encoder.is_sparse())
    pipeline.estimator = model.build(recipe.params, task)
    if hasattr(pipeline.estimator, "fit_blocks") and not (setup.select or setup.pca):
        parts = ((encoder.transform(sample.rows.iloc[block]), actual[block]) for block in blocks(len(actual)))
        pipeline.estimator.fit_blocks(parts)
        return
    matrix = _reduce(pipeline, recipe, setup, encoder.transform(sample.rows), actual, task)
    categorical = [] if setup.pca else pipeline.of_kept(encoder.categorical_mask()).tolist()
    task = replace(task, columns=matrix.shape[1], sparse=sparse.issparse(matrix), categorical=categorical)
    estimator = pipeline.estimator = model.build(recipe.params, task)
    extras: dict[str, Any] = {}
    if setup.class_weights is not None and has_fit_parameter(estimator, "sample_weight"):
        extras["sample_weight"] = setup.row_weights(actual)
    else:
        pipeline.priors = setup.class_weights
    if held is not None and model.stops_early(recipe.params):
        held = held.take(np.flatnonzero(np.isin(held.actual, actual))) if setup.classes else held
        estimator.set_params(early_stopping=True)
        extras |= {
            "X_val": pipeline.matrix(held.rows),
            "y_val": held.actual,
            "sample_weight_val": setup.row_weights(held.actual),
        }
    estimator.fit(matrix, actual, **extras)


def _reduce(pipeline: Pipeline, recipe: Recipe, setup: Setup, matrix: Any, actual: np.ndarray, task: Task) -> Any:
    """Learn the steps between the encoder and the estimator, and return the estimator's input."""
    if setup.select:
        model = recipe.model
        ranker = model.build(recipe.params, task) if model.ranks_features else None
        pipeline.kept = selected(matrix, actual, setup.select, task, ranker)
    if setup.pca:
        pipeline.pca = principal_components(pipeline.narrow(matrix), setup.pca, setup.seed)
    elif task.sparse and not recipe.model.takes_sparse:
        pipeline.kept = pipeline.of_kept(np.arange(task.columns))[commonest(pipeline.narrow(matrix))]
        pipeline.dense = True
    return pipeline.narrow(matrix)
