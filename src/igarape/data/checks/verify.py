"""Running a table's checks, and deciding what follows from each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from igarape.core.findings import Finding, warning
from igarape.core.names import find_column
from igarape.core.text import LIST_LENGTH, Label, Text, joined, text
from igarape.data.blocks import Blocks
from igarape.data.checks.judging import Judged, judge, judge_in_blocks
from igarape.data.checks.outcome import CheckOutcome
from igarape.data.checks.rules import CompiledCheck, own_rules, standing_rules
from igarape.data.checks.saved import saved_results
from igarape.data.checks.settings import Check
from igarape.data.reading.lone_sentinels import with_lone_sentinels

MOST_OFFENDING = 100_000
LONGEST_VALUE = 60


@dataclass(frozen=True)
class Verdict:
    outcomes: list[CheckOutcome]
    failure: Text | None
    """The whole message, when a check stops the run."""
    dropped: np.ndarray
    """The index labels of the rows to drop."""
    offending: pd.DataFrame
    """The first `MOST_OFFENDING` rows that fail each check, after the check's description and the row's number."""
    findings: list[Finding]
    report: dict[str, Any]
    """The results as Great Expectations saves them, in terms of the table's own columns."""


def verify(
    table: pd.DataFrame | Blocks,
    checks: Sequence[Check],
    *,
    required: Sequence[str],
    target: str | None,
    where: Label,
    today: date,
) -> Verdict:
    """Examine `table`, which messages call `where`. A row's number is its index label plus one."""

    def rules_of(rows: pd.DataFrame) -> list[CompiledCheck]:
        return [
            *standing_rules(rows, required, target),
            *(rule for each in checks for rule in own_rules(rows, each, today)),
        ]

    if isinstance(table, Blocks):
        judged = judge_in_blocks(table, rules_of)
    else:
        judged, table = judge(table, rules_of(table)), Blocks.of(table)
    judged, dropped = _dropping(table, judged)
    kept = [each.offenders[:MOST_OFFENDING] for each in judged]
    written = with_lone_sentinels(table.at(np.concatenate(kept)))
    outcomes = [_outcome(written, table.rows, each) for each in judged]
    if len(dropped) and (emptied := _left_unusable(table, dropped, target)):
        outcomes.append(emptied)
    descriptions = pd.array([each.rule.description.say() for each in judged], dtype="str").repeat(list(map(len, kept)))
    return Verdict(
        outcomes=outcomes,
        failure=_failure(outcomes if table.rows else outcomes[:1], where),
        dropped=dropped,
        offending=numbered(written.loc[np.concatenate(kept)], check=descriptions),
        findings=[_finding(outcome) for outcome in outcomes if not outcome.passed and outcome.action != "stop"],
        report=saved_results([each.rule for each in judged], [each.result for each in judged]),
    )


def _dropping(table: Blocks, judged: list[Judged]) -> tuple[list[Judged], np.ndarray]:
    """Return the rules with the offenders that count, and the labels of the rows to drop.

    Repeats are dropped last, so that the copy which is spared is one that the other checks keep.
    """
    judged, dropped = list(judged), np.empty(0, np.int64)
    for place, each in sorted(enumerate(judged), key=lambda entry: entry[1].rule.spares_first):
        if each.rule.action == "drop":
            if each.rule.spares_first:
                left = table.at(each.offenders[~np.isin(each.offenders, dropped)], list(each.rule.columns))
                judged[place] = replace(each, offenders=left.index[left.duplicated()].to_numpy())
            dropped = np.union1d(dropped, judged[place].offenders)
    return judged, dropped


def _outcome(offending: pd.DataFrame, rows: int, judged: Judged) -> CheckOutcome:
    """`offending` has at least the rule's first offenders, of the table's `rows`."""
    rule, result, offenders = judged.rule, judged.result, judged.offenders
    examples = [_example(offending, rule.columns, label) for label in offenders[:LIST_LENGTH]]
    action, problem = rule.action, None
    if rule.expectation and rule.columns and not rule.examined:
        problem = text("{n} of {n} values are missing, so nothing was checked", n=rows)
    elif result.error or not rule.expectation:
        problem = text("it could not be checked: {error}", error=result.error) if result.error else rule.problem
        action = "stop" if action == "drop" else action  # the rows that it should drop would otherwise get through
    elif len(offenders):
        problem = _offence(examples, len(offenders), rule.examined)
    elif rule.verbatim and not result.success:
        problem = text("it found {value}", value=_shortened(str(result.details.get("observed_value"))))
        action = "stop" if action == "drop" else action  # it names no rows to drop
    elif not (result.success or len(result.positions)):
        problem = rule.problem
    passed = problem is None and (result.success or len(result.positions) > 0)
    return CheckOutcome(rule.description, passed, action, rule.examined, len(offenders), examples, problem)


def _example(table: pd.DataFrame, columns: Sequence[str], label: int) -> Text:
    row, values = int(label) + 1, [table[column].loc[label] for column in columns]
    if all(pd.isna(value) for value in values):
        return text("row {row}", row=row)
    shown = [f"'{_shortened(value)}'" if isinstance(value, str) else value for value in values]
    return text("row {row} ({values:.15g})", row=row, values=shown)


def _shortened(value: str) -> str:
    one_line = value.replace("\r", "\\r").replace("\n", "\\n")
    return one_line if len(one_line) <= LONGEST_VALUE else one_line[:LONGEST_VALUE] + "…"


def _offence(examples: list[Text], failed: int, examined: int) -> Text:
    shown = text("{shown} and {rest} more", shown=examples, rest=failed - len(examples))
    rows = shown if failed > len(examples) else examples
    return text("not so in {failed} of {examined:row|rows}: {rows}", failed=failed, examined=examined, rows=rows)


def _left_unusable(table: Blocks, dropped: np.ndarray, target: str | None) -> CheckOutcome | None:
    """The suite saw the table before any row was dropped."""
    column = find_column(target, table.first().columns) if target else None
    if len(dropped) == table.rows:
        problem = text("the checks drop all {n:row|rows}", n=table.rows)
    elif column and table.whole([column])[column].drop(dropped).nunique() < 2:
        problem = text("the rows that are left have fewer than two values of {column}", column=column)
    else:
        return None
    return CheckOutcome(text("Usable rows are left after dropping"), False, "stop", table.rows, 0, problem=problem)


def _finding(outcome: CheckOutcome) -> Finding:
    if outcome.action == "drop" and outcome.failed:
        return warning(
            "rows_dropped",
            "Dropped {n:row|rows} by the check “{check}”: {rows}{more}",
            n=outcome.failed,
            check=outcome.description,
            rows=outcome.examples,
            more="…" if outcome.failed > len(outcome.examples) else ".",
        )
    return warning(
        "check_failed", "The check “{check}” failed: {problem}.", check=outcome.description, problem=outcome.problem
    )


def _failure(outcomes: Sequence[CheckOutcome], where: Label) -> Text | None:
    stops = [outcome for outcome in outcomes if not outcome.passed and outcome.action == "stop"]
    if not stops:
        return None
    advice = text("Mend the data or the study.")
    if any(outcome.failed for outcome in stops):
        advice = text("Mend the data, or give the check 'on_fail: drop' or 'on_fail: warn'.")
    failed = [text("{check}: {problem}.", check=each.description, problem=each.problem) for each in stops]
    return joined(joined(text("The checks of {where} failed.", where=where), *failed, by="\n  "), advice, by="\n")


def numbered(rows: pd.DataFrame, **others: Any) -> pd.DataFrame:
    """Put each row's number first, and before it any `others`, under names that the table does not have."""
    rows = rows.copy(deep=False)
    for name, values in {"row": rows.index + 1, **others}.items():
        while name in rows:
            name += "_"
        rows.insert(0, name, values)
    return rows.reset_index(drop=True)
