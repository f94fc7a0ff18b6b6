"""Why a row got its prediction: each feature's Shapley value, against features drawn independently from training.

A model that is a sum of its features' terms, as it stands or on a log or log-odds scale, is found to be so and gets
exact values. Any other gets a mean over sampled orders of the features (Štrumbelj and Kononenko, 2014).
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from igarape.core.arrays import blocks
from igarape.ml.supervised.marginals import Marginal

Estimate = Callable[[pd.DataFrame], np.ndarray]
"""Gives a model's outputs, shaped (rows, outputs): one number, or each class's probability."""
Rescale = Callable[[np.ndarray], np.ndarray]

ESTIMATES_PER_ROW, FEWEST_ORDERS, MOST_ORDERS = 800, 8, 64
_SCALES: tuple[tuple[Rescale, Rescale], ...] = ((lambda x: x, lambda x: x), (logit, expit), (np.log, np.exp))


@dataclass(frozen=True)
class Effects:
    """`base`, shaped (rows,), and each row of `by_feature`, shaped (rows, features), add up to the row's output."""

    base: np.ndarray
    by_feature: np.ndarray


def shapley(estimate: Estimate, marginals: Mapping[str, Marginal], rows: pd.DataFrame, outputs: np.ndarray) -> Effects:
    """Explain the output at the position `outputs` for each row."""
    rows, random = rows[list(marginals)].reset_index(drop=True), np.random.default_rng(0)
    rows = rows.astype(
        {name: float for name, each in marginals.items() if each.is_of_numbers and rows[name].dtype == bool}
    )
    count = 2 * int(np.clip(ESTIMATES_PER_ROW // len(marginals), FEWEST_ORDERS, MOST_ORDERS) // 2)
    drawn = pd.DataFrame({name: each.column(each.drawn(count, random), rows[name]) for name, each in marginals.items()})
    with np.errstate(all="ignore"):
        for forward, back in _SCALES:
            if _is_additive(estimate, forward, drawn):
                exact = _exact(estimate, forward, back, marginals, drawn[:1], rows, outputs)
                if exact is not None:
                    return exact
    orders = np.array([random.permutation(len(marginals)) for _ in range(count // 2)])
    ranks = np.vstack([orders, len(marginals) - 1 - orders])
    parts = [
        _sampled(estimate, drawn, ranks, rows[block], outputs[block])
        for block in blocks(len(rows), ranks.size * len(marginals) // 2)
    ]
    return Effects(estimate(drawn).mean(axis=0)[outputs], np.vstack(parts))


def _mixed(
    first: pd.DataFrame, second: pd.DataFrame, ones: np.ndarray, others: np.ndarray, from_second: np.ndarray
) -> pd.DataFrame:
    """Take each cell from the first table's rows `ones` or, where `from_second`, from the second's `others`.

    The three arrays broadcast to (..., features).
    """
    places = np.where(from_second, len(first) + others, ones)
    both = {name: pd.concat([first[name], second[name]], ignore_index=True) for name in first}
    return pd.DataFrame(
        {name: cells.array.take(places[..., at].ravel()) for at, (name, cells) in enumerate(both.items())}
    )


def _one_at_a_time(estimate: Estimate, reference: pd.DataFrame, rows: pd.DataFrame) -> np.ndarray:
    """Return the outputs of the reference row with one feature of each row, shaped (rows, features, outputs)."""
    width = rows.shape[1]
    parts = [
        estimate(
            _mixed(
                reference,
                rows[block],
                np.zeros(1, int),
                np.arange(len(rows[block]))[:, None, None],
                np.eye(width, dtype=bool),
            )
        )
        for block in blocks(len(rows), width * width)
    ]
    return np.concatenate(parts).reshape(len(rows), width, -1)


def _is_additive(estimate: Estimate, forward: Rescale, drawn: pd.DataFrame) -> bool:
    whole = forward(estimate(drawn))
    moves = forward(_one_at_a_time(estimate, drawn[:1], drawn[1:])) - whole[0]
    size = np.abs(moves).sum(axis=1).max()
    return bool(0 < size < np.inf and np.abs(moves.sum(axis=1) + whole[0] - whole[1:]).max() <= 1e-7 * size)


def _exact(
    estimate: Estimate,
    forward: Rescale,
    back: Rescale,
    marginals: Mapping[str, Marginal],
    reference: pd.DataFrame,
    rows: pd.DataFrame,
    outputs: np.ndarray,
) -> Effects | None:
    """Each term less its mean; `None` if they do not add up for these rows.

    On another scale, the terms share the change of the output in their own proportions.
    """
    start, each = forward(estimate(reference))[0], np.arange(len(rows))
    means = []
    for name, marginal in marginals.items():
        values = marginal.column(present := np.flatnonzero(marginal.shares), rows[name])
        varied = reference.take(np.zeros(len(values), int)).reset_index(drop=True).assign(**{name: values})
        means.append(marginal.shares[present] @ forward(estimate(varied)))
    terms = (forward(_one_at_a_time(estimate, reference, rows)) - means)[each, :, outputs]
    centre, ends = (start + (means - start).sum(axis=0))[outputs], estimate(rows)[each, outputs]
    summed = terms.sum(axis=1)
    if (
        not np.allclose(back(centre + summed), ends, rtol=1e-5, atol=1e-7 * np.abs(ends).max())
        or not np.isfinite(summed).all()
    ):
        return None
    return Effects(back(centre), terms * np.where(summed != 0, (ends - back(centre)) / summed, 1)[:, None])


def _sampled(
    estimate: Estimate, drawn: pd.DataFrame, ranks: np.ndarray, rows: pd.DataFrame, outputs: np.ndarray
) -> np.ndarray:
    """From each drawn row, turn the features to the row's own in one order, and credit each with what it changed."""
    count, width = ranks.shape
    turned = ranks[:, None, :] < np.arange(width + 1)[:, None]
    paths = _mixed(drawn, rows, np.arange(count)[:, None, None], np.arange(len(rows))[:, None, None, None], turned)
    along = estimate(paths).reshape(len(rows), count, width + 1, -1)[np.arange(len(rows)), ..., outputs]
    return np.take_along_axis(np.diff(along, axis=2), ranks[None], axis=2).mean(axis=1)
