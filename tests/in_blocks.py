"""Doing in blocks of a few rows what is usually done whole, to see that the two agree."""

from unittest.mock import patch

import numpy as np
import pandas as pd

from igarape.core.errors import IgarapeError
from igarape.data.blocks import Blocks
from igarape.data.reading.read import read_files
from igarape.storage.spill import Spill


def cut(table, rows):
    def read(columns):
        chosen = table if columns is None else table[columns]
        return [chosen.iloc[start : start + rows] for start in range(0, max(len(table), 1), rows)]

    return Blocks(read, len(table))


def read_in_blocks(files, settings, folder, cells, **options):
    with patch("igarape.data.reading.blockwise.BLOCK_CELLS", cells):
        reading = read_files(files, settings, spill=Spill(folder), **options)
    table = pd.concat(list(reading.blocks()))
    table.attrs = reading.table.attrs
    return type(reading)(**vars(reading) | {"table": table, "blocks": None})


def outcome(work):
    """Return what it gives, or the words of its refusal."""
    try:
        return work()
    except IgarapeError as error:
        return str(error)


def said(findings):
    return sorted(map(str, findings))


def assert_same_reading(ours, whole):
    if isinstance(ours, str) or isinstance(whole, str):
        assert ours == whole
        return
    pd.testing.assert_frame_equal(ours.table, whole.table, check_index_type=False)
    assert (ours.table.attrs, ours.parts, said(ours.decisions)) == (
        whole.table.attrs,
        whole.parts,
        said(whole.decisions),
    )
    # A total among the rows is looked for in small tables alone.
    assert said(ours.findings) == said(each for each in whole.findings if each.code != "total-row")
    for rule in (rule for each in (ours, whole) for rule in each.inferred_schema["columns"].values()):
        rule["size"] = None  # a typical value, from a sample
    assert ours.inferred_schema == whole.inferred_schema


def assert_same_preparation(ours, whole):
    if isinstance(ours, str) or isinstance(whole, str):
        assert ours == whole
        return
    pd.testing.assert_frame_equal(ours.table, whole.table, check_index_type=False)
    assert (said(ours.findings), ours.counts, ours.facts) == (said(whole.findings), whole.counts, whole.facts)


def assert_same_verdict(ours, whole):
    assert (ours.outcomes, ours.failure, ours.findings) == (whole.outcomes, whole.failure, whole.findings)
    assert ours.dropped.tolist() == whole.dropped.tolist() and ours.report["statistics"] == whole.report["statistics"]
    pd.testing.assert_frame_equal(ours.offending, whole.offending)


def events():
    random = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            "day": pd.Timestamp("2023-01-01") + pd.to_timedelta(np.sort(random.integers(110, size=12_000)), "D"),
            "town": random.choice(["Tefé", "Manaus", "Coari", "Maués"], 12_000),
            "status": random.choice(["ok", "open"], 12_000),
            "age": random.integers(90, size=12_000),
            "cost": random.gamma(2, 300, 12_000).round(2),
        }
    )
    return rows.astype({"day": "datetime64[us]"})


def readings(seed):
    """Return stations that begin and end apart, with gaps and blanks, and a step that resamples them."""
    random = np.random.default_rng(seed)
    spacing, every = [("h", "day"), ("D", "week"), ("B", "month"), ("7D", "month"), ("MS", "year"), ("10s", "hour")][
        seed % 6
    ]
    times, parts = pd.date_range("2020-01-01", periods=1500 if spacing in ("h", "10s") else 200, freq=spacing), []
    for station in range(random.integers(1, 9)):
        own = times[random.integers(30) : len(times) - random.integers(30)].as_unit("us")
        own = own[random.random(len(own)) > random.choice([0, 0.05, 0.5])]
        rain = np.where(random.random(len(own)) < 0.05, np.nan, random.gamma(2, 3, len(own)).round(1))
        parts.append(pd.DataFrame({"time": own, "station": f"s{random.integers(99)}-{station}", "rain": rain}))
    rows = pd.concat([*parts, parts[0][: int(random.random() < 0.15)].assign(rain=-1.0)]).sample(
        frac=1, random_state=seed
    )
    step = {"time": "time", "group": "station", "every": every, "columns": {"top": "max(rain)", "n": "count"}}
    return rows.reset_index(drop=True), {"resample": step | {"min_coverage": [None, "80%", 3][random.integers(3)]}}
