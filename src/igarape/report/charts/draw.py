"""A chart as a PNG picture of one width, as tall as its content needs."""

import warnings
from io import BytesIO
from threading import Lock

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from PIL import Image

from igarape.core.chart import Areas, Chart
from igarape.core.language import Language
from igarape.core.text import Glossary, text
from igarape.report.charts.canvas import Canvas
from igarape.report.charts.layers import paint
from igarape.report.charts.style import DPI, SETTINGS, WIDTH, wrap
from igarape.report.charts.ticks import set_date_ticks, set_number_ticks

MOST_LEGEND_ENTRIES = 16
LINE, LINE_CHARACTERS = 0.25, 60
"""The height of a line of text, in inches, and how many characters fit across the picture."""

_matplotlib_settings = Lock()


def draw(chart: Chart, language: Language = "en", glossary: Glossary | None = None) -> bytes:
    """Return the picture. The same chart gives the same bytes, whatever the user's own matplotlib settings."""
    with _matplotlib_settings, matplotlib.style.context(["default", SETTINGS]), warnings.catch_warnings():
        # A letter that the font lacks shows as a box, and an empty log axis stays empty: neither needs telling.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Data has no positive values")
        surface = FigureCanvasAgg(compose(chart, language, glossary))
        surface.draw()
    picture = BytesIO()
    image = Image.frombuffer("RGBA", surface.get_width_height(), surface.buffer_rgba()).convert("RGB")
    if any(isinstance(layer, Areas) for layer in chart.layers):  # Thousands of outlines would take megabytes.
        image = image.quantize(64, dither=Image.Dither.NONE)
    image.save(picture, "PNG", compress_level=2, dpi=(DPI, DPI))
    return picture.getvalue()


def compose(chart: Chart, language: Language, glossary: Glossary | None = None) -> Figure:
    figure = Figure((WIDTH, 1), DPI, layout="constrained")
    axes = figure.add_subplot(xscale="log" if chart.log_x else "linear", yscale="log" if chart.log_y else "linear")
    paint(canvas := Canvas(chart, axes, language, glossary))
    title = figure.suptitle(wrap(canvas.say(chart.title), 46, 3), x=0.02, ha="left", size=11, weight="bold")
    axes.set(
        xlabel=wrap(canvas.say(chart.x_label), 46), ylabel=wrap(canvas.say(chart.y_label), int(canvas.height / 0.075))
    )
    for name, axis in {"x": axes.xaxis, "y": axes.yaxis}.items():
        if name in canvas.named_ticks:
            axis.set_ticks(*canvas.named_ticks[name])
        elif name in canvas.dated:
            set_date_ticks(axis, language)
        else:
            set_number_ticks(axis, language, whole=name not in canvas.fractional)
    if "x" not in canvas.named_ticks:
        axes.grid(axis="x" if "y" in canvas.named_ticks else "y")
    names = canvas.named_ticks.get("x", ([], []))[1]
    upright = len(names) * (longest := max(map(len, names), default=0) + 0.5) > 40
    axes.tick_params("x", labelrotation=90 * upright)
    if canvas.colour_scale:
        scale = figure.colorbar(canvas.colour_scale, location="top", aspect=40)
        set_number_ticks(scale.ax.xaxis, language, whole=False)
    lines = (
        3
        + title.get_text().count("\n")
        + _legend(canvas, figure)
        + 2 * bool(canvas.colour_scale)
        + upright * longest / 2.5
    )
    figure.set_figheight(round(canvas.height + LINE * lines, 1))
    return figure


def _legend(canvas: Canvas, figure: Figure) -> int:
    """Add the legend, and return its number of lines."""
    if not (entries := [(wrap(name, 50), handle) for name, handle in canvas.legend.items()]):
        return 0
    if len(entries) > MOST_LEGEND_ENTRIES:
        rest = text("and {rest} more", rest=len(entries) - MOST_LEGEND_ENTRIES + 1)
        entries[MOST_LEGEND_ENTRIES - 1 :] = [(canvas.say(rest), Patch(visible=False))]
    names, handles = zip(*entries, strict=True)
    widths = [max(map(len, name.split("\n"))) + 6 for name in names]
    columns = len(names) if sum(widths) <= LINE_CHARACTERS else max(LINE_CHARACTERS // max(widths), 1)
    figure.legend(handles, names, loc="outside lower center", ncols=columns)
    return -(-sum(1 + name.count("\n") for name in names) // columns)
