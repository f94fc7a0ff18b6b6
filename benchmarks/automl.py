"""Compare `models: auto` with FLAML, on the same three splits of each table: automl.py DATA_FOLDER.

FLAML comes with the `bench` extra. Each table's results are kept under `--results`, so a stopped run resumes; after a
change to Igarapé, `--again igarape` redoes only its side. Run it on an otherwise idle computer.
"""

import argparse
import json
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from statistics import mean

import pandas as pd
from sklearn import datasets
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import train_test_split

from igarape.core.contract import Training
from igarape.kinds import kinds
from igarape.storage.codec import dumps
from igarape.study.load import parse_study

SEEDS = (42, 43, 44)
MOST_BEHIND, MOST_TIME = 0.015, 1 / 3
Loader = Callable[[Path], pd.DataFrame]


def _bikes(data: Path) -> pd.DataFrame:
    with zipfile.ZipFile(data / "bike-sharing/Bike-Sharing-Dataset.zip") as archive:
        hours = pd.read_csv(archive.open("Bike-Sharing-Dataset/hour.csv"))
    return hours.drop(columns=["instant", "dteday", "casual", "registered"])


def _wine(colour: str) -> Loader:
    return lambda data: pd.read_csv(data / f"wine-quality/winequality-{colour}.csv", sep=";").drop_duplicates()


def _bank(data: Path) -> pd.DataFrame:
    return pd.read_csv(data / "bank-marketing/bank-additional.csv", sep=";").drop(columns="duration")


TABLES: dict[str, tuple[str, str, Loader]] = {
    "rent": ("regression", "valor_aluguel", lambda data: pd.read_csv(data / "rent/dataset.csv")),
    "california-housing": (
        "regression",
        "median_house_value",
        lambda data: pd.read_csv(data / "california-housing/housing.csv"),
    ),
    "bank-marketing": ("classification", "y", _bank),
    "wine-quality-white": ("regression", "quality", _wine("white")),
    "bike-sharing": ("regression", "cnt", _bikes),
    "diabetes": ("regression", "target", lambda _: datasets.load_diabetes(as_frame=True, scaled=False).frame),
    "breast-cancer": ("classification", "target", lambda _: datasets.load_breast_cancer(as_frame=True).frame),
}


def run_igarape(kind: str, target: str, train: pd.DataFrame, test: pd.DataFrame, seed: int) -> dict[str, float]:
    """Time the features and train stages' work, with the storing of the model."""
    study = parse_study({"name": "bench", "kind": kind, "source": {"path": "-"}, "target": target, "seed": seed})
    method = kinds()[kind].method
    start = time.perf_counter()
    fit = method.train(study, Training(train, method.features(study, train, test).transformer))
    dumps(fit.predictor)
    seconds = time.perf_counter() - start
    predicted = fit.predictor.predict(test.drop(columns=target)).table
    column = "prediction" if kind == "regression" else f"probability_{train[target].max()}"
    return {"score": _score(kind, test[target], predicted[column]), "seconds": seconds}


def run_flaml(
    kind: str, target: str, train: pd.DataFrame, test: pd.DataFrame, seed: int, budget: float
) -> dict[str, float]:
    from flaml import AutoML

    words = dict.fromkeys(train.drop(columns=target).select_dtypes("str"), "category")
    known, new = (rows.drop(columns=target).astype(words) for rows in (train, test))
    outcome = train[target] if kind == "regression" else (train[target] == train[target].max()).astype(int)
    automl, start = AutoML(), time.perf_counter()
    metric = "r2" if kind == "regression" else "roc_auc"
    automl.fit(known, outcome, task=kind, metric=metric, time_budget=budget, seed=seed, verbose=0)
    seconds = time.perf_counter() - start
    predicted = automl.predict(new) if kind == "regression" else automl.predict_proba(new)[:, 1]
    return {"score": _score(kind, test[target], predicted), "seconds": seconds}


def _score(kind: str, actual: pd.Series, predicted: object) -> float:
    return float(
        r2_score(actual, predicted) if kind == "regression" else roc_auc_score(actual == actual.max(), predicted)
    )


def compare(name: str, args: argparse.Namespace) -> dict[str, dict[str, float]]:
    """Return each side's mean score and seconds, running only the splits that have no kept result."""
    kind, target, load = TABLES[name]
    table, file = load(args.data), args.results / f"{name}.json"
    kept = json.loads(file.read_text()) if file.exists() else {}
    keys = {"igarape": "igarape", "flaml": f"flaml {args.budget:g} s"}
    for side, key in keys.items():
        runs = kept[key] = [] if side == args.again else kept.get(key, [])
        for seed in SEEDS[len(runs) :]:
            split = (kind, target, *train_test_split(table, test_size=0.2, random_state=seed), seed)
            runs.append(run_igarape(*split) if side == "igarape" else run_flaml(*split, args.budget))
            file.write_text(json.dumps(kept, indent=1))
    return {side: {what: mean(run[what] for run in kept[key]) for what in kept[key][0]} for side, key in keys.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data files")
    parser.add_argument("--budget", type=float, default=30, help="FLAML's seconds for each split")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--results", type=Path, default=Path("build/benchmarks/automl"))
    parser.add_argument("--again", choices=["igarape", "flaml"], help="forget this side's kept results")
    args = parser.parse_args()
    args.results.mkdir(parents=True, exist_ok=True)

    print("| Table | Metric | `auto` | FLAML | Difference | `auto`, seconds | FLAML, seconds |")
    print("| --- " * 7 + "|")
    gains, shares = [], []
    for name in args.tables:
        ours, theirs = compare(name, args).values()
        gains.append(ours["score"] - theirs["score"])
        shares.append(ours["seconds"] / theirs["seconds"])
        print(
            f"| {name} | {'R²' if TABLES[name][0] == 'regression' else 'ROC AUC'} | {ours['score']:.4f} "
            f"| {theirs['score']:.4f} | {gains[-1]:+.4f} | {ours['seconds']:.1f} | {theirs['seconds']:.1f} |",
            flush=True,
        )
    wins = sum(gain > 0 for gain in gains)
    verdicts = {
        f"Better on most tables ({wins} of {len(gains)})": wins > len(gains) / 2,
        f"Never more than {MOST_BEHIND} worse (at worst {min(gains):+.4f})": min(gains) >= -MOST_BEHIND,
        f"At most a third of the time (at worst {max(shares):.2f})": max(shares) <= MOST_TIME,
    }
    print("", *(f"- {claim}: {'yes' if holds else 'NO'}" for claim, holds in verdicts.items()), sep="\n")
    raise SystemExit(not all(verdicts.values()))


if __name__ == "__main__":
    main()
