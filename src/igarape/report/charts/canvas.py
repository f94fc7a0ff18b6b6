"""The axes being drawn on, and what the layers agree on: each series' look, the legend and the kind of ticks."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import date2num

from igarape.core.chart import Chart, Values
from igarape.core.language import Language
from igarape.core.text import Glossary, Label, say, show
from igarape.report.charts.style import Look

Ticks = tuple[list[float], list[str]]


@dataclass
class Canvas:
    chart: Chart
    axes: Axes
    language: Language
    glossary: Glossary | None = None
    height: float = 2.5
    """Of the plotting area, in inches."""
    legend: dict[str, Any] = field(default_factory=dict)
    named_ticks: dict[str, Ticks] = field(default_factory=dict)
    dated: set[str] = field(default_factory=set)
    fractional: set[str] = field(default_factory=set)
    colour_scale: Any = None
    looks: dict[object, Look] = field(default_factory=dict)

    def say(self, label: Any) -> str:
        return say(label, self.language, self.glossary) if isinstance(label, Label) else show(label, self.language)

    def look(self, label: Label | None) -> Look:
        """Series of one name look alike, so that a class's points match its region."""
        return self.looks.setdefault(object() if label is None else self.say(label), Look(len(self.looks)))

    def explain(self, label: Label | None, handle: Any) -> None:
        if label is not None:
            self.legend[self.say(label)] = handle

    def is_log(self, axis: str) -> bool:
        return self.chart.log_x if axis == "x" else self.chart.log_y

    def place(self, axis: str, values: Values) -> np.ndarray:
        """Return values as positions along `axis`, with NaN for those that it cannot show."""
        index = pd.Index(values)
        if index.inferred_type in ("date", "datetime", "datetime64"):
            self.dated.add(axis)
            return date2num(pd.DatetimeIndex(index).tz_localize(None).to_numpy())
        numbers = index.to_numpy(dtype=float, na_value=np.nan)
        numbers = np.where(np.isfinite(numbers) & (numbers > (0 if self.is_log(axis) else -np.inf)), numbers, np.nan)
        if (np.abs(numbers - np.rint(numbers)) > 0).any() or not (np.abs(numbers) > 1).any():
            self.fractional.add(axis)
        return numbers
