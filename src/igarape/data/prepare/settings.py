"""A study's `prepare` steps, and what can be told from them without any data."""

import inspect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import BeforeValidator, Field, create_model, model_serializer, model_validator

from igarape.core.discovery import subclasses_in
from igarape.core.errors import listed, nearest
from igarape.core.settings import Settings
from igarape.core.spellings import fold
from igarape.core.text import text
from igarape.data.prepare.action import Action, Forecast, Roles
from igarape.data.prepare.lineage import Lineage
from igarape.data.prepare.periodic import Periodic
from igarape.data.prepare.steps import join
from igarape.data.prepare.steps.dates import Timestamp
from igarape.data.prepare.steps.history import Lag, Rolling
from igarape.data.sources.settings import Source

ACTIONS = subclasses_in("igarape.data.prepare.steps", Action, "key")


class _Step(Settings):
    why: str | None = None
    """The reason for the step, which the report shows beside what it did."""

    @model_validator(mode="before")
    @classmethod
    def _names_one_action(cls, value: Any) -> Any:
        if isinstance(value, str):
            value = {value: None}
        if not isinstance(value, dict):
            return value
        keys = [str(key) for key in value if key != "why"]
        if len(keys) > 1 and keys[0] in ACTIONS:
            raise ValueError(
                text(
                    "One step holds {keys}. Start each step with its own dash, and indent its settings under its "
                    "name. Only `why` may stand beside the name.",
                    keys=listed(keys),
                )
            )
        if not keys:
            raise ValueError(
                text("This step does nothing. Choose from: {actions}.", actions=listed(ACTIONS, most=len(ACTIONS)))
            )
        if keys[0] not in ACTIONS:
            raise ValueError(text("There is no step '{step}'. {hint}", step=keys[0], hint=nearest(keys[0], ACTIONS)))
        return value

    @model_serializer(mode="wrap")
    def _only_what_is_set(self, dump: Any) -> dict[str, Any]:
        return {key: value for key, value in dump(self).items() if value is not None}

    @property
    def action(self) -> Action:
        return next(action for key in ACTIONS if (action := getattr(self, key)) is not None)

    def with_roles(self, roles: Roles) -> Self:
        return self.model_copy(update={self.action.key: self.action.with_roles(roles)})


def _expand(setting: str, value: object) -> object:
    if value is None or value is True:
        return {}
    return value if isinstance(value, dict | Action) else {setting: value}


def _field(action: Any) -> tuple[Any, Any]:
    annotation = action
    if action.shorthand:
        setting, plain = action.shorthand
        annotation = Annotated[
            action, BeforeValidator(partial(_expand, setting), json_schema_input_type=action | plain)
        ]
    return annotation, Field(None, description=inspect.getdoc(action))


if TYPE_CHECKING:
    Step = _Step
else:
    Step = create_model(
        "Step",
        __base__=_Step,
        __module__=__name__,
        __doc__="One preparation step: its name and its settings, with an optional `why`.",
        **{key: _field(action) for key, action in ACTIONS.items()},
    )
    vars(join)["Step"] = Step


def with_roles(steps: Sequence[Step], roles: Roles) -> list[Step]:
    """Return the steps with what they leave out taken from the study, and with no window that holds the target."""
    steps = list(_in_the_same_weeks(step.with_roles(roles) for step in steps))
    if roles.target is None:
        return steps
    lineage = Lineage([step.action for step in steps], roles.target)
    return [
        step.model_copy(update={Rolling.key: step.action.without_now_in(lineage.leaking(number))})
        if isinstance(step.action, Rolling)
        else step
        for number, step in enumerate(steps)
    ]


def _in_the_same_weeks(steps: Iterable[Step]) -> Iterator[Step]:
    """Let `resample` count weeks as the `timestamp` step did that made its dates."""
    made: dict[str, object] = {}
    for step in steps:
        action = step.action
        made = {fold(after): weeks for name, weeks in made.items() if (after := action.name_after(name))}
        if isinstance(action, Timestamp):
            made[fold(action.into or "time")] = action.weeks
        inherits = isinstance(action, Periodic) and "weeks" not in action.model_fields_set
        if inherits and (weeks := made.get(fold(vars(action)["time"] or ""))):
            yield step.model_copy(update={action.key: action.model_copy(update={"weeks": weeks})})
        else:
            yield step


def side_name(number: int) -> str:
    """Name the table that the step of this number, counted from 1, joins."""
    return f"join-{number}"


def joined_sources(steps: Sequence[Step]) -> dict[str, Source]:
    """Return the sources that the steps join, under the names by which `apply_steps` expects their tables.

    Those that a joined table's own steps need come under its name, as `join-2-join-1`.
    """
    sources: dict[str, Source] = {}
    for number, step in enumerate(steps, 1):
        if source := step.action.side_source():
            own = joined_sources(step.action.side_steps())
            sources |= {side_name(number): source} | {f"{side_name(number)}-{name}": each for name, each in own.items()}
    return sources


def forecast_of(steps: Sequence[Step], target: str | None) -> Forecast | None:
    """Return how the steps look ahead to make `target`, if they do."""
    ahead = looking_ahead(steps)
    found = next((forecast for name, forecast in ahead.items() if target and fold(name) == fold(target)), None)
    if found is None:
        return None
    moments = [forecast.moment for forecast in ahead.values() if forecast.moment]
    return replace(found, hidden=tuple(dict.fromkeys([*moments, *ahead])))


def looking_ahead(steps: Sequence[Step]) -> dict[str, Forecast]:
    """Return the prepared table's columns that are read or made from later rows."""
    return reduce(_follow, (step.action for step in steps), {})


def _follow(ahead: dict[str, Forecast], action: Action) -> dict[str, Forecast]:
    """Return the columns that look ahead after `action`, given those that did before it."""
    if (stack := action.stacks(ahead)) and stack[0]:
        return _stacked(ahead, *stack)
    made = action.makes()
    replaced = {fold(name) for name in made}

    def survivor(column: str | None) -> str | None:
        name = action.name_after(column) if column else None
        return None if name is None or (name == column and fold(name) in replaced) else name

    after = {
        name: replace(each, now=survivor(each.now), moment=survivor(each.moment), horizon=survivor(each.horizon))
        for column, each in ahead.items()
        if (name := survivor(column))
    }
    for name, sources in made.items():
        read = {fold(source) for source in sources}
        horizons = [forecast for column, forecast in (ahead | after).items() if fold(column) in read]
        if horizons and name not in after:
            after[name] = replace(max(horizons, key=_reach), now=None)
    return after | action.forecasts()


def _stacked(ahead: dict[str, Forecast], stacked: list[str], names: str, values: str) -> dict[str, Forecast]:
    """Return the columns that look ahead once the `stacked` ones are rows of the column `values`."""
    parts = [ahead[name] for name in stacked]
    whole = replace(
        max(parts, key=_reach),
        now=parts[0].now if len({part.now for part in parts}) == 1 else None,
        moment=parts[0].moment if len(parts) == 1 else None,
        horizon=names,
        melted=tuple((name, part.ahead, part.unit) for name, part in zip(stacked, parts, strict=True)),
    )
    # The stacked columns are gone, but stay listed so that their moments stay hidden.
    return ahead | {values: whole}


def unknown_yet(steps: Sequence[Step], target: str | None) -> set[str]:
    """Return the folded columns made from a `future` target, and from nearer than it looks ahead."""
    if (forecast := forecast_of(steps, target)) is None:
        return set()
    found = {fold(target)}
    for action in (step.action for step in steps):
        backs = [span for _ in action.columns for span in action.back] if isinstance(action, Lag) else []
        far = {
            name
            for name, back in zip(action.makes(), backs, strict=False)
            if _reach(Forecast(None, back.count, back.unit)) >= _reach(forecast)
        }
        found |= {
            fold(name)
            for name, sources in action.makes().items()
            if name not in far and found & set(map(fold, sources))
        }
    return found


def series_columns(steps: Sequence[Step], key: Sequence[str]) -> list[str]:
    """Return the prepared columns that may tell one series from another: the steps' groups, the key, a melt's names."""
    found: list[str] = []
    for action in (step.action for step in steps):
        found = [after for name in found if (after := action.name_after(name))]
        found += getattr(action, "group", None) or ()
        found += stack[1:2] if (stack := action.stacks(())) else ()
    return list(dict.fromkeys([*found, *key]))


def _reach(forecast: Forecast) -> float:
    days = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 31, "year": 372}
    return forecast.ahead * days[forecast.unit]
