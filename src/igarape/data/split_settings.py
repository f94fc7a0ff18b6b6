"""A study's `split`."""

import re
from datetime import date, datetime
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from igarape.core.settings import Column, Settings, shorthand
from igarape.core.text import text

SplitMethod = Literal["stable", "time", "random", "none"]


def _moment(value: Any) -> Any:
    if isinstance(value, date):
        return value.isoformat()
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"\d{1,6}", value):
        return int(value)
    moment = f"{value}-01" if re.fullmatch(r"\d{4}-\d\d", value) else value
    try:
        datetime.fromisoformat(moment)
    except ValueError:
        raise ValueError(
            text("'{value}' is not a date in the form year-month-day, such as 2019-01-31.", value=value)
        ) from None
    return moment


def _yes_or_no(value: Any) -> Any:
    return {"yes": True, "no": False}.get(value, value) if isinstance(value, str) else value


class SplitSettings(Settings):
    """Which rows are held out to score the model."""

    method: SplitMethod | None = None
    """Left out: `time` once the study names a time column, else the kind's own default."""
    test: float = Field(default=0.2, gt=0, lt=1)
    """The share of rows held out."""
    start: Annotated[int | float | str | None, BeforeValidator(_moment)] = Field(default=None, alias="from")
    """For a time split, the first moment held out, in place of `test`: a date such as 2019-01-01, or a year."""
    stratify: Annotated[bool | Column | None, BeforeValidator(_yes_or_no)] = None
    """`true` holds out the same share of each class; a column's name, of each of its values.

    Left out: `stable` sees that every class is tested, and `random` does not stratify.
    """
    seed: int = Field(default=42, ge=0, lt=2**32)
    """Fixes which rows are held out."""


AnySplit = Annotated[SplitSettings, shorthand(SplitSettings | SplitMethod, method=str)]
"""The settings, or only the method's name."""
