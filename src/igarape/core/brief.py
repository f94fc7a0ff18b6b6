"""The first page of a report, as a value."""

from dataclasses import dataclass, field

from igarape.core.text import Text


@dataclass(frozen=True)
class Brief:
    """What a report's first page tells a reader who is no statistician, besides the answer. No sentence is in both."""

    figure: Text
    """The big number, such as the typical error with its unit."""
    meaning: Text
    """What that number is, in a few everyday words."""
    model: Text
    """The model's name as it is shown, such as "a blend of three models"."""
    about: list[Text] = field(default_factory=list)
    """A few sentences on how the model works and what drives it."""
