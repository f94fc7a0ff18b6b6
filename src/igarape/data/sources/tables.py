"""The tables that need no file: shipped, simulated and typed."""

import re
from collections.abc import Sequence
from importlib import import_module
from typing import Any, get_args

import numpy as np
import pandas as pd

from igarape.data.sources.inline import Block, Draw, Generate, ScikitLearnTable

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?)?")


def shipped_table(name: str) -> pd.DataFrame:
    """Return a table that is installed with its library. None of these is downloaded."""
    return _from_scikit_learn(name) if name in get_args(ScikitLearnTable) else _from_statsmodels(name)


def simulated_table(settings: Generate) -> pd.DataFrame:
    """Draw with `RandomState`, whose numbers NumPy keeps the same from one version to the next."""
    random = np.random.RandomState(settings.seed)
    table = pd.concat([_draw_block(block, random) for block in settings.blocks], ignore_index=True)
    return table.assign(**{name: _column(list(table[name])) for name in table if table[name].dtype == object})


def typed_table(rows: Sequence[Sequence[Any]]) -> pd.DataFrame:
    header, *body = rows
    return pd.DataFrame({name: _column([row[place] for row in body]) for place, name in enumerate(header)})


def _from_scikit_learn(name: str) -> pd.DataFrame:
    load = getattr(import_module("sklearn.datasets"), f"load_{name}")
    bunch = load(as_frame=True, scaled=False) if name == "diabetes" else load(as_frame=True)
    if "target" in bunch.frame and "target_names" in bunch:
        return bunch.frame.assign(target=np.asarray(bunch.target_names)[bunch.target])
    return bunch.frame


def _from_statsmodels(name: str) -> pd.DataFrame:
    table = import_module(f"statsmodels.datasets.{name}").load_pandas().data
    if isinstance(table.index, pd.DatetimeIndex):
        table = table.rename_axis("date").reset_index()
    elif not pd.api.types.is_integer_dtype(table.index):
        table = table.reset_index()
    # statsmodels holds even years and counts as floats.
    whole = [name for name, values in table.select_dtypes("float").items() if (values % 1 == 0).all()]
    return table.astype(dict.fromkeys(whole, "int64")).reset_index(drop=True)


def _draw_block(block: Block, random: np.random.RandomState) -> pd.DataFrame:
    if block.by == "column":
        return pd.DataFrame({draw.name: _draw(draw, block.rows, random) for draw in block.columns})
    drawn = [draw for draw in block.columns if draw.family != "constant"]
    parameters = np.array([np.atleast_1d(getattr(draw, draw.family)) for draw in drawn]).T
    values = getattr(random, drawn[0].family)(*parameters, size=(block.rows, len(drawn)))
    by_name = {draw.name: values[:, place] for place, draw in enumerate(drawn)}
    return pd.DataFrame({draw.name: by_name.get(draw.name, draw.constant) for draw in block.columns})


def _draw(draw: Draw, rows: int, random: np.random.RandomState) -> Any:
    if draw.constant is not None:
        return _column([draw.constant]).array.repeat(rows)
    if draw.choice is not None:
        return _column(draw.choice).array.take(random.choice(len(draw.choice), rows))
    if draw.randint is not None:
        return random.randint(*draw.randint, size=rows, dtype=np.int64)
    return getattr(random, draw.family)(*np.atleast_1d(getattr(draw, draw.family)), size=rows)


def _column(cells: Sequence[Any]) -> pd.Series:
    """Give YAML's values one type: numbers, truth values or dates if all are such, else text."""
    present = [cell for cell in cells if pd.notna(cell)]
    if all(type(cell) in (int, float) and abs(cell) < 2**63 for cell in present):
        return pd.Series(cells, dtype=None if len(present) == len(cells) else "float64")
    if all(isinstance(cell, bool) for cell in cells):
        return pd.Series(cells)
    written = pd.Series([str(cell).lower() if isinstance(cell, bool) else cell for cell in cells], dtype=object)
    if all(isinstance(cell, str) and _ISO_DATE.fullmatch(cell) for cell in present):
        dates = pd.to_datetime(written, format="ISO8601", errors="coerce")
        if dates.count() == len(present):
            return dates
    return written.astype("str")
