from datetime import date
from io import BytesIO

import matplotlib
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from igarape.core.chart import Bars, Chart, Grid, Histogram, Line, Points, Regions, Rule
from igarape.core.text import text
from igarape.report.charts.draw import compose, draw
from igarape.report.charts.style import wrap
from igarape.report.charts.thinning import MOST_POINTS, line_sample, scatter_sample

pytestmark = pytest.mark.filterwarnings("error")
NAN = float("nan")


def chart(*layers, **options):
    return Chart("figure", text("A title"), text("A caption"), layers, **options)


@pytest.mark.parametrize(
    "awkward",
    [
        chart(),
        chart(Points([], []), Line([], []), Histogram([]), Bars([], []), Grid([]), Rule("x", NAN)),
        chart(
            Points([NAN, 1, None], [1, np.inf, 2], groups=["a", "b", "c"]),
            Line([1, 2], [NAN, NAN], band=([0, 0], [1, 1])),
        ),
        chart(Points([3, 3], [1e300, 1e300]), Histogram([3, 3])),
        chart(Histogram([0.1, 0.1 + 1e-17, 0.1 + 2e-17])),
        chart(Histogram([0, 0]), Line([0, 1], [0, -1]), log_x=True, log_y=True),
        chart(Bars(["a", "a", "b"], [1, NAN, 0], errors=[NAN, 1, 1])),
        chart(Grid([[NAN, NAN]], cells=[[NAN, "wall"]], diverging=True)),
        chart(Grid(np.eye(60), rows=["name"] * 60, columns=["name"] * 60)),
        chart(Regions([0, 1], [0, 1], [[0, 1], [1, 1]], ["a", "b"]), Points([0], [0], "centre", emphasis=True)),
        chart(Line([date(2020, 1, 1)], [1]), Rule("x", date(2020, 1, 1))),
        chart(Line(pd.date_range("2020", periods=9, freq="h", tz="America/Manaus"), range(9))),
        chart(Points([1], [1], r"R$ \nosuch{ $ 雨"), x_label="$^$" * 200, y_label="a\nb\tc " * 90),
    ],
)
def test_awkward_values_still_give_a_picture(awkward):
    picture = Image.open(BytesIO(draw(awkward, "pt-BR")))
    assert (picture.format, picture.width) == ("PNG", 864)
    assert picture.height < 1500


def test_bytes_do_not_depend_on_the_users_matplotlib_settings():
    values = np.random.default_rng(0).normal(size=(2, 10_000))
    first = draw(chart(Points(*values)), "en")
    with matplotlib.rc_context({"axes.facecolor": "black", "font.family": "serif"}):
        assert draw(chart(Points(*values)), "en") == first


def test_legend_keeps_underscored_names_in_natural_order():
    figure = compose(chart(Points([1, 2, 3], [1, 2, 3], groups=["_10", "_2", "_1"])), "en")
    assert [entry.get_text() for entry in figure.legends[0].get_texts()] == ["_1", "_2", "_10"]


def test_a_class_has_the_colour_of_its_region():
    regions = Regions([0, 1], [0, 1], [[0, 1], [0, 1]], ["wet", "dry"])
    axes = compose(chart(Points([1], [1], groups=["dry"]), regions), "en").axes[0]
    assert matplotlib.colors.to_rgb(axes.lines[0].get_color()) == tuple(axes.collections[0].get_array()[0, 1, :3])


def test_bars_of_several_layers_stand_side_by_side_under_their_names():
    axes = compose(chart(Bars(["a", "b"], [1, 2], "train"), Bars(["b"], [3], "test")), "en").axes[0]
    assert [(bar.get_width(), round(bar.get_center()[1], 2)) for bar in axes.patches] == [
        (1, -0.18),
        (2, 0.82),
        (3, 1.18),
    ]


def ticks(x, language, **options):
    figure = compose(chart(Line(x, range(len(x))), **options), language)
    figure.draw_without_rendering()
    return {label.get_text() for label in figure.axes[0].get_xticklabels()}


def test_ticks_follow_the_language():
    assert "30.000" in ticks([0, 30_000], "pt-BR")
    assert {"−0,1", "0", "0,2"} <= ticks([-0.1, 0.21], "pt-BR")
    assert {"2019", "2020", "2021"} <= ticks([2019, 2021], "en") and "2019.5" not in ticks([2019, 2021], "en")
    assert {"0.001", "1,000"} <= ticks([0.001, 1000], "en", log_x=True) | ticks([0.001, 1e5], "en", log_x=True)
    days = [date(2024, 3, 1), date(2024, 3, 5)]
    assert "02/03/2024" in ticks(days, "pt-BR") and "2024-03-02" in ticks(days, "en")


def test_thinning_keeps_the_extremes():
    x, y = np.random.default_rng(0).normal(size=(2, 100_003))
    y[777], y[778] = 50, NAN
    assert 777 in scatter_sample(x, y)
    assert len(scatter_sample(x, y)) <= MOST_POINTS + 4
    assert {0, 777, 100_002} <= set(line_sample(y))


def test_long_names_keep_the_end_that_tells_them_apart():
    assert wrap("TEMPERATURA DO AR NA HORA ANTERIOR, ESTAÇÃO AUTOMÁTICA, MÁXIMA", 22).endswith("MÁXIMA")


@pytest.mark.parametrize("lines", [1, 2, 3])
def test_labels_break_only_between_words(lines):
    name = "Precipitação pluviométrica acumulada na estação hidrometeorológica (mm)"
    for width in range(10, 50):
        wrapped = wrap(name, width, lines)
        assert wrapped.count("\n") < lines and set(wrapped.replace("…", " ").split()) <= set(name.split())
