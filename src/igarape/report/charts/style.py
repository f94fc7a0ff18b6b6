"""How figures look: legible at a phone's width and in print, and never told apart by colour alone."""

import re
from dataclasses import dataclass
from typing import Any

from matplotlib.colors import LinearSegmentedColormap

DPI = 180
WIDTH = 4.8
"""Inches. Shown 360 pixels wide, 10-point type is still over 10 pixels tall."""

LONGEST_WORD = 26

INK, GREY, FAINT = "#1F2933", "#616E7C", "#E4E7EB"
BLUE, ORANGE, VERMILION = "#0072B2", "#E69F00", "#D55E00"
OKABE_ITO = (BLUE, ORANGE, "#009E73", "#CC79A7", VERMILION, "#56B4E9", "#4D4D4D")
MARKERS = "os^DvP<>"
DASHES = ("-", (0, (5, 1.5)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)))
HATCHES = ("", "////", "....", "xxxx")

# Neither map comes near the dark of an empty cell.
SEQUENTIAL = LinearSegmentedColormap.from_list("sequential", ["#F5F9FC", "#8FC6E8", BLUE]).with_extremes(bad=INK)
DIVERGING = LinearSegmentedColormap.from_list("diverging", [VERMILION, "#FAFAFA", BLUE]).with_extremes(bad=INK)

MAP = LinearSegmentedColormap.from_list("map", ["#FFFBE6", "#F7C65B", VERMILION, "#5E1A0B"])
NO_DATA = "#B8BEC5"

SETTINGS: dict[str, Any] = {
    "text.parse_math": False,
    "text.color": INK,
    "font.size": 10,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": FAINT,
    "hatch.linewidth": 0.6,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.labelsize": 9.5,
    "ytick.labelsize": 9.5,
    "legend.fontsize": 9.5,
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.borderaxespad": 0,
    "legend.columnspacing": 1.2,
    "legend.handlelength": 1.7,
    "legend.handletextpad": 0.4,
    "legend.labelspacing": 0.3,
}


@dataclass(frozen=True)
class Look:
    """The nth series' appearance. Colours and shapes cycle at different lengths, so that pairs do not repeat."""

    number: int

    @property
    def colour(self) -> str:
        return OKABE_ITO[self.number % len(OKABE_ITO)]

    @property
    def marker(self) -> str:
        return MARKERS[self.number % len(MARKERS)]

    @property
    def dashes(self) -> Any:
        return DASHES[self.number % len(DASHES)]

    @property
    def hatch(self) -> str:
        return HATCHES[self.number % len(HATCHES)]


def shorten(name: str, most: int) -> str:
    """Cut a long name in the middle, since names that share a beginning differ at the end.

    >>> shorten("temperature_of_the_air_max", 16)
    'temperatu…ir_max'
    """
    plain = " ".join(name.split())
    tail = most * 2 // 5
    return plain if len(plain) <= most else f"{plain[: most - tail - 1]}…{plain[-tail:]}"


def wrap(name: str, width: int, lines: int = 2) -> str:
    """Break a name between its words or after an underscore, leaving out words of its middle until it fits.

    A long word may stick out. Only one that is longer than any ordinary word is cut.

    >>> wrap("temperature_of_the_air_max", 16), wrap("the mean load of the last seven days", 20, 1)
    ('temperature_of_\\nthe_air_max', 'the mean …seven days')
    """
    found = re.findall(r"([^ _]+_*|_+)( ?)", " ".join(name.split()))
    words = [shorten(word, max(width, LONGEST_WORD)) + space for word, space in found]
    wrapped = _filled(words, width)
    for kept in range(min(len(words) - 1, width * lines), 0, -1):
        if len(wrapped) <= lines:
            break
        tail = kept // 2
        wrapped = _filled([*words[: kept - tail], "…", *words[len(words) - tail :]], width)
    return "\n".join(wrapped)


def _filled(words: list[str], width: int) -> list[str]:
    lines = [""]
    for word in words:
        if lines[-1] and word != "…" and len((lines[-1] + word).rstrip()) > width:
            lines.append("")
        lines[-1] += word
    return [line.rstrip() for line in lines]
