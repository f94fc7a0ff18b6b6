"""A study's `split`."""

from typing import Literal

from pydantic import Field

from igarape.settings import Settings

SplitMethod = Literal["stable", "time", "random", "none"]


class SplitSettings(Settings):
    """Which rows are held out to score the model."""

    method: SplitMethod | None = None
    """Left out: `time` once the study names a time column, else the kind's own default."""
    test: float = Field(0.2, gt=0, lt=1)
    """The share of rows held out."""
    seed: int = Field(42, ge=0, lt=2**32)
    """Fixes which rows are held out."""
