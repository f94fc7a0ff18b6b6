"""Users and items are matched as text: `001` is not `1`, while 7 and 7.0 are the same."""

import numpy as np
import pandas as pd

UNKNOWN = -1


def encode(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's position among the distinct ids, or `UNKNOWN` for a blank, and those ids as sorted text."""
    codes, distinct = pd.factorize(column)
    spelt = pd.Series(distinct).astype("str").str.strip().str.normalize("NFC")
    spelt = spelt.str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)
    merged, ids = pd.factorize(spelt.mask(spelt == ""), sort=True)
    return np.append(merged, UNKNOWN).astype(np.int32)[codes], np.array(ids.tolist(), dtype=str)


def locate(column: pd.Series, known: np.ndarray) -> np.ndarray:
    """Return each row's position in `known`, or `UNKNOWN`."""
    codes, ids = encode(column)
    return np.append(pd.Index(known).get_indexer(ids), UNKNOWN).astype(np.int32)[codes]
