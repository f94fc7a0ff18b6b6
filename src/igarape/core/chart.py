"""A figure as a value. Kinds describe what to show; `draw` alone knows matplotlib, colours and languages."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from igarape.core.text import Label, Text

Values = Any
"""A sequence or array of numbers; along x, also of dates."""


@dataclass(frozen=True)
class Points:
    """A scatter. Thousands of points are thinned when drawn."""

    x: Values
    y: Values
    label: Label | None = None
    groups: Sequence[Label] | None = None
    emphasis: bool = False


@dataclass(frozen=True)
class Line:
    """A curve; as a `guide` it is a grey dashed reference. `band` holds its lower and upper edges."""

    x: Values
    y: Values
    label: Label | None = None
    guide: bool = False
    markers: bool = False
    band: tuple[Values, Values] | None = None
    inner_band: tuple[Values, Values] | None = None


@dataclass(frozen=True)
class Rule:
    """A reference line across the whole figure, where `axis` has `value`."""

    axis: Literal["x", "y"]
    value: float
    label: Label | None = None


@dataclass(frozen=True)
class Bars:
    """Horizontal bars, the first on top."""

    names: Sequence[Label]
    values: Values
    label: Label | None = None
    errors: Values | None = None


@dataclass(frozen=True)
class Histogram:
    values: Values
    label: Label | None = None


@dataclass(frozen=True)
class Grid:
    """A heat map whose cell (row, column) is centred on x = column, y = row, with row 0 on top. NaN cells are dark."""

    values: Values
    rows: Sequence[Label] = ()
    columns: Sequence[Label] = ()
    cells: Sequence[Sequence[Label | float]] | None = None
    diverging: bool = False


def has_room_for_text(rows: int, columns: int) -> bool:
    """Whether a grid of this shape has its `cells` written. A larger one gets a colour scale instead."""
    return rows <= 18 and columns <= 12


@dataclass(frozen=True)
class Regions:
    """Areas tinted by class: `classes[i][j]` is a position in `names`, and holds at (`x[j]`, `y[i]`)."""

    x: Values
    y: Values
    classes: Values
    names: Sequence[Label]


@dataclass(frozen=True)
class Areas:
    """A map. Each outline is shaped (corners, 2), and its class is a position in `names`, or -1 for no data."""

    outlines: Sequence[Values]
    classes: Values
    names: Sequence[Label]
    scale: Literal["sequential", "diverging", "categories"]


Layer = Areas | Points | Line | Rule | Bars | Histogram | Grid | Regions


@dataclass(frozen=True)
class Chart:
    """`name` is its file's stem. `caption` tells a reader who is no statistician what to look for."""

    name: str
    title: Text
    caption: Text
    layers: Sequence[Layer]
    x_label: Label = ""
    y_label: Label = ""
    log_x: bool = False
    log_y: bool = False
    leading: bool = False
    """Whether it belongs on the report's first page, which has room for two."""
