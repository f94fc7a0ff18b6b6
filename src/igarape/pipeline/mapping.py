"""Drawing the maps that a study asks for."""

from igarape.core.chart import Chart
from igarape.core.contract import Forecasts, Predictor
from igarape.core.findings import Finding
from igarape.data.places.settings import BOUNDARIES
from igarape.data.splitting.outliers import within_fences
from igarape.lifecycle.record import Figure
from igarape.pipeline.figures import written_figures
from igarape.pipeline.fits import read_fences
from igarape.pipeline.job import Job
from igarape.pipeline.rerun import PREPARED
from igarape.pipeline.stage_io import StageIO
from igarape.report.maps import Atlas, forecast_maps, row_maps
from igarape.storage.tables import read_parquet


def write_maps(job: Job, io: StageIO, predictor: Predictor) -> tuple[list[Figure], list[Finding]]:
    """A forecast's map shows the forecast that the stage has written, which is the one in use."""
    if not io.has(f"ingest/{BOUNDARIES}.parquet") or (settings := job.data_study.map) is None:
        return [], []
    study, table, atlas = job.data_study, io.table(PREPARED), Atlas(settings, io.table(f"ingest/{BOUNDARIES}.parquet"))
    charts: list[Chart] = []
    if not isinstance(predictor, Forecasts):
        table = within_fences(table, study, read_fences(io))
        charts += row_maps(atlas, study, predictor, table, io.table_if_any("evaluate/predictions.parquet"))
    elif (file := io.folder / "tables" / "forecast.parquet").exists():
        forecast = read_parquet(file)
        if set(study.groups) <= set(forecast):  # A champion that outlives an edit may have other series.
            charts += forecast_maps(atlas, study, table, forecast, io.table("evaluate/tables/backtest.parquet"))
    return written_figures(job, io, charts), atlas.findings
