"""A study's `features` and `treatment`."""

from collections import Counter
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, field_validator, model_validator

from igarape.core.errors import listed, nearest
from igarape.core.settings import Column, Settings
from igarape.core.spellings import label
from igarape.core.text import text

Scale = Literal["zscore", "minmax", "mean_norm", "none"]
Encode = Literal["number", "onehot", "ordinal", "date", "counts", "tfidf"]
Statistic = Literal["median", "mean", "most_frequent"]
Word = Literal[Scale, Encode, Statistic, "label", "auto"]
STATISTICS: tuple[str, ...] = get_args(Statistic)


def _canonical(word: object) -> object:
    return "ordinal" if word == "label" else word


def _both_tails(value: object) -> object:
    return (value, 1 - value) if isinstance(value, int | float) else value


Category = Annotated[str, BeforeValidator(label, json_schema_input_type=str | float | bool)]
Quantiles = Annotated[
    tuple[float, float], BeforeValidator(_both_tails, json_schema_input_type=float | tuple[float, float])
]


class Treatment(Settings):
    """How a column becomes numbers. Whatever is left out follows from the column's type."""

    encode: Annotated[Encode, BeforeValidator(_canonical, json_schema_input_type=Literal[Encode, "label"])] | None = (
        None
    )
    """Categories: `onehot` or `ordinal` (also `label`). Free text: `tfidf` or `counts`. Else `number` or `date`."""
    fill: bool | float | str | None = None
    """What stands in for a blank: `median`, `mean`, `most_frequent`, or a value of your own."""
    scale: Scale | None = None
    """`zscore`, `minmax`, `mean_norm` (the distance from the mean, over the range) or `none`."""
    clip: Quantiles | None = None
    """Caps numbers at two quantiles of the training rows, such as [0.01, 0.99]; 0.01 alone means the same."""
    order: list[Category] | None = Field(default=None, min_length=2)
    """The categories from lowest to highest. It implies `ordinal`."""
    unseen: Literal["note", "stop"] | None = None
    """What `predict` does with a category that training never saw. Left out: `note`."""
    max_values: int | None = Field(default=None, ge=1)
    """How many of the commonest categories or words get a column. Left out: 1,000 categories, and every word."""

    @field_validator("clip")
    @classmethod
    def _quantiles_in_order(cls, clip: tuple[float, float] | None) -> tuple[float, float] | None:
        if clip and not 0 <= clip[0] < clip[1] <= 1:
            raise ValueError(
                text(
                    "clip takes two quantiles between 0 and 1, the lower first, such as [0.01, 0.99]. To cap at "
                    "stated values, use a step under `prepare`."
                )
            )
        return clip

    @model_validator(mode="after")
    def _order_is_usable(self) -> Self:
        if self.order and self.encode not in (None, "ordinal", "onehot"):
            raise ValueError(
                text("order ranks categories, so it cannot go with 'encode: {encode}'.", encode=self.encode)
            )
        if twice := _repeated(self.order or []):
            raise ValueError(text("order lists {twice} more than once.", twice=listed(twice)))
        return self


def _repeated(values: list[str]) -> list[str]:
    return [value for value, count in Counter(values).items() if count > 1]


def _spelt_out(value: Any) -> Any:
    """Turn a word, or a list of words such as [mean, minmax], into the mapping that it stands for."""
    if value is None or value == "auto":
        return {}
    if isinstance(value, list):
        if not all(isinstance(word, str) for word in value):
            raise ValueError(text("A list of treatments holds words only, such as [mean, minmax]."))
        return {key: chosen for word in value for key, chosen in _spelt_out(word).items()}
    if not isinstance(value, str):
        return value
    word = _canonical(value)
    for key, words in (("scale", Scale), ("encode", Encode), ("fill", Statistic)):
        if word in get_args(words):
            return {key: word}
    raise ValueError(text("'{value}' is not a treatment. {hint}", value=value, hint=nearest(value, get_args(Word))))


AnyTreatment = Annotated[
    Treatment, BeforeValidator(_spelt_out, json_schema_input_type=Treatment | Word | list[Word] | None)
]
"""A treatment, or the word for one."""


def _by_column(value: Any) -> Any:
    entries = value if isinstance(value, list) else [value]
    if any(isinstance(entry, list) for entry in entries):
        raise ValueError(text("Each entry is a column's name, or a name with its treatment, such as 'area: minmax'."))
    pairs = [pair for entry in entries for pair in (entry.items() if isinstance(entry, dict) else [(entry, None)])]
    if not pairs:
        raise ValueError(
            text("No column is listed. Name at least one, or leave the key out to use every usable column.")
        )
    if twice := _repeated([str(name) for name, _ in pairs]):
        raise ValueError(text("{twice} is listed more than once.", twice=listed(twice)))
    return dict(pairs)


FeatureList = Annotated[
    dict[Column, AnyTreatment],
    BeforeValidator(
        _by_column, json_schema_input_type=dict[str, AnyTreatment] | list[str | int | dict[str, AnyTreatment]] | str
    ),
]
"""Columns and their treatments. A study may give a plain list of columns."""
