"""Running a study's steps on its source, or on a file given to `predict`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from igarape.errors import DataError, nearest
from igarape.findings import Finding, RowCount, note
from igarape.names import find_column, fold
from igarape.prepare.action import Action
from igarape.prepare.settings import Step, side_name
from igarape.prepare.work import Lacking, Place, Work
from igarape.text import text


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


def apply_steps(
    table: pd.DataFrame,
    steps: Sequence[Step],
    *,
    sides: Mapping[str, pd.DataFrame],
    code: Mapping[str, str],
    predicting: bool = False,
    needed: Sequence[str] = (),
    target: str | None = None,
    memory: int | None = None,
) -> Prepared:
    """Apply the steps in order. `sides` holds the tables of `joined_sources`, and `code` is from `user_code.collect`.

    When predicting, whatever cannot be made from the file's columns is skipped, unless it is among `needed`: the
    prepared columns that the model reads. A filter then passes over the rows whose `target` is still blank.
    `memory` is the bytes that a growing table may take; left out, what the computer has free.
    """
    work = Work(table.copy(deep=False), code, predicting, target, memory)
    work.table.attrs = {}  # What reading noted of single cells does not hold for the steps' results.
    actions = [step.action for step in steps]
    for number, step in enumerate(steps, 1):
        later = actions[number:]
        work.place = Place(
            where=f"prepare, step {number} ({step.action.key})",
            side=sides.get(side_name(number)),
            rows_matter=any(action.reads_other_rows for action in later),
            wanted=_wanted(needed, later),
        )
        first = len(work.findings)
        work = _run(step.action, work)
        if step.why and not predicting:
            work.findings[first:] = _explained(work.findings[first:], step, number)
    _require(needed, work, table.columns)
    rows = work.table.index
    return Prepared(
        work.table,
        work.findings,
        work.counts,
        work.aligned,
        notes=work.notes.reindex(table.index if predicting and work.aligned else rows, fill_value=""),
        unusable=pd.Series(rows.isin(work.unusable), index=rows),
    )


def _run(action: Action, work: Work) -> Work:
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


def _apply(action: Action, work: Work) -> None:
    try:
        action.apply(work)
    except Lacking as lack:
        if action.reshapes:
            raise work.error(f"the file has no column '{lack.column}', which this step needs.") from None
        work.forgo(action.makes(), lack.column)
        if not action.makes():
            work.cannot_drop(lack.column)


def _wanted(needed: Sequence[str], later: Sequence[Action]) -> frozenset[str] | None:
    """Trace the model's inputs back through the later steps."""
    if not needed or any(action.reshapes for action in later):
        return None
    wanted = {fold(name) for name in needed}
    for action in reversed(later):
        for name, sources in reversed(action.makes().items()):
            if fold(name) in wanted:
                wanted.update(fold(source) for source in sources)
    return frozenset(wanted)


def _explained(findings: list[Finding], step: Step, number: int) -> list[Finding]:
    if not findings:
        name = step.action.key
        return [
            note("step-reason", "Preparation step {number} ({step}): {why}", number=number, step=name, why=step.why)
        ]
    first, *rest = findings
    return [replace(first, text=text("{finding} Reason: {why}", finding=first.text, why=step.why)), *rest]


def _require(needed: Sequence[str], work: Work, given: pd.Index) -> None:
    for name in needed:
        if find_column(name, work.table.columns) is None:
            cause = work.lacking.get(fold(name), name)
            use = "the model reads" if cause == name else f"is needed to make '{name}' for the model"
            raise DataError(f"There is no column '{cause}', which {use}. {nearest(cause, given)}")
