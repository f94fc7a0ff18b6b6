"""The part that `validate` and `prepare` share: running checks and keeping what they found."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from igarape.checks.settings import Check
from igarape.checks.verify import verify
from igarape.findings import RowCount
from igarape.names import find_column
from igarape.pipeline.desk import Desk
from igarape.pipeline.job import Job
from igarape.pipeline.record import Notes
from igarape.study.schema import DataStudy
from igarape.text import text


def waits_for_steps(check: Check, study: DataStudy, columns: Sequence[str]) -> bool:
    """A check runs on the source, unless it is about a column that the steps make, or asks to wait for them."""
    derived = any(find_column(name, columns) is None for name in check.columns)
    return bool(study.prepare) and (check.after_prepare or derived)


def check(job: Job, desk: Desk, table: pd.DataFrame, checks: Sequence[Check], final: bool) -> tuple[Notes, np.ndarray]:
    """Return the notes and the rows to drop. The `final` table must have the study's columns and a usable target."""
    study = job.data_study
    verdict = verify(
        table,
        checks,
        required=study.named_columns() if final else (),
        target=study.outcome if final else None,
        where="the prepared table" if final and study.prepare else "the table",
        today=job.today,
    )
    desk.write_document("expectations.json", verdict.report)
    if len(verdict.offending):
        desk.write_table("offending.parquet", verdict.offending)
    left = [RowCount(text("Passed the checks"), len(table) - len(verdict.dropped))]
    return Notes(verdict.findings, left, verdict.outcomes, verdict.failure), verdict.dropped
