"""Places through the command: IBGE's list and boundaries from a stand-in, a source for each town, and the maps."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import igarape
from igarape.core.errors import DataError
from igarape.data.places.boundaries import read_boundaries
from igarape.data.places.settings import MapSettings
from igarape.report.charts.draw import draw
from igarape.report.maps import Atlas, forecast_maps, located, row_maps
from tests.harness import said_everywhere
from tests.kinds.forecast.studies import series
from tests.kinds.forecast.studies import study_of as forecast_study
from tests.portal import Portal, Reply
from tests.stages import run_study, study_of


def geojson(codes):
    """A ragged patch for each code, as IBGE's service writes them."""
    turns, random = np.linspace(0, 2 * np.pi, 30), np.random.default_rng(0)
    rings = [
        np.c_[np.cos(turns), np.sin(turns)] * random.uniform(0.2, 0.3, (30, 1)) + [at % 75 / 2 - 72, at // 75 / 2 - 33]
        for at in range(len(codes))
    ]
    features = [
        {"properties": {"codarea": str(code)}, "geometry": {"type": "MultiPolygon", "coordinates": [[ring.tolist()]]}}
        for code, ring in zip(codes, rings, strict=True)
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()


def atlas_of(codes, tmp_path, **keys):
    (file := tmp_path / "b.json").write_bytes(geojson(codes))
    return Atlas(MapSettings(**keys), read_boundaries([("b.json", file)]))


def shown(chart):
    (layer,) = chart.layers
    return [str(layer.names[at]) if at >= 0 else None for at in layer.classes]


def test_a_forecast_of_a_file_for_each_town_is_mapped(user):
    towns = {1302603: "Manaus", 1301209: "Coari", 1304203: "Tefé"}
    with Portal() as ibge:
        listed = [
            {"id": code, "nome": name, "microrregiao": {"id": 13007, "nome": "x"}} for code, name in towns.items()
        ]
        ibge.serve("/municipios", Reply(json.dumps(listed).encode()))
        ibge.serve("/malha", Reply(geojson([1302603, 1301209, 1300029])))
        for code in towns:
            ibge.serve(f"/cases/{code}", Reply(series(40).to_csv(index=False).encode()))
        result = user.trains(
            kind="forecast",
            source={"url": ibge.url + "/cases/{geocode}", "each": {"geocode": list(towns)}},
            prepare=[{"municipality": {"column": "geocode", "source": {"url": ibge.url + "/municipios"}}}],
            map={"boundaries": {"url": ibge.url + "/malha"}},
            time="date",
            group="municipality_name",
            target="y",
            horizon=2,
            models="ets",
        )
    assert said_everywhere(result, "boundaries lack 1 place", "130420")
    page = Path(result["report"]).read_text("utf-8")
    assert page.index('alt="Forecast of y"') < page.index("How past forecasts") < page.index('alt="The mean error"')
    assert set(igarape.predict("study.yaml")["municipality_name"]) == set(towns.values())
    asked = igarape.predict("study.yaml", series(41)[-1:].assign(geocode=1301209))
    assert asked["municipality_name"].tolist() == ["Coari"] * 2


def test_a_forecasts_map_is_a_rate_over_the_horizon(tmp_path):
    codes = [1302603, 1301209]
    table = pd.DataFrame({"date": pd.Timestamp("2020"), "municipality_code": codes, "y": 1, "people": [200_000, 1000]})
    ahead = pd.DataFrame(
        {"municipality_code": np.repeat(codes, 2), "horizon": [1, 2] * 2, "prediction": [30, 70, 2, 3]}
    )
    atlas = atlas_of([*codes, 1300029, 3106200], tmp_path, population="people")
    rates, _ = forecast_maps(atlas, forecast_study(group="municipality_code"), table, ahead, ahead.assign(actual=0))
    assert "per 100,000" in str(rates.title) and shown(rates) == ["Up to 160", "Over 490", None]


@pytest.mark.parametrize(
    ("kind", "keys", "maps"),
    [
        ("regression", {"target": "a", "models": "linear"}, 2),
        ("classification", {"target": "side", "models": "tree"}, 2),
        ("clustering", {"k": 2, "max_k": 2}, 1),
        ("anomaly", {}, 1),
        ("pca", {}, 1),
    ],
)
def test_each_kind_is_mapped_by_state(tmp_path, kind, keys, maps):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"uf": ["AM", "Minas Gerais"] * 50, "side": ["n", "s"] * 50})
    table[["a", "b", "c"]] = random.normal(size=(100, 3)) + 30 * (table[["side"]] == "s").to_numpy()
    table.loc[0, "b"] += 200 * (kind == "anomaly")
    run = run_study(study_of(kind, features=["b", "c"], **keys), table)
    atlas = atlas_of([1302603, 1301209, 3106200, 3550308], tmp_path, column="uf")
    charts = list(row_maps(atlas, run.study, run.fit.predictor, table, run.test.join(run.predict(run.test))))
    north, also_north, south = shown(charts[0])
    assert len(charts) == maps and north == also_north != south and not atlas.findings
    assert all(draw(chart, "pt-BR").startswith(b"\x89PNG") for chart in charts)


def test_the_whole_country_is_a_small_picture(tmp_path):
    codes = 1300000 + 10 * np.arange(5570)
    atlas, rows = atlas_of(codes, tmp_path), pd.DataFrame({"municipality_code": codes})
    values = pd.Series(np.random.default_rng(0).gamma(1, size=5570))
    chart = atlas.amounts("map", "A map", "", located(rows, atlas.settings), values)
    assert None not in shown(chart) and len(draw(chart)) < 600_000


def test_what_cannot_be_mapped_is_named(tmp_path):
    with pytest.raises(DataError, match="`municipality` step"):
        located(pd.DataFrame({"municipality_code": ["Amapá", "Macapá", "Oiapoque"]}), MapSettings())
    for content, words in {
        b"a,b": "no GeoJSON",
        geojson(["x"]): "no property",
        b'{"features": []}': "no polygon",
    }.items():
        (file := tmp_path / "b.json").write_bytes(content)
        with pytest.raises(DataError, match=words):
            read_boundaries([("b.json", file)])
