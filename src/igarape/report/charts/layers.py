"""How each layer of a chart is painted."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba, to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from igarape.core.chart import Areas, Bars, Grid, Histogram, Line, Points, Regions, Rule, has_room_for_text
from igarape.core.names import natural_order
from igarape.core.text import Label, text
from igarape.report.charts.canvas import Canvas, Ticks
from igarape.report.charts.style import (
    DASHES,
    DIVERGING,
    GREY,
    INK,
    MAP,
    NO_DATA,
    ORANGE,
    SEQUENTIAL,
    WIDTH,
    Look,
    wrap,
)
from igarape.report.charts.thinning import line_sample, scatter_sample

MOST_BARS = 30
BAR_PITCHES = (0.23, 0.34, 0.48)
"""Inches from one bar to the next, for names of one, two and three lines."""
MOST_GRID_NAMES = 24
"""Along a side of a grid. Past it the cells are too small for their text, and a colour scale stands in."""


def paint(canvas: Canvas) -> None:
    """Paint backgrounds first. Layers of one type come together, because bars and histograms share their room."""
    for layer_type, painter in PAINTERS.items():
        if layers := [layer for layer in canvas.chart.layers if isinstance(layer, layer_type)]:
            painter(canvas, layers)


def _regions(canvas: Canvas, layers: Sequence[Regions]) -> None:
    for layer in layers:
        tints = np.array([to_rgba(canvas.look(name).colour, 0.2) for name in layer.names])
        x, y = canvas.place("x", layer.x), canvas.place("y", layer.y)
        canvas.axes.pcolormesh(x, y, tints[np.asarray(layer.classes, dtype=int)], shading="nearest", zorder=0)
        for name, tint in zip(layer.names, tints, strict=True):
            canvas.explain(name, Patch(facecolor=tint))


def _areas(canvas: Canvas, layers: Sequence[Areas]) -> None:
    for layer in layers:
        ramp, count = {"sequential": MAP, "diverging": DIVERGING}.get(layer.scale), len(layer.names)
        colours = ramp(np.linspace(0, 1, max(count, 2))) if ramp else [Look(number).colour for number in range(count)]
        palette, classes = to_rgba_array([*colours[:count], NO_DATA]), np.asarray(layer.classes)
        # The large first, so that an enclave stays in sight.
        order = np.argsort([-np.ptp(outline, axis=0).prod() for outline in layer.outlines])
        rim = np.interp(len(order), (100, 3000), (0.4, 0.05))
        outlines = [layer.outlines[at] for at in order]
        canvas.axes.add_collection(PolyCollection(outlines, fc=palette[classes[order]], ec=GREY, lw=rim))
        canvas.axes.margins(0.01)
        box = canvas.axes.dataLim
        stretch = 1 / math.cos(math.radians((box.y0 + box.y1) / 2)) if max(abs(box.y0), abs(box.y1)) < 85 else 1
        canvas.axes.set_aspect(stretch)
        canvas.axes.set_axis_off()
        canvas.height = float(np.clip(WIDTH * stretch * box.height / (box.width or 1) - 0.5, 1.5, 5))
        for name, colour in zip([*layer.names, *[text("No data")] * bool((classes < 0).any())], palette, strict=False):
            canvas.explain(name, Patch(fc=colour, ec=GREY, lw=0.4))


def _grids(canvas: Canvas, layers: Sequence[Grid]) -> None:
    for layer in layers:
        values = np.ma.masked_invalid(np.asarray(layer.values, dtype=float))
        if not values.size:
            continue
        low, high = (float(values.min()), float(values.max())) if values.count() else (0.0, 0.0)
        if layer.diverging:
            low, high = -(reach := max(-low, high) or 1.0), reach
        colours = DIVERGING if layer.diverging else SEQUENTIAL
        height, width = values.shape
        edges = np.arange(width + 1) - 0.5, np.arange(height + 1) - 0.5
        rim = 1 if max(values.shape) <= MOST_GRID_NAMES else 0
        mesh = canvas.axes.pcolormesh(
            *edges, values, cmap=colours, vmin=low, vmax=high if high > low else low + 1, ec="white", lw=rim
        )
        canvas.axes.yaxis.set_inverted(True)
        canvas.axes.spines[:].set_visible(False)
        canvas.axes.tick_params(length=0)
        canvas.height = float(np.clip(3.8 * height / width if not layer.rows else 0.32 * height, 1.9, 4.6))
        canvas.named_ticks = {
            "x": _grid_names(canvas, layer.columns, lines=1),
            "y": _grid_names(canvas, layer.rows, lines=2 if canvas.height / height > 0.31 else 1),
        }
        written = layer.cells is not None and has_room_for_text(height, width)
        if written:
            _write_cells(canvas, layer, mesh.to_rgba(values))
        if high > low and not written:
            canvas.colour_scale = mesh


def _grid_names(canvas: Canvas, names: Sequence[Label], lines: int) -> Ticks:
    kept = range(0, len(names), math.ceil(len(names) / MOST_GRID_NAMES) or 1)
    return list(kept), [wrap(canvas.say(names[position]), 20, lines) for position in kept]


def _write_cells(canvas: Canvas, layer: Grid, fills: np.ndarray) -> None:
    assert layer.cells is not None
    cells = [[canvas.say(cell) if cell == cell else "" for cell in row] for row in layer.cells]
    longest = max(len(line) for row in cells for cell in row for line in cell.split("\n"))
    points_across = (200 if len(layer.rows) else 300) / len(cells[0])
    size = float(np.clip(points_across / (0.62 * max(longest, 1)), 6, 12))
    dark = fills[..., :3] @ (0.299, 0.587, 0.114) < 0.5
    for row, column in np.ndindex(dark.shape):
        colour = "white" if dark[row, column] else INK
        canvas.axes.text(
            column, row, cells[row][column], ha="center", va="center", size=size, c=colour, zorder=5, in_layout=False
        )


def _histograms(canvas: Canvas, layers: Sequence[Histogram]) -> None:
    samples = [values[~np.isnan(values)] for values in (canvas.place("x", layer.values) for layer in layers)]
    if not (filled := [sample for sample in samples if len(sample)]):
        return
    low, high = min(sample.min() for sample in filled), max(sample.max() for sample in filled)
    count = int(np.clip(math.sqrt(max(map(len, filled))), 8, 40))
    if canvas.is_log("x"):
        edges = np.geomspace(low / 1.01, high * 1.01, count + 1)
    elif "x" not in canvas.fractional | canvas.dated or low == high:
        # Bins of whole width, or whole numbers would fall into them unevenly and draw a comb.
        width = max(math.ceil((high - low + 1) / count), abs(high) * 1e-9)
        edges = low - 0.5 + width * np.arange((high - low) // width + 2)
    else:
        edges = np.linspace(low, high, count + 1)
    for layer, sample in zip(layers, samples, strict=True):
        look = canvas.look(layer.label)
        fill = to_rgba(look.colour, 0.75 if len(layers) == 1 else 0.4)
        steps = canvas.axes.stairs(
            np.histogram(sample, edges)[0], edges, fill=True, fc=fill, ec=look.colour, lw=1, hatch=look.hatch
        )
        canvas.explain(layer.label, steps)


def _bars(canvas: Canvas, layers: Sequence[Bars]) -> None:
    keyed = [_numbered([canvas.say(name) for name in layer.names]) for layer in layers]
    names = list(dict.fromkeys(name for layer in keyed for name in layer))
    row_of = {name: row for row, name in enumerate(names[:MOST_BARS])}
    thickness = 0.72 / len(layers)
    for number, (layer, keys) in enumerate(zip(layers, keyed, strict=True)):
        values, look = canvas.place("x", layer.values), canvas.look(layer.label)
        kept = [position for position, key in enumerate(keys) if key in row_of and not np.isnan(values[position])]
        rows = np.array([row_of[keys[position]] for position in kept]) + (number - (len(layers) - 1) / 2) * thickness
        style: dict[str, Any] = {"facecolor": look.colour, "hatch": look.hatch, "edgecolor": "white", "linewidth": 0}
        canvas.axes.barh(rows, values[kept], thickness, **style)
        if layer.errors is not None and kept:
            errors = np.abs(np.asarray(layer.errors, dtype=float)[kept])
            canvas.axes.hlines(rows, values[kept] - errors, values[kept] + errors, color=INK, lw=1.2)
        canvas.explain(layer.label, Patch(**style))
    labels = [wrap(name, 22, 3) for name, _ in row_of]
    if len(names) > MOST_BARS:
        labels.append(canvas.say(text("and {rest} more", rest=len(names) - MOST_BARS)))
    pitch = max(BAR_PITCHES[max((label.count("\n") for label in labels), default=0)], 0.13 * len(layers) + 0.06)
    canvas.height = max(pitch * len(labels), 1.2)
    canvas.named_ticks["y"] = list(range(len(labels))), labels
    canvas.axes.set_ylim(max(len(labels), 1) - 0.4, -0.6)
    canvas.axes.tick_params(axis="y", length=0)
    if not canvas.is_log("x"):
        canvas.axes.spines["left"].set_visible(False)
        canvas.axes.axvline(0, color=GREY, lw=0.8, clip_on=False)


def _numbered(names: list[str]) -> list[tuple[str, int]]:
    """Tell repeats of a name apart, so that two bars of one layer never hide each other."""
    seen: dict[str, int] = {}
    numbered = []
    for name in names:
        seen[name] = seen.get(name, 0) + 1
        numbered.append((name, seen[name]))
    return numbered


def _points(canvas: Canvas, layers: Sequence[Points]) -> None:
    for layer in layers:
        x, y = canvas.place("x", layer.x), canvas.place("y", layer.y)
        kept = scatter_sample(x, y)
        if layer.groups is None:
            _scatter(canvas, x[kept], y[kept], layer.label, layer.emphasis, len(kept))
            continue
        groups = np.array([canvas.say(group) for group in np.asarray(layer.groups, dtype=object)[kept]], dtype=object)
        for name in sorted(set(groups), key=natural_order):
            members = kept[groups == name]
            _scatter(canvas, x[members], y[members], name, layer.emphasis, len(kept))


def _scatter(canvas: Canvas, x: np.ndarray, y: np.ndarray, label: Label | None, emphasis: bool, crowd: int) -> None:
    style: dict[str, Any]
    if emphasis:
        style = {"marker": "X", "color": INK, "mec": "white", "mew": 0.7 if crowd < 30 else 0.3, "ls": "", "zorder": 4}
        canvas.axes.plot(x, y, ms=np.interp(crowd, (10, 200), (10, 5.5)), **style)
    else:
        look = canvas.look(label)
        style = {"marker": look.marker, "color": look.colour, "mew": 0, "ls": "", "zorder": 2}
        size, opacity = (np.interp(crowd, (20, 300, 2500), levels) for levels in ((6.5, 4.5, 3), (1, 0.8, 0.5)))
        canvas.axes.plot(x, y, ms=size, alpha=opacity, **style)
    canvas.explain(label, Line2D([], [], ms=8 if emphasis else 6, **style))


def _lines(canvas: Canvas, layers: Sequence[Line]) -> None:
    on_grid = any(isinstance(layer, Grid) for layer in canvas.chart.layers)
    curves = 0
    for layer in layers:
        x, y = canvas.place("x", layer.x), canvas.place("y", layer.y)
        kept = line_sample(y)
        style: dict[str, Any] = {"color": GREY, "ls": (0, (4, 3)), "lw": 1.2, "zorder": 2.5}
        if not layer.guide:
            look = canvas.look(layer.label)
            style = {"color": look.colour, "ls": Look(curves).dashes, "lw": 1.9 if len(kept) < 300 else 1.2}
            style |= {"zorder": 3, "marker": look.marker if layer.markers or len(kept) == 1 else "", "ms": 5}
            curves += 1
        if on_grid:
            # A broad pale ribbon, through which the cells' text can still be read.
            style |= {"color": ORANGE, "lw": 9, "alpha": 0.8, "marker": "", "solid_capstyle": "round"}
        for band in filter(None, (layer.band, layer.inner_band)):
            lower, upper = (canvas.place("y", edge)[kept] for edge in band)
            if len(kept) == 1:
                canvas.axes.vlines(x[kept], lower, upper, color=style["color"], alpha=0.18, lw=12)
            canvas.axes.fill_between(x[kept], lower, upper, color=style["color"], alpha=0.18, lw=0)
        canvas.explain(layer.label, canvas.axes.plot(x[kept], y[kept], **style)[0])


def _rules(canvas: Canvas, layers: Sequence[Rule]) -> None:
    for number, layer in enumerate(layers):
        across = canvas.axes.axvline if layer.axis == "x" else canvas.axes.axhline
        was_whole = layer.axis not in canvas.fractional
        (value,) = canvas.place(layer.axis, [layer.value])
        if was_whole:
            canvas.fractional.discard(layer.axis)
        if not np.isnan(value):
            dashes: Any = DASHES[1 + number % (len(DASHES) - 1)]
            canvas.explain(layer.label, across(value, color=INK, lw=1, ls=dashes, zorder=3.5))


PAINTERS: dict[type, Callable[[Canvas, Any], None]] = {
    Areas: _areas,
    Regions: _regions,
    Grid: _grids,
    Histogram: _histograms,
    Bars: _bars,
    Points: _points,
    Line: _lines,
    Rule: _rules,
}
