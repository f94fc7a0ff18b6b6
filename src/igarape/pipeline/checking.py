"""The part that `validate` and `prepare` share: running checks and keeping what they found."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from igarape.core.findings import RowCount
from igarape.core.names import find_column
from igarape.core.text import text
from igarape.data.blocks import Blocks
from igarape.data.checks.settings import Check
from igarape.data.checks.verify import verify
from igarape.data.study import DataStudy
from igarape.lifecycle.record import Notes
from igarape.pipeline.job import Job
from igarape.pipeline.stage_io import StageIO


def waits_for_steps(check: Check, study: DataStudy, columns: Sequence[str]) -> bool:
    """A check runs on the source, unless it is about a column that the steps make, or asks to wait for them."""
    derived = any(find_column(name, columns) is None for name in check.columns)
    return bool(study.prepare) and (check.after_prepare or derived)


def check(
    job: Job, io: StageIO, table: pd.DataFrame | Blocks, checks: Sequence[Check], final: bool
) -> tuple[Notes, np.ndarray]:
    """Return the notes and the rows to drop. The `final` table must have the study's columns and a usable target."""
    study = job.data_study
    verdict = verify(
        table,
        checks,
        required=study.named_columns() if final else (),
        target=study.outcome if final else None,
        where=text("the prepared table") if final and study.prepare else text("the table"),
        today=job.today,
    )
    io.write_document("expectations.json", verdict.report)
    if len(verdict.offending):
        io.write_table("offending.parquet", verdict.offending)
    said = text(
        "{passed} of {n} checks passed.", passed=sum(each.passed for each in verdict.outcomes), n=len(verdict.outcomes)
    )
    rows = table.rows if isinstance(table, Blocks) else len(table)
    left = [RowCount(text("Passed the checks"), rows - len(verdict.dropped))]
    return Notes(verdict.findings, left, verdict.outcomes, verdict.failure, [said]), verdict.dropped
