"""Steps that bring earlier values of a series to each row."""

from typing import TYPE_CHECKING, Literal, Self

from pydantic import model_validator

from igarape.core.durations import Duration
from igarape.core.errors import nearest
from igarape.core.findings import warning
from igarape.core.settings import Column
from igarape.core.spellings import fold
from igarape.core.text import Text, text
from igarape.data.prepare.action import MOST_NEW_COLUMNS, AlongTime, Roles, SomeColumns, Spans
from igarape.data.prepare.coverage import Coverage, Minimum

if TYPE_CHECKING:
    import numpy as np

    from igarape.data.prepare.context import StepContext


class Lag(AlongTime):
    """Each column's value at an earlier time, as a column such as `rain_7_days_ago`."""

    key = "lag"
    reads_other_rows = True

    columns: SomeColumns
    """The columns to look up."""
    back: Spans
    """How far to look, such as `1 day` or `[1 month, 1 year]`."""

    def makes(self) -> dict[str, list[str]]:
        return {_lag_name(column, span): [column] for column in self.columns for span in self.back}

    def generated_names(self) -> dict[str, Text]:
        return {
            _lag_name(column, span): text("{amount} {span} earlier", amount=column, span=span.in_words())
            for column in self.columns
            for span in self.back
        }

    def apply(self, work: "StepContext") -> None:
        from igarape.data.prepare.cells import pick
        from igarape.data.prepare.timeline import Timeline

        _require_room(self.columns, self.back, work, "back")
        timeline = Timeline(self, work, self.back)
        timeline.refuse_repeats()
        timeline.explain(self.back)
        short = {}
        for span in dict.fromkeys(self.back):
            earlier = timeline.neighbours(span, -1)
            for column in self.columns:
                with work.making(name := _lag_name(column, span)):
                    work.add(name, pick(work.table[work.column(column)], earlier, work.table.index))
                    short[name] = earlier < 0
        _account(
            short, work, text("No row has another exactly that long before it. Use `resample` to even out the times.")
        )


def _lag_name(column: str, span: Duration) -> str:
    return f"{column}_{span.in_name}_ago"


class Rolling(AlongTime):
    """A statistic of each column over the time up to each row, as a column such as `rain_sum_7_days`."""

    key = "rolling"
    reads_other_rows = True

    columns: SomeColumns
    """The columns to summarise."""
    over: Spans
    """The window's length, such as `7 days` or `[7 days, 30 days]`."""
    statistic: Literal["mean", "sum", "min", "max", "median", "std", "count"] = "mean"
    """What to compute."""
    min_coverage: Coverage | None = None
    """The number or percentage of readings that a window needs. Left out: 100% for a sum, 0 for a count, else 50%."""
    include_now: bool | list[Column] | None = None
    """Whether the windows hold the row's own value, or the new columns that do. Left out: those do that would not give
    the target away."""

    @model_validator(mode="after")
    def _lists_its_own_windows(self) -> Self:
        for name in self.include_now if isinstance(self.include_now, list) else ():
            if fold(name) not in map(fold, self.makes()):
                raise ValueError(
                    text(
                        "`include_now` lists '{name}', which this step does not make. {hint}",
                        name=name,
                        hint=nearest(name, self.makes()),
                    )
                )
        return self

    def with_roles(self, roles: Roles) -> Self:
        step = super().with_roles(roles)
        if roles.target is None or fold(roles.target) not in map(fold, self.columns):
            return step
        if self.include_now:
            raise ValueError(
                text(
                    "a window of '{target}' that holds the row's own value gives the target away.", target=roles.target
                )
            )
        return step.model_copy(update={"include_now": False})

    def without_now_in(self, windows: set[str]) -> Self:
        """Return it with the row's own value left out of these windows, unless `include_now` was given.

        A stored study gives every key, if only as null, so its model keeps the windows that it was trained on.
        """
        if not windows or "include_now" in self.model_fields_set:
            return self
        return self.model_copy(update={"include_now": [name for name in self.makes() if name not in windows] or False})

    def holds_now(self, window: str) -> bool:
        if isinstance(self.include_now, list):
            return fold(window) in map(fold, self.include_now)
        return self.include_now is not False

    def makes(self) -> dict[str, list[str]]:
        return {self._name(column, span): [column] for column in self.columns for span in self.over}

    def generated_names(self) -> dict[str, Text]:
        return {
            self._name(column, span): self._in_words(column, span.in_words())
            for column in self.columns
            for span in self.over
        }

    def _in_words(self, column: str, span: Text) -> Text:
        return {
            "mean": text("{amount} (mean over {span})", amount=column, span=span),
            "sum": text("{amount} (total over {span})", amount=column, span=span),
            "min": text("{amount} (minimum over {span})", amount=column, span=span),
            "max": text("{amount} (maximum over {span})", amount=column, span=span),
            "median": text("{amount} (median over {span})", amount=column, span=span),
            "std": text("{amount} (standard deviation over {span})", amount=column, span=span),
            "count": text("{column} (readings over {span})", column=column, span=span),
        }[self.statistic]

    def _name(self, column: str, span: Duration) -> str:
        return f"{column}_{self.statistic}_{span.in_name}"

    def apply(self, work: "StepContext") -> None:
        import numpy as np

        from igarape.data.prepare.timeline import OTHER_SPACING, Timeline

        _require_room(self.columns, self.over, work, "over")
        timeline = Timeline(self, work, self.over)
        timeline.refuse_repeats()
        usual = {"sum": Minimum(100, percent=True), "count": Minimum(0)}.get(self.statistic, Minimum(50, percent=True))
        timeline.explain(self.over)
        if any(map(work.wants, self.makes())) and timeline.note_other_spacing():
            work.mark(timeline.placed, OTHER_SPACING)
        short = {}
        for span in dict.fromkeys(self.over):
            edges = timeline.calendar.shift(timeline.times, span, -1, onto_rows=False)
            opens = timeline.onto_late_rows(edges, span)
            names = {self._name(column, span): column for column in self.columns}
            for with_now in dict.fromkeys(map(self.holds_now, names)):
                bounds = timeline.position(opens, after=with_now), np.arange(len(edges)) + with_now
                needed = timeline.readings_needed(self.min_coverage or usual, edges, timeline.times, with_end=with_now)
                cut_short = timeline.begins_after(edges, inclusive=not with_now) & work.predicting
                for name in (name for name in names if self.holds_now(name) == with_now):
                    with work.making(name):
                        values = timeline.summarise(work.numbers(names[name]), self.statistic, bounds, needed)
                        work.add(name, values)
                        short[name] = (values.isna() | cut_short).to_numpy()
        _account(short, work, text("No window has enough readings. Lengthen it, or lower `min_coverage`."))


def _require_room(columns: list[str], spans: list[Duration], work: "StepContext", key: str) -> None:
    """Refuse a step whose new columns, one for each column and span, would not fit."""
    from igarape.data.prepare.cells import text_bytes

    present, times = work.present(columns), len(set(spans))
    count, way_out = len(present) * times, text("List fewer `columns` or fewer spans under `{key}`", key=key)
    if count > MOST_NEW_COLUMNS:
        raise work.error(
            text(
                "it would make {count:,} columns, and the limit is {most:,}. {way_out}.",
                count=count,
                most=MOST_NEW_COLUMNS,
                way_out=way_out,
            )
        )
    work.require_room_to_add(count, times * sum(text_bytes(work.table[name]) for name in present), way_out)


def _account(short: dict[str, "np.ndarray"], work: "StepContext", advice: Text) -> None:
    """Say which rows have too little history. In training a few always do, at the start of each series."""
    import numpy as np

    if work.predicting:
        short = {name: rows for name, rows in short.items() if work.wants(name) and rows.any()}
        for name, rows in short.items():
            work.mark(rows, text("too little history for '{column}'", column=name))
    else:
        if empty := [name for name, rows in short.items() if rows.all()]:
            raise work.error(text("'{column}' would be empty. {advice}", column=empty[0], advice=advice))
        short = {name: rows for name, rows in short.items() if rows.mean() > 0.25}
    if short:
        work.findings.append(
            warning(
                "short-history",
                "There is too little history for {columns} in {n:row|rows} of {total}.",
                columns=list(short),
                n=int(np.logical_or.reduce(list(short.values())).sum()),
                total=len(work.table),
            )
        )
