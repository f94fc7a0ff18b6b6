"""Showing rows: on a plane, and in a table beside columns of ours."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from igarape.core.arrays import sample
from igarape.core.text import Label, text


@dataclass(frozen=True)
class Plane:
    origin: np.ndarray
    axes: np.ndarray
    labels: tuple[Label, Label]

    def place(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the horizontal and the vertical positions."""
        across, up = ((x - self.origin) @ self.axes).T
        return across, up


def principal_plane(x: np.ndarray) -> Plane:
    """Return the flat view that keeps the most of the variation in `x`."""
    some = sample(x, 5000, 0)
    if len(some) < 2 or not np.ptp(some, axis=0).any():
        return Plane(some[0], np.zeros((x.shape[1], 2)), (component_label(1, 0), component_label(2, 0)))
    view = PCA(2, random_state=0).fit(some)
    first, second = view.explained_variance_ratio_
    return Plane(view.mean_, view.components_.T, (component_label(1, first), component_label(2, second)))


def component_label(number: int, share: float) -> Label:
    return text("Component {n} ({share:.0%})", n=number, share=share)


def beside(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """Put our columns before the user's. One of theirs that has a name of ours gains an underscore."""
    taken, renamed = {*ours.columns, *theirs.columns}, {}
    for name in ours.columns.intersection(theirs.columns):
        renamed[name] = name
        while renamed[name] in taken:
            renamed[name] += "_"
    return pd.concat([ours, theirs.rename(columns=renamed)], axis=1)
