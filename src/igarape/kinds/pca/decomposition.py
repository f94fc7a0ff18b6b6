"""Finding the components, how many to keep and which way each points."""

from collections.abc import Sequence

import numpy as np

from igarape.core.arrays import sample
from igarape.core.errors import DataError
from igarape.core.text import text
from igarape.kinds.pca.models import ComponentsModel
from igarape.kinds.pca.predictor import Components
from igarape.ml.unsupervised.space import Space, shuffled

SHUFFLES = 5
SHUFFLED_CELLS = 500_000
ALIKE = 0.8
"""The cosine under which a component is no longer the one that had its number."""


def decompose(model: ComponentsModel, space: Space, x: np.ndarray, wanted: int | float, seed: int) -> Components:
    # Centred first, since the fast solver for long tables loses precision on large unscaled values.
    mean = x.mean(axis=0)
    axes, eigenvalues = model.fit(x - mean, seed)
    if isinstance(wanted, float):
        count = int(np.searchsorted(np.cumsum(eigenvalues / eigenvalues.sum()), wanted - 1e-12)) + 1
    elif (count := wanted) > len(eigenvalues):
        raise DataError(
            text(
                "components: {columns} columns and {rows} rows give at most {most} components, not {wanted:,}. Ask for "
                "fewer, or write a share of the variance as 0.95 or 95%.",
                columns=x.shape[1],
                rows=len(x),
                most=len(eigenvalues),
                wanted=wanted,
            )
        )
    axes = axes[:count]
    # Rounded, because two z-scored columns always tie for the largest weight.
    largest = np.abs(axes).round(9).argmax(axis=1)
    return Components(space, mean, axes * np.sign(axes[np.arange(len(axes)), largest])[:, None], eigenvalues)


def aligned(components: Components, previous: Components) -> tuple[np.ndarray, np.ndarray]:
    """Return the axes pointing as their closest previous ones did, and the numbers of those that changed meaning."""
    ours, theirs = components.space.shared_with(previous.space)
    cosines = components.axes[:, ours] @ previous.axes[:, theirs].T
    closest = cosines[np.arange(len(cosines)), np.abs(cosines).argmax(axis=1)]
    changed = np.flatnonzero(np.abs(np.diag(cosines)) < ALIKE) + 1
    return components.axes * np.where(closest < 0, -1, 1)[:, None], changed


def shuffled_shares(x: np.ndarray, origins: Sequence[str], seed: int) -> np.ndarray:
    """Return each component's share of the variance when the columns are unrelated: Horn's parallel analysis."""
    some, random = sample(x, max(SHUFFLED_CELLS // x.shape[1], 500), seed), np.random.default_rng(seed)
    some = some - some.mean(axis=0)
    shares = np.zeros(min(x.shape))
    for _ in range(SHUFFLES):
        variances = np.linalg.svd(shuffled(some, origins, random), compute_uv=False) ** 2
        shares[: len(variances)] += variances / (variances.sum() or 1) / SHUFFLES
    return shares
