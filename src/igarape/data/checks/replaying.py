"""Dropping from the rows given to `predict` what the checks dropped in training, where Great Expectations is absent."""

from collections.abc import Sequence
from datetime import date

import pandas as pd

from igarape.core.spellings import fold
from igarape.core.text import text
from igarape.data.checks.rules import CompiledCheck, own_rules
from igarape.data.checks.settings import Check
from igarape.data.prepare.action import Action
from igarape.data.prepare.context import StepContext
from igarape.data.prepare.lineage import sources_of


def drop_offenders(checks: Sequence[Check], actions: Sequence[Action], work: StepContext) -> None:
    """Apply the checks that drop rows of the source, but for those under `expect` and `suite`. Repeats go last.

    The columns from which the `actions` make the target may be blank.
    """
    awaited = sources_of([work.target or ""], actions)
    dropping = [check for check in checks if check.on_fail == "drop" and not check.after_prepare]
    rules = [rule for check in dropping for rule in own_rules(work.table, check, date.min) if not rule.verbatim]
    for rule in sorted(rules, key=lambda each: each.spares_first):
        if rule.views and (rows := _offenders(rule, awaited, work)) is not None:
            work.drop(rows, text("the check “{check}” fails", check=rule.description))


def _offenders(rule: CompiledCheck, awaited: set[str], work: StepContext) -> pd.Series | None:
    views = pd.DataFrame(rule.views).loc[work.table.index]
    values, known = views.iloc[:, 0], views.notna().all(axis=1)
    if rule.spares_first:
        return views.duplicated() & known
    match rule.expectation and (rule.expectation.kind, rule.expectation.arguments):
        case "ExpectColumnValuesToNotBeNull", _ if not awaited & set(map(fold, rule.columns)):
            return ~known
        case "ExpectColumnValuesToBeBetween", {"min_value": low, "max_value": high}:
            high = None if values.dtype.kind == "M" else high  # The rows to predict come after training's.
            return (values < (values if low is None else low)) | (values > (values if high is None else high))
        case "ExpectColumnValuesToBeInSet", {"value_set": allowed}:
            return known & ~values.isin(allowed)
        case "ExpectColumnValuesToMatchRegex", {"regex": regex}:
            return known & ~values.str.contains(regex)
    return None
