"""A chart as a PNG picture: the title, the legend, then the plot.

The picture has one width and grows as tall as its content. It is measured once and rendered once, because
matplotlib's own layout engines take longer than the drawing.
"""

import warnings
from io import BytesIO
from threading import Lock

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import NullLocator
from PIL import Image

from igarape.charts.canvas import Canvas
from igarape.charts.chart import Chart
from igarape.charts.layers import paint
from igarape.charts.style import DPI, SETTINGS, WIDTH, shorten, wrap
from igarape.charts.ticks import date_ticks, log_ticks, number_ticks, spaced
from igarape.text import Language, text

MARGIN = 0.1
CHARACTER = 0.084
"""The width of a digit in a tick's label. Like every length here, it is in inches."""
MOST_LEGEND_ENTRIES = 16

_matplotlib_settings = Lock()


def draw(chart: Chart, language: Language = "en") -> bytes:
    """Return the picture. The same chart gives the same bytes, whatever the user's own matplotlib settings."""
    with _matplotlib_settings, matplotlib.style.context(["default", SETTINGS]), warnings.catch_warnings():
        # A letter that the font lacks shows as a box, and an empty log axis stays empty: neither needs telling.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Data has no positive values")
        surface = FigureCanvasAgg(compose(chart, language))
        surface.draw()
    picture = BytesIO()
    Image.frombuffer("RGBA", surface.get_width_height(), surface.buffer_rgba()).convert("RGB").save(
        picture, "PNG", compress_level=2, dpi=(DPI, DPI)
    )
    return picture.getvalue()


def compose(chart: Chart, language: Language) -> Figure:
    figure = Figure((WIDTH, 1), DPI)
    FigureCanvasAgg(figure)
    axes = figure.add_axes((0, 0, 1, 1))
    if chart.log_x:
        axes.set_xscale("log")
    if chart.log_y:
        axes.set_yscale("log")
    canvas = Canvas(chart, axes, language)
    paint(canvas)
    left = _label_y(canvas)
    right, bottom = _label_x(canvas, left)
    title = figure.text(0, 0, wrap(canvas.say(chart.title), 46, 3), size=11, weight="bold", va="top")
    _arrange(canvas, figure, title, left, right, bottom)
    return figure


def _label_y(canvas: Canvas) -> float:
    """Set the vertical axis' ticks and label, and return the room that they take on the left."""
    axis = canvas.axes.yaxis
    axis.set_ticks(*_ticks(canvas, "y"))
    axis.set_minor_locator(NullLocator())
    axis.grid("y" not in canvas.named_ticks)
    room = max((_size(label)[0] for label in axis.get_ticklabels()), default=0) + 0.1
    if name := canvas.say(canvas.chart.y_label):
        label = canvas.axes.set_ylabel(wrap(name, int(canvas.height / 0.075)), va="top")
        room += _size(label)[0] + 0.06
    return MARGIN + room


def _label_x(canvas: Canvas, left: float) -> tuple[float, float]:
    """Set the horizontal axis' ticks and label, and return the room that they take on the right and below."""
    axis, (values, labels) = canvas.axes.xaxis, _ticks(canvas, "x")
    characters, upright = (WIDTH - left - 2 * MARGIN) / CHARACTER, False
    low, high = canvas.axes.get_xlim()
    if "x" in canvas.named_ticks:
        upright = (max(map(len, labels), default=0) + 0.5) * len(labels) > characters
    else:
        ends = (values[0], values[-1]) if canvas.is_log("x") and values else (low, high)
        values, labels = spaced((values, labels), *ends, characters)
    axis.set_ticks(values, labels, rotation=90 if upright else 0)
    axis.set_minor_locator(NullLocator())
    axis.grid("y" in canvas.named_ticks and "x" not in canvas.named_ticks)
    sizes = [_size(label) for label in axis.get_ticklabels()]
    room = max((height for _, height in sizes), default=0) + 0.1
    if name := canvas.say(canvas.chart.x_label):
        room += _size(canvas.axes.set_xlabel(wrap(name, int(characters)), va="bottom"))[1] + 0.06
    overhang = sizes[-1][0] / 2 if sizes and "x" not in canvas.named_ticks else 0
    return max(1.5 * MARGIN, overhang + 0.02), MARGIN + room


def _ticks(canvas: Canvas, axis: str) -> tuple[list[float], list[str]]:
    if axis in canvas.named_ticks:
        return canvas.named_ticks[axis]
    low, high = canvas.axes.get_xlim() if axis == "x" else canvas.axes.get_ylim()
    canvas.axes.set(**{f"{axis}lim": (low, high)})
    if axis in canvas.dated:
        return date_ticks(low, high, canvas.language)
    if canvas.is_log(axis):
        return log_ticks(low, high, canvas.language)
    return number_ticks(low, high, canvas.language, whole=axis not in canvas.fractional)


def _legend(canvas: Canvas, figure: Figure) -> Artist | None:
    if not canvas.legend:
        return None
    entries = [(shorten(name, 50), handle) for name, handle in canvas.legend.items()]
    if len(entries) > MOST_LEGEND_ENTRIES:
        rest = text("and {rest} more", rest=len(entries) - MOST_LEGEND_ENTRIES + 1)
        entries[MOST_LEGEND_ENTRIES - 1 :] = [(canvas.say(rest), Patch(visible=False))]
    names, handles = zip(*entries, strict=True)
    widths = [len(name) * 0.076 + 0.44 for name in names]
    room = WIDTH - 2 * MARGIN
    columns = len(names) if sum(widths) <= room else max(int(room / max(widths)), 1)
    return figure.legend(handles, names, loc="upper left", ncols=columns)


def _arrange(canvas: Canvas, figure: Figure, title: Artist, left: float, right: float, bottom: float) -> None:
    """Stack the parts from the bottom up, and make the figure as tall as they are."""
    legend, inches, width = _legend(canvas, figure), figure.dpi_scale_trans, WIDTH - left - right
    plot_top = bottom + canvas.height
    legend_top = plot_top + (0.45 if canvas.colour_scale else 0) + (_size(legend)[1] + 0.12 if legend else 0)
    title_top = legend_top + _size(title)[1] + 0.14
    height = round((title_top + MARGIN) * DPI) / DPI
    figure.set_size_inches(WIDTH, height)
    canvas.axes.set_position((left / WIDTH, bottom / height, width / WIDTH, canvas.height / height))
    canvas.axes.xaxis.set_label_coords(left + width / 2, MARGIN, inches)
    canvas.axes.yaxis.set_label_coords(MARGIN, bottom + canvas.height / 2, inches)
    canvas.axes.set_title("", y=1)  # a fixed place spares matplotlib from measuring the axes again
    title.set(position=(MARGIN, title_top), transform=inches)
    if legend:
        legend.set(bbox_to_anchor=(MARGIN / WIDTH, legend_top / height))
    if canvas.colour_scale:
        strip = figure.add_axes((left / WIDTH, (plot_top + 0.3) / height, width / WIDTH, 0.1 / height))
        scale = figure.colorbar(canvas.colour_scale, strip, orientation="horizontal")
        low, high = canvas.colour_scale.get_clim()
        values, labels = spaced(number_ticks(low, high, canvas.language), low, high, width / CHARACTER)
        scale.set_ticks(values, labels=labels)
        strip.spines[:].set_visible(False)


def _size(artist: Artist) -> tuple[float, float]:
    box = artist.get_window_extent()
    return box.width / DPI, box.height / DPI
