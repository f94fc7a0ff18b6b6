"""The ledger: enough about each row of a run to recognise it in a later table.

| Column | Holds |
| --- | --- |
| `identity` | A hash of the study's identity columns or, if it has none, of all but the outcome |
| `content` | A hash of the whole row |
| `likeness` | A hash that copies of the row share or, in a split by groups, all the rows of its group |
| `side` | `train`, `test`, `pending` or `unused` |
| `key:NAME` | The values of each identity column |

Its `attrs` name the columns behind each hash, so that a table which has gained columns can be hashed alike.
"""

import numpy as np
import pandas as pd

from igarape.core.row_hashes import among, hash_columns, hash_rows, number_repeats
from igarape.data.splitting.copies import content_columns, is_coarse
from igarape.data.study import DataStudy
from igarape.lifecycle.refresh.profile import column_type, retyped

KEY = "key:"
SIDES = ("unused", "pending", "test", "train")


def ledger(table: pd.DataFrame, study: DataStudy, train: np.ndarray, test: np.ndarray) -> pd.DataFrame:
    named, features = study.identity_columns(), content_columns(table, study)
    if (
        study.split_method == "random"
    ):  # It parts rows with equal features itself, so a copy must equal in all else too.
        features = [name for name in table if name not in study.role_columns()]
    by_group = study.group and study.split_method in ("stable", "random")
    alike = study.groups if by_group else [name for name in (*features, study.time, *study.groups) if name]
    sources = {
        "identity": named or [name for name in table if name != study.outcome],
        "content": list(table),
        "likeness": alike,
    }
    hashes = {kind: np.zeros(len(table), np.uint64) for kind in sources}
    for name, cells in zip(table, hash_columns(table, table), strict=True):
        for kind in (kind for kind, columns in sources.items() if name in columns):
            hashes[kind] += cells
    side = (~has_outcome(table, study)).astype(np.int8)
    side[test], side[train] = SIDES.index("test"), SIDES.index("train")
    keys = {KEY + name: table[name].array for name in named}
    kept = pd.DataFrame({**hashes, "side": pd.Categorical.from_codes(side, SIDES), **keys}, copy=False)
    coarse = not (study.time or study.group) and is_coarse(table, study, features, hashes["likeness"])
    kept.attrs = {**sources, "types": {name: column_type(table[name]) for name in table}, "coarse": coarse}
    return kept


def unseen(
    table: pd.DataFrame, study: DataStudy, *ledgers: pd.DataFrame, own: pd.DataFrame | None = None
) -> np.ndarray:
    """Return the positions of the rows with a known outcome on which, and on whose copies, no ledger's model trained.

    Where a ledger's rows can no longer be recognised, no row is vouched for. `own`, the table's own ledger, saves
    hashing it again.
    """
    fresh = has_outcome(table, study)
    for kept in ledgers:
        fresh = fresh & ~_trained_on(table, kept, own)
    return np.flatnonzero(fresh)


def hashed_alike(table: pd.DataFrame, kept: pd.DataFrame, kind: str, own: pd.DataFrame | None) -> np.ndarray | None:
    """Hash `table` as the ledger's column `kind` was; `None` if a column has since gone, or changed its type."""
    columns, types = kept.attrs[kind], kept.attrs["types"]
    if own is not None and _typed(own, kind) == _typed(kept, kind):
        return own[kind].to_numpy()
    if any(name not in table or retyped(types[name], column_type(table[name])) for name in columns):
        return None
    return hash_rows(table, columns)


def _typed(kept: pd.DataFrame, kind: str) -> dict[str, str]:
    return {name: kept.attrs["types"][name] for name in kept.attrs[kind]}


def has_outcome(table: pd.DataFrame, study: DataStudy) -> np.ndarray:
    return table[study.outcome].notna().to_numpy() if study.outcome else np.ones(len(table), bool)


def key_values(kept: pd.DataFrame) -> pd.DataFrame:
    return kept[[name for name in kept if name.startswith(KEY)]].rename(columns=lambda name: name.removeprefix(KEY))


def _trained_on(table: pd.DataFrame, kept: pd.DataFrame, own: pd.DataFrame | None) -> np.ndarray:
    trained, coarse = (kept["side"] == "train").to_numpy(), kept.attrs["coarse"]
    # Where unrelated rows have equal values, they are told apart as the stable split does: by counting them.
    counting = coarse and key_values(kept).columns.empty
    kinds = ["content"] if counting else ["identity"] if coarse else ["identity", "likeness"]
    matches = []
    for kind in kinds:
        if (now := hashed_alike(table, kept, kind, own)) is not None:
            before = kept[kind].to_numpy()
            now, before = (number_repeats(now), number_repeats(before)) if counting else (now, before)
            matches.append(among(now, before[trained]))
    return np.any(matches, axis=0) if matches else np.ones(len(table), bool)
