"""Which combinations of a model's parameters get tried, and in what order."""

from collections.abc import Callable, Sequence
from math import prod
from random import Random
from time import monotonic
from typing import Any

from igarape.errors import StudyError
from igarape.supervised.fitting import Recipe
from igarape.supervised.model import Model
from igarape.supervised.settings import Search

TRIALS, LARGEST_GRID = 20, 500
BATCH = 4
"""Trials proposed together. It is fixed, so that the number of workers cannot change what is tried."""

Judge = Callable[[Sequence[Recipe]], list[float | None]]
"""Tries recipes and returns their merits, more being better; `None` for one that could not be fitted."""


class Space:
    """The combinations of one model's parameters, numbered from 0."""

    def __init__(self, model: Model, *, searching: bool = False, has_twin: bool = False) -> None:
        self.model, self.grid = model, model.grid(searching)
        self.size = prod(len(values) for values in self.grid.values())
        given = model.model_fields_set if has_twin else ()
        self.varied = tuple(name for name, values in self.grid.items() if len(values) > 1 or name in given)

    def recipe(self, number: int) -> Recipe:
        params = {}
        for name, values in self.grid.items():
            number, position = divmod(number, len(values))
            params[name] = values[position]
        return Recipe(self.model, params, self.varied)


def explore(spaces: Sequence[Space], search: Search | None, judge: Judge, seed: int) -> bool:
    """Have the spaces' recipes judged, and return whether time ran out. The models share the time equally."""
    if search is None:
        judge([recipe for space in spaces for recipe in _listed(space, Search(method="grid"), seed)])
        return False
    start, ran_out = monotonic(), False
    for number, space in enumerate(spaces, 1):
        deadline = start + (search.seconds or float("inf")) * number / len(spaces)
        if search.method == "bayes" and space.size > (search.trials or TRIALS):
            ran_out |= _guided(space, search.trials or TRIALS, judge, seed, deadline)
        else:
            ran_out |= _in_turn(_listed(space, search, seed), judge, deadline)
    return ran_out


def _listed(space: Space, search: Search, seed: int) -> list[Recipe]:
    if search.method != "grid":
        numbers = Random(seed).sample(range(space.size), min(space.size, search.trials or TRIALS))
        return [space.recipe(number) for number in numbers]
    most = search.trials or (space.size if search.seconds else LARGEST_GRID)
    if space.size > most:
        raise StudyError(
            f"models: the values listed for {space.model.name} make {space.size:,} combinations, and at most {most:,} "
            "are tried. List fewer, raise search.trials, or set 'search: random' or 'search: bayes'."
        )
    return [space.recipe(number) for number in range(space.size)]


def _in_turn(recipes: list[Recipe], judge: Judge, deadline: float) -> bool:
    for start in range(0, len(recipes), BATCH):
        if start and monotonic() > deadline:
            return True
        judge(recipes[start : start + BATCH])
    return False


def _guided(space: Space, trials: int, judge: Judge, seed: int, deadline: float) -> bool:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=max(BATCH, trials // 3))
    guide = optuna.create_study(direction="maximize", sampler=sampler)
    merits: dict[str, float | None] = {}
    # The sampler comes back to good combinations. These are not fitted twice, and do not count as trials.
    while len(merits) < trials and len(guide.trials) < 5 * trials:
        if merits and monotonic() > deadline:
            return True
        asked = [guide.ask() for _ in range(min(BATCH, trials - len(merits)))]
        recipes = [_suggested(space, trial) for trial in asked]
        fresh = {recipe.name: recipe for recipe in recipes if recipe.name not in merits}
        merits |= zip(fresh, judge(list(fresh.values())), strict=True)
        for trial, recipe in zip(asked, recipes, strict=True):
            merit = merits[recipe.name]
            guide.tell(trial, float("-inf") if merit is None else merit)
    return False


def _suggested(space: Space, trial: Any) -> Recipe:
    """Numbers are suggested by their rank, so that the sampler knows which are neighbours."""
    params = {}
    for name, values in space.grid.items():
        if all(isinstance(value, int | float) for value in values):
            params[name] = sorted(values)[trial.suggest_int(name, 0, len(values) - 1)]
        else:
            params[name] = values[trial.suggest_categorical(name, range(len(values)))]
    return Recipe(space.model, params, space.varied)
