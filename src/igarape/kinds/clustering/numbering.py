"""What clusters are called: by size at first, and from then on as the previous model called them."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from igarape.core.findings import Finding, note, warning
from igarape.kinds.clustering.predictor import Clusters, nearest_centre
from igarape.ml.unsupervised.space import Space

NEAR = 0.5
"""In standard deviations. A centre that moved less than this is the same cluster, however close its neighbours."""


def numbered(space: Space, centres: np.ndarray, x: np.ndarray, previous: object) -> tuple[Clusters, list[Finding]]:
    sizes = np.bincount(nearest_centre(x, centres)[0], minlength=len(centres))
    centres = centres[np.lexsort((*centres.T[::-1], -sizes))]
    afresh = Clusters(space, centres, np.arange(1, len(centres) + 1), len(centres))
    if not isinstance(previous, Clusters):
        return afresh, []
    numbers = _inherited(space, centres, x, previous)
    if numbers is None:
        return afresh, [
            warning(
                "clusters-renumbered",
                "This model shares no column with the previous one, so its cluster numbers start afresh.",
            )
        ]
    new = numbers == 0
    numbers[new] = previous.highest_number + np.arange(1, new.sum() + 1)
    findings = []
    if new.any():
        findings.append(
            note("clusters-new", "Clusters that the previous model lacked: {numbers}.", numbers=numbers[new])
        )
    if len(gone := np.setdiff1d(previous.numbers, numbers)):
        findings.append(note("clusters-gone", "Clusters of the previous model that are gone: {numbers}.", numbers=gone))
    order = np.argsort(numbers)
    return Clusters(space, centres[order], numbers[order], previous.highest_number + int(new.sum())), findings


def _inherited(space: Space, centres: np.ndarray, x: np.ndarray, previous: Clusters) -> np.ndarray | None:
    """Return the old number of each centre, 0 for a new cluster, or `None` when the models cannot be compared.

    Each model scaled the columns by its own rows, so centres meet in the data's units, on the columns that both have.
    """
    ours, theirs = space.shared_with(previous.space)
    if not len(ours):
        return None
    spread = x.std(axis=0)[ours] * np.abs(space.scale[ours])
    spread[spread == 0] = 1
    new = space.in_units(centres)[:, ours] / spread
    old = previous.space.in_units(previous.centres)[:, theirs] / spread
    moves = cdist(new, old)
    # The root keeps unmoved clusters in place: by squares, one far move would rather shift every cluster along.
    at_new, at_old = linear_sum_assignment(np.sqrt(moves))
    apart = cdist(old, old)
    np.fill_diagonal(apart, np.inf)
    same = moves[at_new, at_old] <= np.maximum(apart.min(axis=1), NEAR)[at_old]
    numbers = np.zeros(len(centres), dtype=np.int64)
    numbers[at_new[same]] = previous.numbers[at_old[same]]
    return numbers
