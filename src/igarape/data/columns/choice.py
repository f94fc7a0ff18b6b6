"""Which columns are features, and how each is treated once the study's words and the defaults are merged."""

from typing import Any

import pandas as pd
from pandas.api.types import is_bool_dtype

from igarape.core.errors import DataError, StudyError, listed, nearest
from igarape.core.names import is_cycle_name
from igarape.core.spellings import fold, label, taken_for
from igarape.core.text import text
from igarape.data.columns.identifiers import holds_codes
from igarape.data.columns.values import natural_encoding
from igarape.data.study import DataStudy, TableStudy
from igarape.data.treatments import STATISTICS, Treatment

CATEGORIES, WORDS = ("onehot", "ordinal"), ("counts", "tfidf")
KEYS_THAT_APPLY = {
    "number": {"fill", "scale", "clip"},
    "date": {"fill", "scale"},
    "onehot": {"fill", "order", "unseen", "max_values"},
    "ordinal": {"fill", "order", "unseen", "max_values", "scale"},
    "counts": {"max_values"},
    "tfidf": {"max_values"},
}


def listed_features(study: DataStudy) -> dict[str, Treatment]:
    return (study.features or {}) if isinstance(study, TableStudy) else {}


def candidates(table: pd.DataFrame, study: DataStudy) -> list[str]:
    """Return the features that the study lists, or else every column that has no other role."""
    excluded = study.exclude if isinstance(study, TableStudy) else []
    if features := listed_features(study):
        return [name for name in features if name not in excluded]
    taken = {*study.role_columns(), *excluded}
    from_the_future = {fold(name) for name in study.forecast.hidden} if study.forecast else set()
    return [name for name in table.columns if name not in taken and fold(name) not in from_the_future]


def settle(column: pd.Series, own: Treatment, common: Treatment, scale: str, *, exact: bool = False) -> dict[str, Any]:
    """Return a column's treatment: its `own` keys, then those of the whole study that suit it, then the defaults.

    With `exact`, categories that differ only by case, accents or spacing stay apart.
    """
    encode = _encoding(column, own, common)
    asked = own.model_dump(mode="json", exclude_none=True, exclude={"encode"})
    if asked.get("scale") == "none" and "scale" not in KEYS_THAT_APPLY[encode]:
        del asked["scale"]
    if idle := asked.keys() - KEYS_THAT_APPLY[encode]:
        raise StudyError(
            text(
                "features.{name}: {idle} cannot apply to a column that is encoded as '{encode}'. Take it out, or set "
                "`encode`. If the column should hold numbers, see how it is read with `igarape read`.",
                name=column.name,
                idle=listed(sorted(idle)),
                encode=encode,
            )
        )
    treatment = {"encode": encode, **_defaults(column, encode, common, scale), **asked}
    if exact and encode in CATEGORIES:
        treatment["exact"] = True
    elif encode in CATEGORIES:
        treatment |= _as_the_column_spells(column, treatment)
    _check_fill(column, treatment)
    _check_order(column, treatment)
    return treatment


def _encoding(column: pd.Series, own: Treatment, common: Treatment) -> str:
    if own.encode or own.order:
        return own.encode or "ordinal"
    as_number = own.scale not in (None, "none") or own.clip or own.fill in ("median", "mean")
    natural = "onehot" if not as_number and holds_codes(column) else natural_encoding(column)
    if common.encode and any({natural, common.encode} <= set(family) for family in (CATEGORIES, WORDS)):
        return common.encode
    return natural


def _defaults(column: pd.Series, encode: str, common: Treatment, scale: str) -> dict[str, Any]:
    if encode == "number" and is_bool_dtype(column):
        return {"fill": "most_frequent"}
    shared = common.model_dump(mode="json", exclude_none=True, include=KEYS_THAT_APPLY[encode] - {"order"})
    if "fill" in shared and not _can_fill(shared["fill"], encode, by_default=True):
        del shared["fill"]
    if is_cycle_name(str(column.name)):
        shared.pop("clip", None)
    if encode in ("number", "date"):
        return {"scale": scale, **shared}
    return shared


def _as_the_column_spells(column: pd.Series, treatment: dict[str, Any]) -> dict[str, Any]:
    """Return the `order` and the `fill` that name categories, with the column's own spelling of each."""
    order, fill = treatment.get("order", []), treatment.get("fill")
    named = [*order, fill] if isinstance(fill, str) and fill not in STATISTICS else order
    if not named:
        return {}
    spelt = taken_for(named, [label(value) for value in column.dropna().unique().tolist()])
    keys: dict[str, Any] = {"order": [spelt.get(value, value) for value in order]} if order else {}
    return keys | ({"fill": spelt[fill]} if fill in spelt else {})


def _can_fill(fill: object, encode: str, *, by_default: bool = False) -> bool:
    if encode in CATEGORIES:
        return fill not in ("median", "mean") and (isinstance(fill, str) or not by_default)
    return fill in STATISTICS or (encode == "number" and not isinstance(fill, str))


def _check_fill(column: pd.Series, treatment: dict[str, Any]) -> None:
    fill, encode = treatment.get("fill"), treatment["encode"]
    if fill is None or _can_fill(fill, encode):
        return
    if encode in CATEGORIES:
        raise StudyError(
            text(
                "features.{name}: the column holds categories, which have no {fill}. Fill it with most_frequent, or "
                "with a category of your own.",
                name=column.name,
                fill=fill,
            )
        )
    raise StudyError(
        text(
            "features.{name}: '{fill}' cannot fill a {kind}. {hint}",
            name=column.name,
            fill=str(fill),
            kind=text("number") if encode == "number" else text("date"),
            hint=nearest(str(fill), STATISTICS),
        )
    )


def _check_order(column: pd.Series, treatment: dict[str, Any]) -> None:
    if not (order := treatment.get("order")):
        return
    values = column.dropna().unique().tolist()
    if treatment.get("fill", "most_frequent") != "most_frequent":
        values.append(treatment["fill"])
    if unplaced := [value for value in map(label, values) if value not in order]:
        raise DataError(
            text(
                "features.{name}: `order` does not list {unplaced}. Give every category its place. {hint}",
                name=column.name,
                unplaced=listed(unplaced),
                hint=nearest(unplaced[0], order),
            )
        )
