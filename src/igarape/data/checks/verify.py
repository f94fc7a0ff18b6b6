"""Running a table's checks, and deciding what follows from each."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from igarape.core.findings import Finding, warning
from igarape.core.names import find_column
from igarape.core.text import LIST_LENGTH, Label, Text, joined, text
from igarape.data.checks.outcome import CheckOutcome
from igarape.data.checks.rules import CompiledCheck, own_rules, standing_rules
from igarape.data.checks.saved import saved_results
from igarape.data.checks.settings import Check
from igarape.data.checks.suite import ExpectationResult, run_suite
from igarape.data.reading.lone_sentinels import with_lone_sentinels

MOST_OFFENDING = 100_000
LONGEST_VALUE = 60
_NO_ROWS = np.array([], dtype=np.int64)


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
    table: pd.DataFrame,
    checks: Sequence[Check],
    *,
    required: Sequence[str],
    target: str | None,
    where: Label,
    today: date,
) -> Verdict:
    """Examine `table`, which messages call `where`. A row's number is its index label plus one."""
    own = [rule for check in checks for rule in own_rules(table, check, today)]
    rules = [*standing_rules(table, required, target), *own]
    results = _run(table, rules)
    offenders, dropped = _offenders(table, rules, results)
    written = with_lone_sentinels(table)
    outcomes = [_outcome(written, *judged) for judged in zip(rules, results, offenders, strict=True)]
    if dropped.any() and (emptied := _left_unusable(table, dropped, target)):
        outcomes.append(emptied)
    return Verdict(
        outcomes=outcomes,
        failure=_failure(outcomes if len(table) else outcomes[:1], where),
        dropped=table.index.to_numpy()[dropped],
        offending=_offending_rows(written, rules, offenders),
        findings=[_finding(outcome) for outcome in outcomes if not outcome.passed and outcome.action != "stop"],
        report=saved_results(rules, results),
    )


def _run(table: pd.DataFrame, rules: Sequence[CompiledCheck]) -> list[ExpectationResult]:
    """Our own rules get only the columns that they examine, since the library hashes all that it is given."""
    views = {name: values.array for rule in rules for name, values in rule.views.items()}
    frames = {False: pd.DataFrame(views, index=pd.RangeIndex(len(table)), copy=False)}
    if any(rule.verbatim for rule in rules):
        frames[True] = with_lone_sentinels(table).reset_index(drop=True)
    results: dict[int, ExpectationResult] = {}
    for verbatim, frame in frames.items():
        due = {at: rule.expectation for at, rule in enumerate(rules) if rule.expectation and rule.verbatim == verbatim}
        results |= zip(due, run_suite(frame, list(due.values())), strict=True)
    return [results.get(at, ExpectationResult(False, _NO_ROWS)) for at in range(len(rules))]


def _offenders(
    table: pd.DataFrame, rules: Sequence[CompiledCheck], results: Sequence[ExpectationResult]
) -> tuple[list[np.ndarray], np.ndarray]:
    """Return the positions of each rule's offending rows, and the mask of the rows to drop.

    Repeats are dropped last, so that the copy which is spared is one that the other checks keep.
    """
    offenders = [result.positions for result in results]
    dropped = np.zeros(len(table), bool)
    for place, rule in sorted(enumerate(rules), key=lambda entry: entry[1].spares_first):
        if rule.action == "drop":
            if rule.spares_first:
                left = offenders[place][~dropped[offenders[place]]]
                offenders[place] = left[table[rule.columns].iloc[left].duplicated().to_numpy()]
            dropped[offenders[place]] = True
    return offenders, dropped


def _outcome(
    table: pd.DataFrame, rule: CompiledCheck, result: ExpectationResult, offenders: np.ndarray
) -> CheckOutcome:
    examples = [_example(table, rule.columns, position) for position in offenders[:LIST_LENGTH]]
    action, problem = rule.action, None
    if rule.expectation and rule.columns and not rule.examined:
        problem = text("{n} of {n} values are missing, so nothing was checked", n=len(table))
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


def _example(table: pd.DataFrame, columns: Sequence[str], position: int) -> Text:
    row = int(table.index[position]) + 1
    values = [table[column].iloc[position] for column in columns]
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


def _left_unusable(table: pd.DataFrame, dropped: np.ndarray, target: str | None) -> CheckOutcome | None:
    """The suite saw the table before any row was dropped."""
    column = find_column(target, table.columns) if target else None
    if dropped.all():
        problem = text("the checks drop all {n:row|rows}", n=len(table))
    elif column and table[column][~dropped].nunique() < 2:
        problem = text("the rows that are left have fewer than two values of {column}", column=column)
    else:
        return None
    return CheckOutcome(text("Usable rows are left after dropping"), False, "stop", len(table), 0, problem=problem)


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


def _offending_rows(
    table: pd.DataFrame, rules: Sequence[CompiledCheck], offenders: Sequence[np.ndarray]
) -> pd.DataFrame:
    kept = [positions[:MOST_OFFENDING] for positions in offenders]
    rows = table.iloc[np.concatenate(kept)]
    descriptions = pd.array([rule.description.say() for rule in rules], dtype="str").repeat(
        [len(each) for each in kept]
    )
    return numbered(rows, check=descriptions)


def numbered(rows: pd.DataFrame, **others: Any) -> pd.DataFrame:
    """Put each row's number first, and before it any `others`, under names that the table does not have."""
    rows = rows.copy(deep=False)
    for name, values in {"row": rows.index + 1, **others}.items():
        while name in rows:
            name += "_"
        rows.insert(0, name, values)
    return rows.reset_index(drop=True)
