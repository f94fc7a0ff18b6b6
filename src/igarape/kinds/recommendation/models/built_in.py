"""Popularity, latent factors, nearest neighbours and content."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, FiniteFloat

from igarape.core.text import text
from igarape.kinds.recommendation.models import RecommenderModel

_RATING_PENALTIES = (0.1, 0.3, 1, 2, 3.5, 6, 9, 12, 15, 20, 27, 36, 50, 100, 200)
"""In standard deviations of the ratings, since the right penalty grows in step with their scale."""
_EVENT_PENALTIES = (0.1, 1, 3, 10, 20, 40, 80, 160, 320, 640, 1280)
_CONTENT_PENALTIES = (0.01, 0.1, 0.5, 2, 5, 12, 30, 100, 300)


class Popularity(RecommenderModel):
    """The same answer for everyone: each item's mean rating, and a list of the items liked most often."""

    name = "popularity"
    called = text("popularity")
    works = text("The model gives everyone the same answer: the items that people in general like or pick most.")

    def fit(self, data: Any, seed: int) -> Any:
        from igarape.kinds.recommendation.averages import averages_of

        return averages_of(data)


class Als(RecommenderModel):
    """Latent factors for users and items, fitted by alternating least squares."""

    name = "als"
    called = text("latent factors (ALS)")
    works = text(
        "The model describes each user and each item by some numbers, learnt from everyone's choices, and "
        "offers the items whose numbers best match the user's."
    )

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

    def ladder(self, data: Any) -> Sequence[Self]:
        if self.penalty is not None:
            return [self]
        penalties = [times * data.values.std() for times in _RATING_PENALTIES] if data.rated else _EVENT_PENALTIES
        return [self.model_copy(update={"penalty": float(f"{penalty:.3g}")}) for penalty in penalties]

    def fit(self, data: Any, seed: int) -> Any:
        from igarape.kinds.recommendation.als import fit_als

        return fit_als(data, seed, **dict(self))


class Knn(RecommenderModel):
    """The nearest neighbours' ratings or events, weighted by their similarity."""

    of_users: ClassVar[bool]

    neighbours: int = Field(default=40, ge=1, le=1000)
    """How many neighbours are used. For ratings, the nearest among those that have a rating to give."""
    similarity: Literal["cosine", "pearson", "euclidean"] = "cosine"
    """How alike two users or items are. For ratings it is measured on the ratings that they share."""
    centre: bool = True
    """For ratings: whether to work with departures from the user's and the item's usual rating."""
    shrinkage: FiniteFloat | None = Field(default=None, ge=0)
    """A similarity resting on n shared pairs is multiplied by n / (n + this). Left out: 10 for events, 100 for
    centred ratings and 0 for uncentred ones."""

    def suits(self, data: Any) -> bool:
        """It does where comparing all the users, or all the items, takes only seconds."""
        rows, columns = (data.per_user, data.per_item) if self.of_users else (data.per_item, data.per_user)
        return bool((rows > 0).sum() <= 15_000 and (columns.astype(float) ** 2).sum() <= 2e8)

    def fit(self, data: Any, seed: int) -> Any:
        from igarape.kinds.recommendation.neighbours import fit_neighbours

        return fit_neighbours(data, of_users=self.of_users, **dict(self))


class UserKnn(Knn):
    """What similar users thought of the item."""

    name, of_users = "user_knn", True
    called = text("similar users (KNN)")
    works = text(
        "The model finds the users whose taste is most like this one's, and goes by what they made of each item."
    )


class ItemKnn(Knn):
    """What the user thought of similar items."""

    name, of_users = "item_knn", False
    called = text("similar items (KNN)")
    works = text(
        "The model finds the items that people treat most like this one, and goes by what the user made of those."
    )


class Content(RecommenderModel):
    """Each user's taste for the features in the item table. It can also score items that nobody has rated."""

    name = "content"
    called = text("tastes for the items' features")
    works = text("The model learns which features of the items each user likes, and offers other items that have them.")

    penalty: FiniteFloat | None = Field(default=None, gt=0)
    """For ratings: the L2 penalty on a user's tastes. Left out: tuned on the training rows."""

    def suits(self, data: Any) -> bool:
        return data.content is not None

    def ladder(self, data: Any) -> Sequence[Self]:
        tuned = self.penalty is None and data.rated
        return [type(self)(penalty=penalty) for penalty in _CONTENT_PENALTIES] if tuned else [self]

    def fit(self, data: Any, seed: int) -> Any:
        from igarape.kinds.recommendation.content import fit_tastes

        return fit_tastes(data, self.penalty or 0)

    def known_items(self, data: Any) -> Any:
        return (data.per_item > 0) | data.content.any(axis=1)
