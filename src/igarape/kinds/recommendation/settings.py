"""The keys of a recommendation study."""

from typing import Annotated, Literal, Self

from pydantic import Field, FiniteFloat, model_validator

from igarape.core.settings import Column, Columns, Settings, since
from igarape.core.text import text
from igarape.data.sources.settings import Source
from igarape.data.study import DataStudy
from igarape.kinds.recommendation.models import RecommenderModel
from igarape.ml.metrics import metric_key, metrics_of
from igarape.ml.registry import AUTO, models_key

ITEM_TABLE = "items"
"""The item table's name among the study's side sources."""


class ItemTable(Settings):
    """A table with one row per item."""

    source: Source
    """Where the table comes from, and how it is read."""
    item: Column | None = None
    """The column that identifies the item. Left out: the one named like the study's `item`."""
    title: Column | None = None
    """The column that names the item in the report and in lists."""
    features: Columns | None = None
    """The columns that describe the item, as words, tags or numbers. Left out: all but `item` and `title`."""


class RecommendationStudy(DataStudy):
    """A study of a list of interactions between users and items."""

    user: Annotated[Column, since("validate")]
    """The column that identifies the user."""
    item: Annotated[Column, since("validate")]
    """The column that identifies the item."""
    rating: Annotated[Column | None, since("validate")] = None
    """The column of ratings, where higher is better. Left out: each row is an event, such as a purchase."""
    items: ItemTable | None = None
    """A table of the items, for their titles and for the `content` model."""
    models: Annotated[list[RecommenderModel], models_key("recommendation", "igarape.kinds.recommendation.models")] = (
        AUTO
    )
    """The models to choose from. Left out, or `auto`: those that suit the data's size."""
    metric: Annotated[str | None, metric_key("recommendation")] = None
    """What the model is chosen by. Left out: `rmse` for ratings and `ndcg_at_k` for events."""
    k: int = Field(default=10, ge=1, le=1000)
    """The length of the lists that are scored."""
    liked: FiniteFloat | None = None
    """The lowest rating that makes a listed item a hit. Left out: the mean of the training ratings."""
    shortlist: int | Literal["auto", "all"] = "auto"
    """For ratings: a list holds the best rated of this many items, those that the user is likeliest to pick. `all`
    ranks every item by its rating alone, and `auto` tries both ways on the training rows."""
    refit: bool = True
    """Whether `predict` uses the winner fitted again on all rows, and so knows everything that a user has seen."""

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        columns = [name for name in (self.user, self.item, self.rating) if name]
        if len(set(columns)) < len(columns):
            raise ValueError(text("'user', 'item' and 'rating' must name different columns."))
        if self.rating is None and self.metric and self.by_ratings:
            raise ValueError(
                text(
                    "metric: '{metric}' needs ratings. Name their column in 'rating', or use ndcg_at_k.",
                    metric=self.metric,
                )
            )
        if self.rating is None and self.liked is not None:
            raise ValueError(
                text("liked: every event counts as a like. Remove this key, or name a column in 'rating'.")
            )
        if self.rating is None and self.split_method == "none":
            raise ValueError(
                text(
                    "split: lists are scored on held-out events, so 'none' leaves nothing to score. Remove it: with "
                    "'refit', predictions still come from all the rows."
                )
            )
        if isinstance(self.shortlist, int) and (self.shortlist < 1 or self.rating is None):
            raise ValueError(
                text("shortlist: this is a number of items, from 1 up, for a study that names a 'rating'.")
            )
        if self.items is None and any(model.name == "content" for model in self.models):
            raise ValueError(
                text("models: 'content' needs a table of the items. Add 'items: {{source: {{path: FILE}}}}'.")
            )
        return self

    @property
    def outcome(self) -> str | None:
        return self.rating

    @property
    def headline(self) -> str:
        return self.metric or ("rmse" if self.rating else "ndcg_at_k")

    @property
    def by_ratings(self) -> bool:
        """Whether the headline scores the estimated ratings, rather than the lists."""
        return metrics_of("recommendation")[self.headline].formula is not None

    def side_sources(self) -> dict[str, Source]:
        return super().side_sources() | ({ITEM_TABLE: self.items.source} if self.items else {})

    def identity_columns(self) -> list[str]:
        return self.key or [name for name in (self.user, self.item, self.time) if name]

    def named_columns(self) -> list[str]:
        return list(dict.fromkeys([self.user, self.item, *super().named_columns()]))
