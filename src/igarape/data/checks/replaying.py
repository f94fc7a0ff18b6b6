"""Dropping from the rows given to `predict` what the checks dropped in training, where Great Expectations is absent."""

from collections.abc import Iterator, Sequence

import pandas as pd

from igarape.core.names import find_column
from igarape.data.checks.settings import Check
from igarape.data.prepare.action import Action
from igarape.data.prepare.steps.outliers import DropOutliers
from igarape.data.prepare.steps.rows import DropDuplicates


def as_steps(checks: Sequence[Check], table: pd.DataFrame) -> Iterator[Action]:
    """Yield the steps that drop what these checks did in training: numbers out of range, and repeats."""
    for check in (each for each in checks if each.on_fail == "drop" and not each.after_prepare):
        if not all(find_column(name, table.columns) for name in check.columns):
            continue
        bounds = {end: bound for end in ("min", "max") if isinstance(bound := getattr(check, end), int | float)}
        if bounds:
            yield DropOutliers.model_validate(dict.fromkeys(check.subjects, bounds))
        if check.unique:
            yield DropDuplicates(columns=check.meant_by(check.unique))
