"""The keys of a recommendation study, and the parameters of its models."""

from typing import Annotated, Literal, Self

from pydantic import Field, FiniteFloat, model_validator

from igarape.kinds.choice import OneOf, model_list
from igarape.settings import Column, Settings, since
from igarape.sources.settings import Source
from igarape.study.schema import Columns, DataStudy

ITEM_TABLE = "items"
"""The item table's name among the study's side sources."""
RATING_METRICS = ("rmse", "mae")

Similarity = Literal["cosine", "pearson", "euclidean"]


class Popularity(Settings):
    """The same answer for everyone: each item's mean rating, and a list of the items liked most often."""


class Als(Settings):
    """Latent factors for users and items, fitted by alternating least squares."""

    factors: int = Field(default=32, ge=1, le=500)
    """How many numbers describe each user and each item."""
    penalty: FiniteFloat | None = Field(default=None, ge=0)
    """The L2 penalty on the factors. Left out: tuned on the training rows."""
    biases: bool = True
    """For ratings: whether the overall mean and an offset per user and per item are added."""
    bias_penalty: FiniteFloat | None = Field(default=None, ge=0)
    """For ratings: the L2 penalty on the offsets. Left out: estimated for users and for items from their ratings."""
    sweeps: int = Field(default=8, ge=1, le=10_000)
    """How many times the users' and then the items' factors are solved."""
    confidence: FiniteFloat = Field(default=4, gt=0)
    """For events: a pair that occurred once weighs 1 plus this, and one that never occurred weighs 1."""


class Knn(Settings):
    """The nearest neighbours' ratings or events, weighted by their similarity."""

    neighbours: int = Field(default=40, ge=1, le=1000)
    """How many neighbours are used. For ratings, the nearest among those that have a rating to give."""
    similarity: Similarity = "cosine"
    """How alike two users or items are. For ratings it is measured on the ratings that they share."""
    centre: bool = True
    """For ratings: whether to work with departures from the user's and the item's usual rating."""
    shrinkage: FiniteFloat | None = Field(default=None, ge=0)
    """A similarity resting on n shared pairs is multiplied by n / (n + this). Left out: 10 for events, 100 for
    centred ratings and 0 for uncentred ones."""


class Content(Settings):
    """Each user's taste for the features in the item table. It can also score items that nobody has rated."""

    penalty: FiniteFloat | None = Field(default=None, gt=0)
    """For ratings: the L2 penalty on a user's tastes. Left out: tuned on the training rows."""


class Model(OneOf):
    """A model by its name, alone or with parameters. Each is fitted by the module of that name in `models`."""

    popularity: Popularity | None = None
    """The same answer for everyone."""
    als: Als | None = None
    """Latent factors, by alternating least squares."""
    user_knn: Knn | None = None
    """What similar users thought of the item."""
    item_knn: Knn | None = None
    """What the user thought of similar items."""
    content: Content | None = None
    """The user's taste for the item's features; needs `items`."""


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
    models: Annotated[list[Model], model_list(Model)] = []
    """The models to choose from. Left out, or `auto`: those that suit the data's size."""
    metric: Literal["rmse", "mae", "precision_at_k", "recall_at_k", "ndcg_at_k"] | None = None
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
            raise ValueError("'user', 'item' and 'rating' must name different columns.")
        if self.rating is None and self.metric in RATING_METRICS:
            raise ValueError(f"metric: '{self.metric}' needs ratings. Name their column in 'rating', or use ndcg_at_k.")
        if self.rating is None and self.liked is not None:
            raise ValueError("liked: every event counts as a like. Remove this key, or name a column in 'rating'.")
        if self.rating is None and self.split_method == "none":
            raise ValueError(
                "split: lists are scored on held-out events, so 'none' leaves nothing to score. Remove it: with "
                "'refit', predictions still come from all the rows."
            )
        if isinstance(self.shortlist, int) and (self.shortlist < 1 or self.rating is None):
            raise ValueError("shortlist: this is a number of items, from 1 up, for a study that names a 'rating'.")
        if self.items is None and any(model.content for model in self.models):
            raise ValueError("models: 'content' needs a table of the items. Add 'items: {source: {path: FILE}}'.")
        return self

    @property
    def outcome(self) -> str | None:
        return self.rating

    @property
    def headline(self) -> str:
        return self.metric or ("rmse" if self.rating else "ndcg_at_k")

    def side_sources(self) -> dict[str, Source]:
        return super().side_sources() | ({ITEM_TABLE: self.items.source} if self.items else {})

    def identity_columns(self) -> list[str]:
        return self.key or [name for name in (self.user, self.item, self.time) if name]

    def named_columns(self) -> list[str]:
        return list(dict.fromkeys([self.user, self.item, *super().named_columns()]))
