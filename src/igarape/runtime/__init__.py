"""Processes: the Prefect server and worker, the MLflow UI, the forkserver, the scoring server and Dask."""
