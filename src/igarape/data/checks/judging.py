"""Running rules on a table, whole or a block of rows at a time."""

import gc
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from igarape.data.blocks import Blocks
from igarape.data.checks.rules import CompiledCheck
from igarape.data.checks.suite import ExpectationResult, run_suite
from igarape.data.reading.lone_sentinels import with_lone_sentinels

BLOCKS_UNCOLLECTED = 16
"""The library's objects hold each block in cycles, which only a collection frees."""
_NO_ROWS = np.array([], dtype=np.int64)


@dataclass(frozen=True)
class Judged:
    rule: CompiledCheck
    result: ExpectationResult
    offenders: np.ndarray
    """The index labels of the rows that break the rule."""


def judge(table: pd.DataFrame, rules: Sequence[CompiledCheck]) -> list[Judged]:
    return [
        Judged(
            replace(rule, views={}),
            result,
            table.index.take(result.positions).to_numpy("int64") if len(result.positions) else _NO_ROWS,
        )
        for rule, result in zip(rules, _run(table, rules), strict=True)
    ]


def judge_in_blocks(table: Blocks, rules_of: Callable[[pd.DataFrame], list[CompiledCheck]]) -> list[Judged]:
    """A rule about each row sees a block at a time. Any other gets its own columns whole."""
    rules = [replace(rule, views={}) for rule in rules_of(table.first())]
    # One that cannot be applied at all says so of any block.
    by_block = [at for at, rule in enumerate(rules) if rule.row_wise or not (rule.expectation or rule.columns)]
    others = [at for at in range(len(rules)) if at not in by_block]

    def judged(rows: pd.DataFrame, places: list[int]) -> list[Judged]:
        own = rules_of(rows)
        return judge(rows, [own[at] for at in places])

    def columns_of(places: list[int]) -> list[str] | None:
        whole = any(rules[at].verbatim or not rules[at].expectation for at in places)
        return None if whole else list(dict.fromkeys(name for at in places for name in rules[at].columns))

    parts = []
    with ExitStack() as stack:
        for block in table.read(columns_of(by_block)) if by_block else ():
            parts.append(judged(block, by_block))
            if len(parts) == 2:  # The libraries have loaded, and a collection need not go through them.
                gc.freeze()
                stack.callback(gc.unfreeze)
            if len(parts) % BLOCKS_UNCOLLECTED == 0:
                gc.collect()
    found = dict(zip(by_block, map(_merged, zip(*parts, strict=True)), strict=True))
    found |= zip(others, judged(table.whole(columns_of(others)), others), strict=True)
    return [found[at] for at in range(len(rules))]


def _merged(parts: Sequence[Judged]) -> Judged:
    """A block in which the column is blank has nothing to say, unless all are so."""
    telling = [each for each in parts if each.rule.examined or not each.rule.expectation] or parts[:1]
    if broken := next((each for each in telling if each.result.error or not each.rule.expectation), None):
        return broken
    offenders, examined = (
        np.concatenate([each.offenders for each in telling]),
        sum(each.rule.examined for each in telling),
    )
    details = {"unexpected_count": len(offenders)} if len(offenders) else {}
    result = ExpectationResult(all(each.result.success for each in telling), offenders, details=details)
    return Judged(replace(telling[0].rule, examined=examined), result, offenders)


def _run(table: pd.DataFrame, rules: Sequence[CompiledCheck]) -> list[ExpectationResult]:
    """Our own rules get only the columns that they examine, as they need them."""
    views = {name: values.array for rule in rules for name, values in rule.views.items()}
    frames = {False: pd.DataFrame(views, index=pd.RangeIndex(len(table)), copy=False)}
    if any(rule.verbatim for rule in rules):
        frames[True] = with_lone_sentinels(table).reset_index(drop=True)
    results: dict[int, ExpectationResult] = {}
    for verbatim, frame in frames.items():
        due = {at: rule.expectation for at, rule in enumerate(rules) if rule.expectation and rule.verbatim == verbatim}
        results |= zip(due, run_suite(frame, list(due.values())), strict=True)
    return [results.get(at, ExpectationResult(False, _NO_ROWS)) for at in range(len(rules))]
