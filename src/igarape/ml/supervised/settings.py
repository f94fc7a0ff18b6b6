"""The keys that regression and classification studies share."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from igarape.core.settings import Column, Settings, shorthand, since
from igarape.core.text import text
from igarape.data.study import TableStudy
from igarape.ml.supervised.model import SupervisedModel

MODELS = "igarape.ml.supervised.models"
SearchMethod = Literal["grid", "random", "bayes"]
SelectMethod = Literal["filter", "wrapper", "embedded"]
FoldMethod = Literal["kfold", "stratified", "grouped", "time"]
CountOrShare = Annotated[int | float, Field(gt=0)]


def _count_or_share(value: float | None) -> float | None:
    if value is not None and value >= 1 and value % 1:
        raise ValueError(text("{value} is neither a whole number nor a share between 0 and 1.", value=str(value)))
    return int(value) if value is not None and value >= 1 else value


class Validation(Settings):
    """How the training rows are divided to compare candidates."""

    method: FoldMethod | None = None
    """Left out: it follows the split, in time or by group, and is stratified for classes."""
    folds: int = Field(default=5, ge=2, le=1000)
    """The number of folds."""
    repeats: int = Field(default=1, ge=1, le=100)
    """How many times the rows are shuffled and divided."""
    rows: int = Field(default=50_000, ge=10)
    """The most rows that take part. The winner is fitted on all the training rows."""


class Search(Settings):
    """How the parameters' values are tried."""

    method: SearchMethod = "random"
    """`grid` tries every combination, `random` draws some, and `bayes` lets earlier trials guide the draws."""
    trials: int | None = Field(default=None, ge=1, le=10_000)
    """The most combinations tried for each model. Left out: 20, or the whole grid."""
    seconds: float | None = Field(default=None, gt=0)
    """No trial starts after this long. The winner then depends on the computer's speed."""


class FeatureSelection(Settings):
    """Which encoded features reach the model. They are chosen anew in every fold."""

    method: SelectMethod = "filter"
    """`filter` ranks by an F test, `wrapper` eliminates recursively, and `embedded` keeps what an L1 penalty does."""
    keep: CountOrShare = 0.5
    """How many to keep, or under 1, what share."""

    _whole = field_validator("keep")(_count_or_share)


class SupervisedStudy(TableStudy):
    """A study that learns to predict one column from others."""

    target: Annotated[Column, since("validate")]
    """The column to predict."""
    models: list[SupervisedModel]
    validation: Annotated[Validation, shorthand(Validation | FoldMethod | int, folds=int, method=str)] | None = None
    """The cross-validation. Left out: five folds, of which only as many are fitted as the choice needs."""
    search: Annotated[Search, shorthand(Search | SearchMethod, method=str)] | None = None
    """Searches the models' parameters: the values listed, or else each model's usual ones."""
    select: (
        Annotated[FeatureSelection, shorthand(FeatureSelection | SelectMethod | float, keep=int | float, method=str)]
        | None
    ) = None
    """Feature selection."""
    pca: CountOrShare | None = None
    """Replaces the features by principal components: their number or, under 1, the share of variance to keep."""
    baselines: Annotated[dict[Column, Column], since("validate")] = {}
    """More baselines, each a label and the column that holds its predictions."""
    budget: float = Field(default=1, ge=1, le=100)
    """How much work `auto` may do, as a multiple of its usual: more folds, fits, trees and models."""
    refit: bool | None = None
    """Fits the winner again on all labelled rows, for `predict`. Left out: only after a time split."""

    _whole = field_validator("pca")(_count_or_share)

    @property
    def outcome(self) -> str:
        return self.target

    @property
    def blends(self) -> bool:
        """Whether `auto` is among its models."""
        return any(model.blends for model in self.models)

    @property
    def refits(self) -> bool:
        return self.split_method != "none" and (self.split_method == "time" if self.refit is None else self.refit)

    @property
    def chosen_by(self) -> str:
        """The metric that ranks the candidates."""
        raise NotImplementedError

    @property
    def needs_residuals(self) -> bool:
        """Whether even a lone candidate must predict rows that it was not fitted on."""
        raise NotImplementedError

    def named_columns(self) -> list[str]:
        return [*super().named_columns(), *self.baselines.values()]
