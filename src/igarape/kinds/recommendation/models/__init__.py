"""The recommenders. Each is a `RecommenderModel` with a `name`. `data` is a study's `Interactions`."""

from collections.abc import Sequence
from typing import Any, Self

from igarape.ml.registry import Model


class RecommenderModel(Model):
    def fit(self, data: Any, seed: int) -> Any:
        """Return an `interactions.Preferences`, of a class that is marked with `storage.codec.stored`."""
        raise NotImplementedError

    def ladder(self, data: Any) -> Sequence[Self]:
        """Return it with what was left to tune filled in, in ordered steps. The search starts from the middle one."""
        return [self]

    def known_items(self, data: Any) -> Any:
        """Return a mask of the items that it can score."""
        return data.per_item > 0
