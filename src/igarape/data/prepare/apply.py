"""Running a study's steps on its source, or on a file given to `predict`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from igarape.core.errors import DataError, nearest
from igarape.core.findings import Finding, RowCount, note, warning
from igarape.core.names import find_column
from igarape.core.spellings import fold
from igarape.core.text import Text, joined, text
from igarape.data.blocks import Blocks
from igarape.data.prepare.action import Action, AlongTime
from igarape.data.prepare.blockwise import apply_blockwise
from igarape.data.prepare.context import Lacking, Place, StepContext, Tally
from igarape.data.prepare.facts import SeriesFacts
from igarape.data.prepare.lineage import Lineage, sources_of
from igarape.data.prepare.settings import Step, side_name
from igarape.data.prepare.steps.outliers import Fences
from igarape.data.reading.offsets import SECOND_HOUR
from igarape.storage.spill import Spill

_OFTEN = 0.2
"""A model was scored with the fill of a column that is missing in this share of the latest rows."""
_LATEST = 0.2


@dataclass(frozen=True)
class Prepared:
    table: pd.DataFrame
    findings: list[Finding]
    counts: list[RowCount]
    """One for each step that changed the rows."""
    aligned: bool
    """Whether the index still names the input's rows."""
    notes: pd.Series
    """When predicting: a remark or "" for each row of `table` and, where aligned, for the rows that were dropped."""
    unusable: pd.Series
    """When predicting: for each row of `table`, whether it holds too little to predict from."""
    facts: SeriesFacts | None
    """What training settled, for `predict` to be given."""
    side_columns: list[list[str]]
    """For each step, the columns of the table that it joins."""
    tallies: list[Tally]
    """For a `block`: what is missing from `findings` until it is given to `findings_of`, with the other blocks'."""


def apply_steps(
    table: pd.DataFrame | Blocks,
    steps: Sequence[Step],
    *,
    lookup_tables: Mapping[str, pd.DataFrame],
    code: Mapping[str, str],
    predicting: bool = False,
    needed: Sequence[str] = (),
    target: str | None = None,
    memory: int | None = None,
    facts: SeriesFacts | None = None,
    merged_labels: Mapping[str, list[str]] | None = None,
    fences: Fences | None = None,
    spill: Spill | None = None,
    block: bool = False,
    checks: Callable[[Sequence[Action], StepContext], None] | None = None,
) -> Prepared:
    """Apply the steps in order. `lookup_tables` are those of `joined_sources`, and `code` is from `collect`.

    When predicting, whatever cannot be made from the file's columns is skipped, unless it is among `needed`: the
    prepared columns that the model reads. A filter then passes over the rows whose `target` is still blank.
    `memory` is the bytes that a growing table may take; left out, what the computer has free. `facts` is what
    training returned; without it, `predict` measures the spacing on its own file and counts time by the calendar.
    `merged_labels` is from `unify_labels`: a step may name those labels by any of their spellings. `fences` is from
    `learn_fences`; without it, outlier steps apply only their stated bounds.

    In training, a large table comes as `Blocks`, with a `spill`. It then need not fit until the first steps are done.
    When predicting, each `block` comes by itself, and what `checks` drops is kept from others' windows.
    """
    blocks, table = (table, table.first()) if isinstance(table, Blocks) else (None, table)
    work = StepContext(table.copy(deep=False), code, predicting, target, memory, facts if predicting else SeriesFacts())
    work.merged_labels, work.tallies = merged_labels or {}, [] if block else None
    work.second_hour = pd.Index(table.attrs.get(SECOND_HOUR, []), dtype="int64")
    work.table.attrs = {}  # What reading noted of single cells does not hold for the steps' results.
    actions = [step.action for step in steps]
    if checks and any(action.reads_other_rows for action in actions):
        work.place = Place("checks", rows_matter=True)
        checks(actions, work)
    places, of_sides = [], []
    for number, step in enumerate(steps, 1):
        later, where = actions[number:], text("prepare, step {number} ({key})", number=number, key=step.action.key)
        side, said = _side(step, number, where, lookup_tables, work)
        rows_matter = any(action.reads_other_rows for action in later)
        places.append(
            Place(where, number, side, rows_matter, _wanted(needed, later), fences=(fences or {}).get(str(number), {}))
        )
        of_sides.append(said)
    begun = apply_blockwise(blocks, actions, places, work, spill) if blocks and spill else []
    for position, step in enumerate(steps):
        work.place = places[position]
        work.findings += of_sides[position]
        first = len(work.findings)
        if position < len(begun):
            begun[position](work)
        else:
            work = _run(step.action, work)
        if step.why and not predicting:
            work.findings[first:] = _explained(work.findings[first:], step, position + 1)
    _require(needed, work, table.columns)
    if work.facts and predicting:
        _withhold(unknown_history(work.table, work.facts, needed), work)
    elif work.facts and target:
        work.facts.history = _history(work.table, actions, target)
    rows = work.table.index
    return Prepared(
        work.table,
        work.findings,
        work.counts,
        work.aligned,
        notes=work.notes.reindex(table.index if predicting and work.aligned else rows, fill_value=""),
        unusable=pd.Series(rows.isin(work.unusable), index=rows),
        facts=work.facts,
        side_columns=[[] if place.side is None else list(place.side) for place in places],
        tallies=work.tallies or [],
    )


def findings_of(tallies: Iterable[Tally]) -> list[Finding]:
    """Return what the steps say of all the blocks of a file that was given to `predict`."""
    (work := StepContext(pd.DataFrame(), {}, predicting=True)).settle(tallies)
    return work.findings


def _side(
    step: Step, number: int, where: Text, lookup_tables: Mapping[str, pd.DataFrame], work: StepContext
) -> tuple[pd.DataFrame | None, list[Finding]]:
    """Return the table that a step joins, after its own steps, and their findings."""
    name, steps = side_name(number), step.action.side_steps()
    if name not in lookup_tables or not steps:
        return lookup_tables.get(name), []
    own = {each.removeprefix(f"{name}-"): table for each, table in lookup_tables.items() if each.startswith(f"{name}-")}
    try:
        side = apply_steps(lookup_tables[name], steps, lookup_tables=own, code=work.code, memory=work.memory)
    except DataError as error:
        raise DataError(joined(text("{where}, in the joined source", where=where), error, by=": ")) from None
    said = [] if work.predicting else side.findings
    return side.table, [replace(each, text=text("In the joined source: {finding}", finding=each.text)) for each in said]


def unknown_history(table: pd.DataFrame, facts: SeriesFacts, inputs: Iterable[str]) -> pd.DataFrame:
    """Return, for the model's inputs that hold the target's own history, which prepared rows lack them."""
    essential = set(map(fold, inputs)) & set(map(fold, facts.history))
    return table[[name for name in table.columns if fold(name) in essential]].isna()


def _history(table: pd.DataFrame, actions: Sequence[Action], target: str) -> list[str]:
    along = [action for action in actions if isinstance(action, AlongTime)]
    if not along or (outcome := find_column(target, table.columns)) is None:
        return []
    lineage, time = Lineage(actions, target), find_column(str(along[-1].time), table.columns)
    latest = table[outcome].notna()
    if time:
        latest &= table[time].where(latest).rank(method="max", pct=True) > 1 - _LATEST
    return [name for name in table.columns if lineage.is_history(name) and table[name][latest].isna().mean() < _OFTEN]


def _withhold(unknown: pd.DataFrame, work: StepContext) -> None:
    """A typical value in place of a series' own level would give a confident number that is about another time."""
    rows = unknown.any(axis=1) & ~work.table.index.isin(work.unusable)
    if not rows.any():
        return
    first = unknown.idxmax(axis=1)
    for name in first[rows].unique():
        work.mark(rows & (first == name), text("no prediction without '{column}'", column=name))
    work.unusable = work.unusable.union(work.table.index[rows])
    work.findings.append(
        warning(
            "history-unknown",
            "The target's own history ({columns}) is unknown in {n:row|rows}, and no fill can stand for it. Start the "
            "file earlier or fill its gaps; to see further ahead, train with a longer `future` or `lag`.",
            columns=list(unknown.columns[unknown[rows].any()]),
            n=int(rows.sum()),
        )
    )


def _run(action: Action, work: StepContext) -> StepContext:
    """Rows kept only for `predict`, such as a line of totals, may be the ones that a filter kept from this step."""
    attempt = replace(work, findings=list(work.findings), counts=list(work.counts))
    try:
        _apply(action, attempt)
    except DataError:
        spared = work.table.index.isin(work.spared)
        if spared.all() or not spared.any():
            raise
        work.table = work.table[~spared]
        _apply(action, work)
        return work
    return attempt


def _apply(action: Action, work: StepContext) -> None:
    try:
        action.apply(work)
    except Lacking as lack:
        if action.reshapes:
            raise work.error(
                text("the file has no column '{column}', which this step needs.", column=lack.column)
            ) from None
        work.forgo(action.makes(), lack.column)
        if not action.makes():
            work.cannot_drop(lack.column)


def _wanted(needed: Sequence[str], later: Sequence[Action]) -> frozenset[str] | None:
    """Trace the model's inputs back through the later steps."""
    if not needed or any(action.reshapes for action in later):
        return None
    return frozenset(sources_of(needed, later))


def _explained(findings: list[Finding], step: Step, number: int) -> list[Finding]:
    if not findings:
        name = step.action.key
        return [
            note("step-reason", "Preparation step {number} ({step}): {why}", number=number, step=name, why=step.why)
        ]
    first, *rest = findings
    return [replace(first, text=text("{finding} Reason: {why}", finding=first.text, why=step.why)), *rest]


def _require(needed: Sequence[str], work: StepContext, given: pd.Index) -> None:
    for name in needed:
        if find_column(name, work.table.columns) is None:
            cause = work.lacking.get(fold(name), name)
            said = {"column": cause, "hint": nearest(cause, given)}
            raise DataError(
                text("There is no column '{column}', which the model reads. {hint}", **said)
                if cause == name
                else text(
                    "There is no column '{column}', which is needed to make '{made}' for the model. {hint}",
                    made=name,
                    **said,
                )
            )
