"""Which combinations of a model's parameters get tried, and in what order."""

from collections.abc import Sequence
from math import prod
from random import Random
from time import monotonic
from typing import Any

from igarape.core.errors import StudyError
from igarape.core.text import text
from igarape.ml.selection import Candidate, Selection
from igarape.ml.supervised.model import SupervisedModel
from igarape.ml.supervised.settings import Search

TRIALS, LARGEST_GRID = 20, 500
BATCH = 4
"""Trials proposed together. It is fixed, so that the number of workers cannot change what is tried."""


class SearchSpace:
    """The combinations of one model's parameters, numbered from 0."""

    def __init__(self, model: SupervisedModel, *, searching: bool = False, has_twin: bool = False) -> None:
        self.model, self.grid = model, model.grid(searching)
        self.size = prod(len(values) for values in self.grid.values())
        given = model.model_fields_set if has_twin else ()
        self.varied = tuple(name for name, values in self.grid.items() if len(values) > 1 or name in given)

    def candidate(self, number: int) -> Candidate:
        params = {}
        for name, values in self.grid.items():
            number, position = divmod(number, len(values))
            params[name] = values[position]
        return Candidate(self.model, params, self.varied)


def explore(spaces: Sequence[SearchSpace], search: Search | None, selection: Selection, seed: int) -> bool:
    """Try the spaces' candidates, and return whether time ran out. The models share the time equally."""
    if search is None:
        selection.attempt([candidate for space in spaces for candidate in _listed(space, Search(method="grid"), seed)])
        return False
    start, ran_out = monotonic(), False
    for number, space in enumerate(spaces, 1):
        deadline = start + (search.seconds or float("inf")) * number / len(spaces)
        if search.method == "bayes" and space.size > (search.trials or TRIALS):
            ran_out |= _guided(space, search.trials or TRIALS, selection, seed, deadline)
        else:
            ran_out |= _in_turn(_listed(space, search, seed), selection, deadline)
    return ran_out


def _listed(space: SearchSpace, search: Search, seed: int) -> list[Candidate]:
    if search.method != "grid":
        numbers = Random(seed).sample(range(space.size), min(space.size, search.trials or TRIALS))
        return [space.candidate(number) for number in numbers]
    most = search.trials or (space.size if search.seconds else LARGEST_GRID)
    if space.size > most:
        raise StudyError(
            text(
                "models: the values listed for {name} make {size:,} combinations, and at most {most:,} are tried. "
                "List fewer, raise search.trials, or set 'search: random' or 'search: bayes'.",
                name=space.model.name,
                size=space.size,
                most=most,
            )
        )
    return [space.candidate(number) for number in range(space.size)]


def _in_turn(candidates: list[Candidate], selection: Selection, deadline: float) -> bool:
    for start in range(0, len(candidates), BATCH):
        if start and monotonic() > deadline:
            return True
        selection.attempt(candidates[start : start + BATCH])
    return False


def _guided(space: SearchSpace, trials: int, selection: Selection, seed: int, deadline: float) -> bool:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=max(BATCH, trials // 3))
    guide = optuna.create_study(direction="minimize", sampler=sampler)
    shortfalls: dict[str, float] = {}
    # The sampler comes back to good combinations. These are not fitted twice, and do not count as trials.
    while len(shortfalls) < trials and len(guide.trials) < 5 * trials:
        if shortfalls and monotonic() > deadline:
            return True
        asked = [guide.ask() for _ in range(min(BATCH, trials - len(shortfalls)))]
        candidates = [_suggested(space, trial) for trial in asked]
        fresh = {candidate.name: candidate for candidate in candidates if candidate.name not in shortfalls}
        shortfalls |= zip(fresh, selection.attempt(list(fresh.values())), strict=True)
        for trial, candidate in zip(asked, candidates, strict=True):
            guide.tell(trial, shortfalls[candidate.name])
    return False


def _suggested(space: SearchSpace, trial: Any) -> Candidate:
    """Numbers are suggested by their rank, so that the sampler knows which are neighbours."""
    params = {}
    for name, values in space.grid.items():
        if all(isinstance(value, int | float) for value in values):
            params[name] = sorted(values)[trial.suggest_int(name, 0, len(values) - 1)]
        else:
            params[name] = values[trial.suggest_categorical(name, range(len(values)))]
    return Candidate(space.model, params, space.varied)
