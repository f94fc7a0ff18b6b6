"""The report's table of what became of the rows. A run stores only how many each step left."""

from collections.abc import Sequence
from dataclasses import dataclass

from igarape.core.findings import RowCount
from igarape.core.text import Text, text

_DROPPING = (text("Dropped rows: {reason}"), text("Passed the checks"), text("With a known outcome"))
_SIDES = (text("Used for training"), text("Held out for the test"))


@dataclass(frozen=True)
class RowStep:
    step: Text
    dropped: int | None
    """None where the step reads, rebuilds or shares out the rows, rather than dropping some."""
    left: int


def row_path(counts: Sequence[RowCount]) -> list[RowStep]:
    steps: list[RowStep] = []
    sides = [count for count in counts if _is_among(count, _SIDES)]
    for count in counts[: len(counts) - len(sides)]:
        dropped = steps[-1].left - count.rows if steps and _is_among(count, _DROPPING) else None
        steps.append(RowStep(count.step, dropped, count.rows))
    if steps and 0 < (used := sum(side.rows for side in sides)) < steps[-1].left:
        steps.append(RowStep(text("Left out by the split"), steps[-1].left - used, used))
    return [*steps, *(RowStep(side.step, None, side.rows) for side in sides)]


def _is_among(count: RowCount, steps: Sequence[Text]) -> bool:
    return any(count.step.template == step.template for step in steps)
