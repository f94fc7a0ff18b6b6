"""The split and features stages of the kinds that compare rows with each other."""

from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, TypeVar

import numpy as np
import pandas as pd

from igarape.core.contract import Features, Losses, Method, Split, Training
from igarape.core.errors import DataError, listed
from igarape.core.findings import note
from igarape.core.names import is_code_name, is_quantity_name, words_of
from igarape.core.text import text
from igarape.data.columns.choice import candidates
from igarape.data.columns.identifiers import SURE_WORDS, identifier
from igarape.data.columns.values import glance, is_whole, natural_encoding
from igarape.data.splitting.split import split_rows
from igarape.ml.preprocessing.fit import Treatments, fit_features
from igarape.ml.unsupervised.settings import DescriptiveStudy
from igarape.ml.unsupervised.space import Space

S = TypeVar("S", bound=DescriptiveStudy)
WIDEST_SPAN = 1e100


class DescriptiveMethod(Method[S]):
    scale: ClassVar[str] = "zscore"
    most_values: ClassVar[int] = 30
    """How many of a column's categories or words are told apart by default: the matrix is dense."""

    def split(self, study: S, table: pd.DataFrame) -> Split:
        return split_rows(table, study)

    def features(self, study: S, train: pd.DataFrame, test: pd.DataFrame) -> Features:
        unfit = [] if study.features else _unfit_columns(study, train)
        treatment = study.treatment.model_copy(update={"max_values": study.treatment.max_values or self.most_values})
        narrowed = study.model_copy(update={"exclude": [*study.exclude, *unfit], "treatment": treatment})
        features = fit_features(narrowed, train, test, scale=self.scale, adjust=partial(self.adjusted, study, train))
        if not unfit:
            return features
        left_out = note(
            "not-a-measure",
            "Left out for holding names, codes, dates or free text: {columns}. To use one, list it under features.",
            columns=unfit,
        )
        return replace(features, findings=[left_out, *features.findings])

    def adjusted(self, study: S, train: pd.DataFrame, treatments: Treatments) -> Treatments:
        """Return the treatments that this kind changes."""
        return {}

    def losses(self, study: S, predictor: Any, rows: pd.DataFrame) -> Losses | None:
        """Each model scales the columns by its own rows, and more clusters or components always fit better."""
        return None


def training_matrix(training: Training) -> tuple[Space, np.ndarray]:
    space = Space.of(training.transformer)
    x = space.matrix(training.rows)
    spans = np.ptp(x, axis=0)
    if vast := [name for name, span in zip(space.names, spans, strict=True) if not span < WIDEST_SPAN]:
        raise DataError(
            text(
                "{vast} holds values too large to be squared. If they stand for a missing value, list them under "
                "source.missing.",
                vast=listed(vast),
            )
        )
    if not spans.any():
        raise DataError(
            text("Once encoded, all the rows are the same. List columns that tell them apart under `features`.")
        )
    return space, x


def _unfit_columns(study: DescriptiveStudy, train: pd.DataFrame) -> list[str]:
    """With no outcome to weigh columns by, a weekday, a word or a district's code would count as any measurement."""
    columns = candidates(train, study)
    unfit = [name for name in columns if _is_unfit(train[name])]
    return unfit if len(unfit) < len(columns) else []


def _is_unfit(column: pd.Series) -> bool:
    encoding = natural_encoding(column)
    if encoding == "number":
        if is_quantity_name(name := str(column.name)):
            return False
        is_code = is_whole(column) and (is_code_name(name) or any(map(SURE_WORDS.fullmatch, words_of(name))))
        return is_code or identifier(name, column.to_frame()) is not None
    if encoding != "onehot":
        return True
    seen = glance(column).dropna()
    return seen.nunique() > max(0.8 * len(seen), 4)
