"""Score the model beside its baseline, and draw its figures."""

from dataclasses import replace

from igarape.core.contract import Forecasts
from igarape.core.threads import single_threaded
from igarape.lifecycle.excerpts import excerpt
from igarape.lifecycle.predicting import beside
from igarape.lifecycle.record import Notes, Scores
from igarape.pipeline.figures import written_figures
from igarape.pipeline.fits import read_fit
from igarape.pipeline.job import Job, Services
from igarape.pipeline.stage_io import StageIO
from igarape.pipeline.training_rows import described_rows, unused_labels
from igarape.storage.codec import dumps
from igarape.tasks.stage import stage


@stage(
    reads=["split/train.parquet", "split/test.parquet", "split/gap.parquet", "train/*"],
    writes=["scores.json", "predictions.parquet", "caveats.skops", "figures/*.png", "tables/*.parquet"],
)
@single_threaded
def evaluate(job: Job, io: StageIO, services: Services) -> Notes:
    """The kind scores the test rows, and describes the figures and tables that are saved here."""
    fit = replace(read_fit(io), gap=io.table_if_any("split/gap.parquet"))
    train, test = io.table_if_any("split/train.parquet"), io.table_if_any("split/test.parquet")
    evaluation = job.kind.method.evaluate(job.study, fit, train, test)
    for table in evaluation.tables:
        io.write_table(f"tables/{table.name}.parquet", table.frame)
    if len(test) and not isinstance(fit.predictor, Forecasts):
        io.write_table("predictions.parquet", beside(test, fit.predictor.predict(test).table)[0].reset_index(drop=True))
    scores = Scores(
        model=fit.name,
        answer=evaluation.answer,
        headline=evaluation.headline,
        metrics=evaluation.metrics,
        baselines=[(baseline.name, baseline.metrics) for baseline in evaluation.baselines],
        beats_baseline=bool(evaluation.beats_baseline),
        intervals=evaluation.intervals,
        figures=written_figures(job, io, evaluation.charts),
        tables=[excerpt(table, table.title) for table in evaluation.tables if table.title],
        brief=evaluation.brief,
        statistics=evaluation.statistics,
        training=described_rows(job, io, train, fit.predictor),
    )
    io.write_document("scores.json", scores)
    io.write("caveats.skops", dumps(evaluation.caveats))
    findings = [*evaluation.findings, *unused_labels(job.study, train.columns)]
    return Notes(findings, account=list(map(str, evaluation.answer)))
