"""Every call to MLflow's client. What a run logs is chosen in `pipeline/mlflow_record.py`."""
