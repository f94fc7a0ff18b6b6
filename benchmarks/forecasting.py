"""Forecasts with default settings: their loss, their bands, their time beside statsforecast's, and a large panel.

    python benchmarks/forecasting.py accuracy DATA_FOLDER [--pretrained]
    python benchmarks/forecasting.py holidays DATA_FOLDER
    python benchmarks/forecasting.py speed DATA_FOLDER --peer PYTHON_WITH_STATSFORECAST
    python benchmarks/forecasting.py large

It needs the extra `bench`. statsforecast wants an older pandas, and so an environment of its own.
"""

import argparse
import json
import resource
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from forecast_tasks import Task, tasks

from igarape.core.contract import Training
from igarape.kinds.forecast.holiday_lists import holidays_of
from igarape.kinds.forecast.method import METHOD
from igarape.study.load import parse_study

KEYS = {
    "name": "bench",
    "kind": "forecast",
    "source": {"path": "table.parquet"},
    "time": "time",
    "group": "series",
    "target": "y",
}
AUTO_ETS = """
import sys, time, pandas as pd
from statsforecast import StatsForecast, models
rows, began = pd.read_parquet(sys.argv[1]), time.process_time()
StatsForecast([models.AutoETS(season_length=12)], freq="MS").forecast(
    df=rows, h=18, level=[20, 40, 60, 80], id_col="series", time_col="time"
)
print(time.process_time() - began)
"""


def backtest(task: Task, *, refit: bool = False, **keys: object) -> pd.DataFrame:
    windows = {"windows": task.windows, "step": task.step}
    study = parse_study(KEYS | {"horizon": task.horizon, "backtest": windows} | keys)
    split = METHOD.split(study, task.table)
    training, test = Training(task.table.take(split.train)), task.table.take(split.test)
    fit = METHOD.train(study, training)
    if refit:
        METHOD.refit(study, fit, replace(training, rows=task.table)).forecast()
    return next(
        each.frame for each in METHOD.evaluate(study, fit, training.rows, test).tables if each.name == "backtest"
    )


def accuracy(options: argparse.Namespace) -> None:
    shares = []
    for name, task in tasks(options.data).items():
        began = time.process_time()
        ours = task.scores(backtest(task, models=["auto", *["pretrained"] * options.pretrained]))
        seconds, naive = time.process_time() - began, task.scores(task.seasonal_naive())["sql"]
        shares.append(ours["sql"] / naive)
        print(
            f"{name:16} {shares[-1]:.3f} of {naive:.4f}; 80% band {ours['coverage']:.1%}; {seconds:.0f} CPU s",
            flush=True,
        )
    print(f"Geometric mean, as a share of seasonal naive's loss: {np.exp(np.log(shares).mean()):.4f}")


def holidays(options: argparse.Namespace) -> None:
    """Windows of 14 days that tile the last two years, so that every holiday is forecast once."""
    task, days = (
        replace(tasks(options.data)["load-daily"], windows=52, step=14),
        list(holidays_of("BR", range(2018, 2024))),
    )
    errors = []
    for keys in ({}, {"holidays": "BR"}):
        rows = backtest(task, **keys)
        errors.append((rows["prediction"] - rows["actual"]).abs().groupby(rows["time"].dt.date.isin(days)).mean())
    print(
        "Mean absolute error in MW, on holidays: {:.0f} without them and {:.0f} with".format(
            *(each[True] for each in errors)
        )
    )
    print("On other days: {:.0f} and {:.0f}".format(*(each[False] for each in errors)))


def speed(options: argparse.Namespace) -> None:
    task, began = tasks(options.data)["m3-monthly"], time.process_time()
    backtest(task, refit=True)
    ours = time.process_time() - began
    with TemporaryDirectory() as folder:
        task.known(0).to_parquet(file := Path(folder, "known.parquet"))
        theirs = float(subprocess.check_output([options.peer, "-c", AUTO_ETS, file]).split()[-1])
    print(
        f"m3-monthly: {ours:.1f} CPU s to train, backtest and refit; one AutoETS pass {theirs:.1f}; {ours / theirs:.2f}"
    )


def large(options: argparse.Namespace) -> None:
    """Weekly counts of 5,570 towns over ten years, through the command, and then a refresh with one more week."""
    random, weeks = np.random.default_rng(0), pd.date_range("2015-01-04", periods=523, freq="7D")
    waves = np.cumsum(random.normal(0, 0.08, (5570, len(weeks))), axis=1) / 3 + np.sin(np.arange(len(weeks)) / 8.3)
    counts = random.poisson(np.exp(random.normal(1.5, 1.4, (5570, 1)) + waves))
    table = pd.DataFrame(counts, [f"town {n}" for n in range(5570)], weeks).stack().rename_axis(["series", "time"])
    table = table.rename("y").reset_index()
    with TemporaryDirectory() as folder:
        Path(folder, "study.yaml").write_text(json.dumps(KEYS | {"source": {"path": "table.csv"}, "horizon": 4}))
        for case, last in {"first run": weeks[-2], "refresh": weeks[-1]}.items():
            table[table["time"] <= last].to_csv(Path(folder, "table.csv"), index=False)
            began = time.perf_counter()
            said = json.loads(
                subprocess.check_output([sys.executable, "-m", "igarape", "run", "study.yaml", "--json"], cwd=folder)
            )
            peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
            print(
                f"{case}: {time.perf_counter() - began:.0f} s, {peak:.2f} GiB at most", said["seconds"], said["alerts"]
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    cases = {case.__name__: case for case in (accuracy, holidays, speed, large)}
    parser.add_argument("case", choices=cases)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--pretrained", action="store_true")
    parser.add_argument("--peer", default=sys.executable)
    arguments = parser.parse_args()
    cases[arguments.case](arguments)
