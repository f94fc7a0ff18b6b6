"""The Prefect flow. `study.py` lists a run's stages, and `tasks/` has a file for each."""
