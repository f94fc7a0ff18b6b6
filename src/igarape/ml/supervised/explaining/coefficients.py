"""A linear model's coefficients in the data's units, with statsmodels' standard errors where they can be had."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from igarape.core.arrays import sample
from igarape.core.contract import Table
from igarape.core.findings import Finding, note
from igarape.core.text import Text, joined, quantity, text
from igarape.data.columns.choice import WORDS
from igarape.data.splitting.folds import FEWEST_BLOCKS, dependence
from igarape.ml.supervised.explaining.inference import assumptions, estimate, redundant
from igarape.ml.supervised.model import SupervisedModel
from igarape.ml.supervised.pipeline import Member
from igarape.ml.supervised.settings import SupervisedStudy
from igarape.ml.supervised.target import Target

INTERCEPT = "(intercept)"
MOST_ROWS, MOST_TERMS = 20_000, 150
HEADERS = {
    "term": text("Term"),
    "class": text("Class"),
    "coefficient": text("Coefficient"),
    "unpenalised": text("Without a penalty"),
    "std_error": text("Standard error"),
    "lower": text("95% interval, from"),
    "upper": text("95% interval, to"),
    "p_value": text("p-value"),
}
WORDS_IN_CELLS = {INTERCEPT: text("(intercept)")}


class Slope(NamedTuple):
    """The change in the target for one more unit of `column`, with its 95% interval."""

    column: str
    value: float
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class Terms:
    """A model's inputs, with the first category of each column as the reference that the others are compared with."""

    names: np.ndarray
    offset: np.ndarray
    scale: np.ndarray
    reference: np.ndarray
    """For each input, the position of its column's reference; -1 where it has none."""
    labels: dict[str, Text]

    @classmethod
    def of(cls, pipeline: Member) -> Self:
        encoder = pipeline.encoder
        every, origins = pd.Series(encoder.origins()).value_counts(), pipeline.of_kept(encoder.origins())
        reference = np.full(len(origins), -1)
        for name, positions in pd.Series(origins).groupby(origins).indices.items():
            if encoder.treatments[name]["encode"] == "onehot" and len(positions) == every[name]:
                reference[positions] = positions[0]
        offset, scale = map(pipeline.of_kept, encoder.units())
        return cls(pipeline.of_kept(encoder.get_feature_names_out()), offset, scale, reference, encoder.labels())

    @property
    def is_reference(self) -> np.ndarray:
        return self.reference == np.arange(len(self.reference))

    def coefficients(self, intercept: float, weights: np.ndarray) -> pd.DataFrame:
        own = (weights - np.append(weights, 0)[self.reference]) / self.scale
        constant = intercept + weights[self.is_reference].sum() - own @ self.offset
        return pd.DataFrame({"term": [INTERCEPT, *self.names], "coefficient": np.append(constant, own)})


def coefficient_tables(
    study: SupervisedStudy, model: SupervisedModel, pipeline: Member, target: Target, train: pd.DataFrame
) -> Iterator[Table | Finding]:
    if pipeline.pca is not None or any(how["encode"] in WORDS for how in pipeline.encoder.treatments.values()):
        return
    terms, estimator = Terms.of(pipeline), pipeline.estimator
    towards = -1 if target.positive == 0 else 1
    pairs = zip(np.atleast_1d(estimator.intercept_), np.atleast_2d(estimator.coef_), strict=True)
    frames = [terms.coefficients(towards * intercept, towards * weights) for intercept, weights in pairs]
    if len(frames) > 1:
        frame = pd.concat(frames, keys=target.names, names=["class", None]).reset_index(level=0)
        yield from _tables(frame.reset_index(drop=True), target, terms)
    elif len(terms.names) > MOST_TERMS:
        yield from _tables(frames[0], target, terms)
    else:
        yield from _with_errors(study, model, pipeline, target, train, terms, frames[0])


def _with_errors(
    study: SupervisedStudy,
    model: SupervisedModel,
    pipeline: Member,
    target: Target,
    train: pd.DataFrame,
    terms: Terms,
    frame: pd.DataFrame,
) -> Iterator[Table | Finding]:
    rows = sample(train, MOST_ROWS, study.seed)
    rows = rows.sort_values(study.time, kind="stable") if study.time else rows
    matrix = pipeline.matrix(rows)
    values = (matrix.toarray() if sparse.issparse(matrix) else matrix) * terms.scale + terms.offset
    used = ~terms.is_reference & (np.ptp(values, axis=0) > 0)
    values, plain = values[:, used], _tables(frame, target, terms)
    if not used.any() or len(rows) <= used.sum() + 1:
        yield from plain
        return
    if len(repeated := terms.names[used][redundant(values)]):
        yield from plain
        yield note(
            "collinear",
            "These features follow from the others, so the coefficients cannot be read one by one: {terms}.",
            terms=[terms.labels[name] for name in repeated],
        )
        return
    outcome = target.as_number(rows)
    clusters = dependence(rows, study) if study.time or study.group else None
    clusters = clusters if clusters is not None and len(np.unique(clusters)) >= FEWEST_BLOCKS else None
    inference = estimate(values, outcome, clusters, logistic=bool(target.labels))
    if inference is None:
        yield from _tables(
            frame, target, terms, text("The features separate the classes, so there are no standard errors.")
        )
        return
    # Least squares was itself fitted on every row, and independent rows shrink its errors by a known factor.
    whole = model.is_least_squares and clusters is None
    positions = np.append(0, np.flatnonzero(used) + 1)
    centre = frame["coefficient"].to_numpy()[positions] if model.is_least_squares else None
    counted = len(train) if whole else len(rows)
    errors = inference.table(centre, counted).set_axis(positions)
    if model.is_least_squares:
        caption = text(
            "Standard errors rest on {n:row|rows}. Where an interval includes 0, the effect could go either way.",
            n=counted,
        )
    else:
        caption = text(
            "The standard errors, intervals and p-values belong to the coefficient without a penalty, fitted on "
            "{n:row|rows}.",
            n=counted,
        )
    yield from _tables(frame.join(errors), target, terms, caption)
    if model.is_least_squares:
        yield from assumptions(inference, in_time=study.time is not None and study.group is None)


def _tables(frame: pd.DataFrame, target: Target, terms: Terms, about_errors: Text | None = None) -> list[Table]:
    """With intervals, the report shows a rounded copy, and `coefficients` keeps every digit."""
    if not target.labels:
        caption = text(
            "The change in {target} for one more unit of a feature, the others held fixed.", target=target.column
        )
    else:
        caption = text(
            "The change in the log-odds of {label} for one more unit of a feature, the others held fixed: above 0 "
            "makes it likelier.",
            label=text("each class") if target.positive is None else target.shown[target.positive],
        )
    about_categories = text("A category is compared with the first of its column, which has 0.")
    caption = joined(caption, about_categories if terms.is_reference.any() else None, about_errors)
    words = dict(zip(target.names, target.shown, strict=True)) | terms.labels | WORDS_IN_CELLS
    table = Table("coefficients", frame, text("Coefficients"), caption, HEADERS, words)
    if "lower" not in frame:
        return [table]
    return [Table(table.name, frame), replace(table, name="coefficients-rounded", frame=_rounded(frame))]


def _rounded(frame: pd.DataFrame) -> pd.DataFrame:
    """Keep the digits that each term's interval supports."""
    intervals = list(zip(frame["lower"], frame["upper"], strict=True))

    def shown(column: pd.Series) -> list[float]:
        said = (quantity(value, within=within).say() for value, within in zip(column, intervals, strict=True))
        return [np.nan if number == "—" else float(number.replace(",", "")) for number in said]

    return frame.assign(**{name: shown(frame[name]) for name in frame.columns.drop(["term", "p_value"])})


def slope_of(member: Member, parts: Sequence[Table | Finding]) -> Slope | None:
    """Return the slope of a regression that is one straight line, from what `coefficient_tables` gave."""
    encoder = member.encoder
    frame = next((part.frame for part in parts if isinstance(part, Table)), pd.DataFrame())
    if member.classes or len(frame) != 2 or [how["encode"] for how in encoder.treatments.values()] != ["number"]:
        return None
    if (term := frame.iloc[1])["term"] != encoder.columns[0]:
        return None
    return Slope(term["term"], term["coefficient"], (term["lower"], term["upper"]) if "lower" in term else None)
