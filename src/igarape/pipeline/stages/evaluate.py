"""Score the model beside its baseline, and draw its figures."""

from dataclasses import replace

from igarape.charts.draw import draw
from igarape.pipeline.desk import Desk
from igarape.pipeline.excerpts import excerpt
from igarape.pipeline.job import Job, Services
from igarape.pipeline.record import Figure, Notes, Scores
from igarape.pipeline.stages.fits import read_fit
from igarape.store.objects import dumps


def run(job: Job, desk: Desk, services: Services) -> Notes:
    fit = replace(read_fit(desk), gap=desk.table("split/gap.parquet"))
    train, test = desk.table("split/train.parquet"), desk.table("split/test.parquet")
    evaluation = job.kind.method.evaluate(job.study, fit, train, test)
    for chart in evaluation.charts:
        desk.write(f"figures/{chart.name}.png", draw(chart, job.study.language))
    for table in evaluation.tables:
        desk.write_table(f"tables/{table.name}.parquet", table.frame)
    scores = Scores(
        model=fit.name,
        answer=evaluation.answer,
        headline=evaluation.headline,
        metrics=evaluation.metrics,
        baselines=[(baseline.name, baseline.metrics) for baseline in evaluation.baselines],
        beats_baseline=bool(evaluation.beats_baseline),
        intervals=evaluation.intervals,
        figures=[Figure(chart.name, chart.title, chart.caption) for chart in evaluation.charts],
        tables=[excerpt(table, table.title) for table in evaluation.tables if table.title],
    )
    desk.write_document("scores.json", scores)
    desk.write("lessons.skops", dumps(evaluation.lessons))
    return Notes(evaluation.findings)
