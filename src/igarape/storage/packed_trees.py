"""A boosting model's trees as a few long arrays.

skops writes three files and some twenty records for each tree, which for a few thousand trees takes seconds each time
that a model is saved or opened.
"""

from copy import copy
from typing import Any

import numpy as np

_ROUNDS = "_predictors"
"""Where scikit-learn's histogram boosting keeps its trees: a list for each round, of objects that hold only arrays."""


def has_trees(value: Any) -> bool:
    rounds = getattr(value, _ROUNDS, []) if type(value).__module__.startswith("sklearn.") else []
    return bool(rounds) and all(isinstance(each, np.ndarray) for each in vars(rounds[0][0]).values())


def packed(estimator: Any) -> dict[str, Any]:
    """Return the estimator with its first round alone, and each attribute of all the trees joined, with its lengths."""
    rounds, shell = getattr(estimator, _ROUNDS), copy(estimator)
    setattr(shell, _ROUNDS, rounds[:1])
    parts = {name: [vars(tree)[name] for trees in rounds for tree in trees] for name in vars(rounds[0][0])}
    return {
        "shell": shell,
        "joined": {name: np.concatenate(arrays) for name, arrays in parts.items()},
        "lengths": {name: np.array(list(map(len, arrays))) for name, arrays in parts.items()},
    }


def unpacked(shell: Any, joined: dict[str, np.ndarray], lengths: dict[str, np.ndarray]) -> Any:
    (first,), trees = getattr(shell, _ROUNDS), []
    for arrays in zip(*(np.split(joined[name], lengths[name].cumsum()[:-1]) for name in joined), strict=True):
        trees.append(tree := object.__new__(type(first[0])))
        vars(tree).update(zip(joined, arrays, strict=True))
    setattr(shell, _ROUNDS, [trees[start : start + len(first)] for start in range(0, len(trees), len(first))])
    return shell
