"""AutoGluon's side of automl.py, which runs it with another Python: AutoGluon needs pandas 2.

Usage: autogluon_side.py FOLDER TARGET METRIC SECONDS. It reads train.parquet and test.parquet in the folder, writes
estimates.parquet there, and prints the seconds that fitting took.
"""

import sys
import time
from pathlib import Path

import pandas as pd
from autogluon.tabular import TabularPredictor

PROBLEMS = {"root_mean_squared_error": "regression", "roc_auc": "binary", "log_loss": "multiclass"}


def main(folder: Path, target: str, metric: str, seconds: float) -> None:
    train, test = (pd.read_parquet(folder / f"{name}.parquet") for name in ("train", "test"))
    predictor = TabularPredictor(target, PROBLEMS[metric], metric, path=str(folder / "models"), verbosity=0)
    start = time.perf_counter()
    predictor.fit(train, presets="best", time_limit=seconds, num_stack_levels=0, dynamic_stacking=False)
    took = time.perf_counter() - start
    estimates = predictor.predict_proba(test) if predictor.can_predict_proba else predictor.predict(test).to_frame()
    estimates.rename(columns=str).to_parquet(folder / "estimates.parquet")
    print(took)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3], float(sys.argv[4]))
