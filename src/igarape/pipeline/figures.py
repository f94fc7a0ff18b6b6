"""Drawing a stage's charts."""

from collections.abc import Sequence

from igarape.core.chart import Chart
from igarape.lifecycle.record import Figure
from igarape.pipeline.job import Job
from igarape.pipeline.stage_io import StageIO


def written_figures(job: Job, io: StageIO, charts: Sequence[Chart]) -> list[Figure]:
    """Write each chart's picture under `figures/`, and return what the report needs of them."""
    from igarape.report.charts.draw import draw

    for chart in charts:
        io.write(f"figures/{chart.name}.png", draw(chart, job.study.language, job.study.glossary()))
    return [Figure(chart.name, chart.title, chart.caption, chart.leading) for chart in charts]
