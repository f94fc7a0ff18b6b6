"""Taking a table that is too large to hold through its first steps, a block of rows at a time.

Those are the steps that see one row at a time, and then a `resample`. What they leave must fit in memory.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import pairwise, takewhile
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from igarape.core.findings import Finding, added_up
from igarape.core.row_hashes import hash_rows, mix
from igarape.core.threads import in_order
from igarape.data.blocks import Blocks, as_arrow, stacked
from igarape.data.prepare.action import Action
from igarape.data.prepare.context import Place, StepContext, Tally
from igarape.data.prepare.periodic import Periodic
from igarape.data.prepare.resampling import resample
from igarape.data.prepare.timeline import Timeline, moments_of, period_numbers, time_column
from igarape.data.reading.capacity import require_room
from igarape.storage.packing import packed
from igarape.storage.spill import Spill

BUCKETS, BLOCKS_MAPPED = 256, 16
PART_BYTES = 20 << 20
"""About how much of the rows is summarised at once."""


@dataclass(frozen=True)
class _Block:
    """A block after the steps."""

    findings: list[list[Finding]]
    """Those of each step that it had rows for."""
    tallies: list[Tally]
    rows: pa.Table | None
    """Packed."""
    schema: pa.Schema
    size: int
    """The types and the bytes of its rows, unpacked."""
    like: pd.DataFrame
    """Its columns, with no rows."""
    edges: np.ndarray
    """Before a `resample`, where each bucket's rows begin and the last one's end."""
    second_hour: pd.Index


def apply_blockwise(
    table: Blocks, actions: Sequence[Action], places: Sequence[Place], work: StepContext, spill: Spill
) -> list[Callable[[StepContext], None]]:
    """Leave in `work.table` what the first steps make, and return for each of them what accounts for it."""
    first = list(takewhile(lambda action: action.row_wise, actions))
    after = actions[len(first)] if len(first) < len(actions) else None
    periodic = after if isinstance(after, Periodic) else None
    blocks = list(in_order(partial(_through, first, places, periodic, work, spill), table))
    accounts: list[Callable[[StepContext], None]] = [partial(_account, blocks, at) for at in range(len(first))]
    if not (left := [block for block in blocks if block.rows is not None]):
        return accounts  # One of them says that it drops every row.
    work.table, tables = left[0].like, [(block.rows, block.schema) for block in left if block.rows is not None]
    work.second_hour = reduce(pd.Index.union, (block.second_hour for block in left))
    total, size = sum(len(each) for each, _ in tables), sum(block.size for block in left)
    if periodic is None:
        require_room((total, work.table.shape[1]), size, work.memory)
        work.table = stacked([each.cast(schema) for each, schema in tables], work.table).copy()
        return accounts
    context = replace(work, place=places[len(first)])

    def through(made: Callable[[Timeline], Any], buckets: tuple[int, int]) -> Any:
        spans = [block.edges[list(buckets)] for block in left]
        if not periodic.counts_events:  # A series is never cut.
            rows = int(np.diff(spans).sum())
            require_room((rows, context.table.shape[1]), size * rows // total, work.memory)
        part = []
        for number, ((each, schema), span) in enumerate(zip(tables, spans, strict=True)):
            part.append(each.take(np.arange(*span)).cast(schema))  # a copy, so that the pages can go
            if number % BLOCKS_MAPPED == 0:
                spill.release()
        whole = replace(context, table=stacked(part, context.table))
        return made(Timeline(periodic, whole, [periodic.every], measured=False))

    edges = np.linspace(0, BUCKETS, min(BUCKETS, size // PART_BYTES + 1) + 1).astype(int).tolist()
    return [
        *accounts,
        partial(resample, periodic, parts=lambda made: in_order(partial(through, made), pairwise(edges))),
    ]


def _through(
    actions: Sequence[Action],
    places: Sequence[Place],
    periodic: Periodic | None,
    whole: StepContext,
    spill: Spill,
    rows: pd.DataFrame,
) -> _Block:
    work = replace(whole, table=rows.copy(deep=False), tallies=[])
    findings: list[list[Finding]] = []
    work.table.attrs = {}
    for action, place in zip(actions, places, strict=False):
        if len(work.table):
            findings.append([])
            work.place, work.findings = place, findings[-1]
            action.apply(work)
    tallies = work.tallies or []
    edges, like = np.empty(0, int), work.table.take([])  # A slice would hold on to all the texts.
    if not len(work.table):
        return _Block(findings, tallies, None, pa.schema([]), 0, like, edges, work.second_hour)
    left = packed(plain := as_arrow(work.table))
    if periodic:
        work.place = places[len(actions)]
        buckets = _buckets(periodic, work)
        left = left.take(np.argsort(buckets, kind="stable"))
        edges = np.append(0, np.bincount(buckets, minlength=BUCKETS).cumsum())
    return _Block(findings, tallies, spill.keep(left), plain.schema, plain.nbytes, like, edges, work.second_hour)


def _buckets(step: Periodic, work: StepContext) -> np.ndarray:
    """Return a number for each row, which is the same for a series' readings, and for its events in one period."""
    series = hash_rows(work.table, work.columns(step.group or ()))
    if step.counts_events:
        moments = moments_of(time_column(step.time, work), work, [step.every])
        with np.errstate(invalid="ignore"):  # a row with no time
            series = series + period_numbers(moments, step.every, step.weeks).astype(np.uint64)
    return mix(series).astype(np.uint8)


def _account(blocks: Sequence[_Block], at: int, work: StepContext) -> None:
    """Say of all the blocks together what the step at this position would have said of the whole table."""
    reached = [block for block in blocks if at < len(block.findings)]
    for finding in added_up(finding for block in reached for finding in block.findings[at]):
        work.say_once(finding)
    work.settle(tally for block in blocks for tally in block.tallies if tally.place.number == at + 1)
