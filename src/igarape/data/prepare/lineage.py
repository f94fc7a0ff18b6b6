"""Which of the source's columns each prepared column is made from, and whether from their past, present or future."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from igarape.core.durations import Duration
from igarape.core.spellings import fold
from igarape.data.prepare.action import Action, AlongTime
from igarape.data.prepare.steps.derive import Derive
from igarape.data.prepare.steps.future import Future
from igarape.data.prepare.steps.history import Lag, Rolling
from igarape.data.prepare.steps.join import Join
from igarape.data.prepare.steps.resample import Resample
from igarape.data.prepare.steps.reshape import Melt


class Provenance(NamedTuple):
    column: str
    when: Literal["past", "now", "future"] = "now"


class Lineage:
    """Follows the steps without any data. A `python` step is taken to leave the columns as they are."""

    def __init__(self, actions: Sequence[Action], target: str) -> None:
        along = [action for action in actions if isinstance(action, AlongTime)]
        self._axes = {fold(name) for action in along for name in (action.time, *(action.group or ())) if name}
        read = [name for action in actions for sources in action.makes().values() for name in sources]
        self._origins = {fold(name): {Provenance(fold(name))} for name in (target, *read)}
        self._windows: dict[int, dict[str, set[Provenance]]] = {}
        for number, action in enumerate(actions):
            self._follow(number, action)
        self._target = fold(target)
        origins = self._origins[self._target]
        ahead = {origin for origin in origins if origin.when == "future"}
        self._forecast = bool(ahead)
        self._unknown = ahead or {origin for origin in origins if origin.when == "now"}
        """What the target is made from that is not known when it is predicted."""

    @property
    def present_origins(self) -> set[str]:
        """The source's columns whose present values make the target; none in a forecast."""
        return set() if self._forecast else {origin.column for origin in self._unknown}

    def leaking(self, number: int) -> set[str]:
        """Return the windows of the step at this position that would hold part of the target in their present.

        A window that the target is itself made from is not among them.
        """
        in_target = {origin.column for origin in self._origins[self._target]}
        windows = self._windows.get(number, {})
        return {name for name, held in windows.items() if held & self._unknown and _new(number, name) not in in_target}

    def is_history(self, column: str) -> bool:
        """Tell whether a prepared column holds earlier values of the target, or a forecast's present one."""
        origins, own = self._origins.get(fold(column), set()), {origin.column for origin in self._unknown}
        if fold(column) == self._target or any(origin.when == "future" for origin in origins):
            return False
        return any(origin.column in own and (self._forecast or origin.when == "past") for origin in origins)

    def _follow(self, number: int, action: Action) -> None:
        before, made = self._origins, action.makes()
        gone = {name for name in before if action.name_after(name) != name}
        if isinstance(action, Melt):
            gone = set(map(fold, action.columns)) if action.columns else set(before) - set(map(fold, action.keep or ()))
            made = {action.values: list(gone)}
        # A later column under the name of one that is gone is another column.
        after = self._origins = before | {name: {Provenance(_new(number, f"other {name}"))} for name in gone}
        for name, sources in made.items():
            known = after if isinstance(action, Derive) else before
            read = set() if isinstance(action, Join) else set(map(fold, sources)) - self._axes
            origins = {origin for source in read for origin in known.get(source, ())}
            past = {
                Provenance(column, "past") if when == "now" else Provenance(column, when) for column, when in origins
            }
            if isinstance(action, Rolling):
                self._windows.setdefault(number, {})[name] = origins
                origins = past | (origins if action.holds_now(name) else set()) | {Provenance(_new(number, name))}
            elif isinstance(action, Lag):
                origins = past
            elif isinstance(action, Future):
                origins = {Provenance(origin.column, "future") for origin in origins}
            after[fold(name)] = origins or {Provenance(_new(number, name))}


def _new(number: int, name: str) -> str:
    """Name an origin that a step brings in. Folded names have no spaces, so it is no column's."""
    return f"{number} {name}"


def overlapping(actions: Sequence[Action], target: str) -> set[str]:
    """Return the folded names of lags and windows of the target's source that a `resample` brought into its period.

    Yesterday's rain is past for a day, but summed by week it holds six days of that week's own.
    """
    # The minutes from each column's latest reading of that source to its row's time; negative if it comes later.
    age: dict[str, float] = dict.fromkeys(Lineage(actions, target).present_origins, 0)
    for action in actions:
        known = age if isinstance(action, Derive) else dict(age)
        for name, sources in action.makes().items():
            if ages := [known[fold(source)] for source in sources if fold(source) in known]:
                age[fold(name)] = _aged(min(ages), action, name)
            else:
                age.pop(fold(name), None)
    return {name for name, minutes in age.items() if minutes < 0} - {fold(target)}


def _aged(minutes: float, action: Action, name: str) -> float:
    def length(span: Duration) -> float:
        return span.minutes or span.months * 30 * 1440

    if isinstance(action, Lag):
        return minutes + length(next(span for span in action.back if name.endswith(f"_{span.in_name}_ago")))
    if isinstance(action, Rolling):
        return minutes if action.holds_now(name) else max(minutes, 0) + 1
    if isinstance(action, Resample) and minutes > 0 and not action.columns[name].lstrip().lower().startswith("first"):
        return minutes - length(action.every)
    return minutes


def sources_of(names: Sequence[str], actions: Sequence[Action]) -> set[str]:
    """Return these columns and all that the steps make them from, folded."""
    found = set(map(fold, names))
    for action in reversed(actions):
        for name, sources in reversed(action.makes().items()):
            if fold(name) in found:
                found.update(map(fold, sources))
    return found
