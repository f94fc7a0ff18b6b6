"""What training settles about a study's series, to be stored with its model."""

from dataclasses import dataclass, field

from igarape.data.prepare.edges import Silence
from igarape.data.prepare.spacing import Spacing


@dataclass
class SeriesFacts:
    spacings: dict[int, Spacing] = field(default_factory=dict)
    """The spacing of the rows that each step along time was given, by the step's number."""
    silences: dict[int, Silence] = field(default_factory=dict)
    """What the edges of a whole period look like, for each `resample` by its number."""
    history: list[str] = field(default_factory=list)
    """The prepared columns that hold the target's own history, for which no fill can stand."""
    packed_hours: list[int] = field(default_factory=list)
    """The numbers of the `timestamp` steps whose hours hold their minutes too, as 1830 does."""
