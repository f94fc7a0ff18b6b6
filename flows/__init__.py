"""The Prefect flows. `study.py` lists a run's stages, of which `tasks/` has a file each; `studies.py` runs several."""
