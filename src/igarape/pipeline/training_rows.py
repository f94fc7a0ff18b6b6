"""What a report says of the rows that a model learnt from."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from igarape.core.contract import Forecasts, Predictor
from igarape.core.errors import nearest
from igarape.core.findings import Finding, warning
from igarape.core.spellings import fold
from igarape.core.study import Study
from igarape.lifecycle.record import RowsDescribed
from igarape.pipeline.figures import written_figures
from igarape.pipeline.job import Job
from igarape.pipeline.stage_io import StageIO
from igarape.report.explore.description import Depth, Subject, describe

DEPTH = Depth(columns=48, examined=1, over_time=1, rows=50_000)
"""Less than `igarape explore` goes into, since every run pays for it."""
MOST_EXAMINED_ROWS = 200_000


def described_rows(job: Job, io: StageIO, train: pd.DataFrame, predictor: Predictor) -> RowsDescribed | None:
    """Describe the columns that the model uses. Those left out, such as people's names, stay out of the report."""
    if train.empty:
        return None
    study = job.data_study
    used = {*predictor.inputs, study.outcome, study.time, *study.groups}
    table = train[[name for name in train if name in used]]
    # A forecast has named its impossible readings already.
    depth = replace(DEPTH, examined=0) if isinstance(predictor, Forecasts) or len(table) > MOST_EXAMINED_ROWS else DEPTH
    found = describe(Subject(job.name, table, (), study.time, study.groups, study.outcome), depth)
    # Rows that agree in these columns alone are no copies, and the split has looked for those that are.
    doubts = [finding for finding in found.findings if finding.code != "rows-repeated"]
    return RowsDescribed(table.shape, found.rows, found.columns, written_figures(job, io, found.charts), doubts)


def unused_labels(study: Study, columns: pd.Index) -> Iterator[Finding]:
    """Name each label that is for no column or baseline, nor for a column that a step has made another from."""
    sources = [value for name in study.generated_names().values() for value in name.values.values()]
    known = {fold(name) for name in (*columns, *sources, *getattr(study, "baselines", ()))}
    for name in (name for name in study.labels if len(columns) and fold(name) not in known):
        yield warning(
            "label-unused", "`labels`: there is no column '{name}'. {hint}", name=name, hint=nearest(name, columns)
        )
