"""The outlines of municipalities or states, from GeoJSON."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from igarape.core.errors import DataError
from igarape.core.spellings import label
from igarape.core.text import text
from igarape.data.places.states import state_code

LARGEST = 500 * 2**20
"""In bytes, of one file."""


def place_code(written: object) -> int | None:
    """Return a state's two digits, or the first six of a municipality's, which are all that DATASUS writes.

    >>> [place_code(each) for each in (1302603, "130260 Manaus", "AM", "Manaus")]
    [130260, 130260, 13, None]
    """
    coded = re.fullmatch(r"((\d\d)\d{4})\d?(\D.*)?", spelt := label(written).strip())
    return int(coded[1]) if coded and state_code(coded[2]) else state_code(spelt)


def read_boundaries(files: Sequence[tuple[str, Path]]) -> pd.DataFrame:
    """Return a row for each corner of each outline: its `place`, the outline's number in `ring`, `x` and `y`."""
    rings: list[tuple[int, np.ndarray]] = []
    for name, path in files:
        if path.stat().st_size > LARGEST:
            raise DataError(
                text("map.boundaries: {name} is over {most} MiB. Use a simplified copy.", name=name, most=LARGEST >> 20)
            )
        try:
            rings += _rings(json.loads(path.read_bytes())["features"], name)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise DataError(
                text("map.boundaries: {name} is no GeoJSON collection of polygons. Save it as GeoJSON.", name=name)
            ) from None
    if not rings:
        raise DataError(
            text("map.boundaries: there is no polygon in it. Give a GeoJSON file of municipalities or states.")
        )
    sizes, corners = [len(ring) for _, ring in rings], np.concatenate([ring for _, ring in rings])
    places = np.repeat([place for place, _ in rings], sizes)
    return pd.DataFrame(
        {"place": places, "ring": np.repeat(np.arange(len(rings)), sizes), "x": corners[:, 0], "y": corners[:, 1]}
    )


def _rings(features: list[dict[str, Any]], name: str) -> Iterator[tuple[int, np.ndarray]]:
    """The code is the property that tells the most places apart. Holes are left out: their filling is drawn later."""
    features = [each for each in features if (each.get("geometry") or {}).get("type") in ("Polygon", "MultiPolygon")]
    properties = pd.DataFrame(
        [{"": each.get("id")} | (each.get("properties") or {}) for each in features], dtype=object
    )
    codes = [[place_code(cell) for cell in cells] for _, cells in properties.items()]
    codes = [column for column in codes if sum(map(bool, column)) > 0.9 * len(column)]
    if features and not codes:
        raise DataError(
            text("map.boundaries: no property of {name} holds IBGE's codes of municipalities, or states.", name=name)
        )
    for feature, place in zip(
        features, max(codes, key=lambda column: (len(set(column)), max(filter(None, column))), default=[]), strict=True
    ):
        shape = feature["geometry"]
        for polygon in [shape["coordinates"]] if shape["type"] == "Polygon" else shape["coordinates"]:
            if place and polygon:
                yield place, np.array(polygon[0], float)[:, :2]
