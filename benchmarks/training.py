"""`auto` on a wide table and on text, and `evaluate` on a busy computer. Times are the stages' own."""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
from breadth import file_of, study_of
from shapes import CLASS, NUMBER, boosted
from stack import Bench

BUSY = 3


def run(bench: Bench, study: str, *options: str, **variables: str) -> dict:
    command = [sys.executable, "-m", "igarape", "run", study, "--to", "evaluate", "--json", *options]
    return bench.time(study, command, bench.root, **variables).result


def verdict(case: str, ours: float, theirs: float, goal: float, more: str = "") -> None:
    missed = ", missed" * (ours / theirs > goal)
    print(f"| {case} | {ours:.1f} s | {theirs:.1f} s | {ours / theirs:.2f} | {goal}{missed} | {more} |", flush=True)


def wide(bench: Bench) -> None:
    file = file_of(bench.root, "wide", 5000)
    ours = run(bench, study_of(file, NUMBER))
    train, test = (
        pd.read_parquet(next(bench.root.glob(f"data/processed/{file.stem}/split/*/{side}.parquet")))
        for side in ("train", "test")
    )
    boosted(train.iloc[:100, -3:])  # loads the library
    began = time.perf_counter()
    model = boosted(train)
    seconds, score = time.perf_counter() - began, model.score(test.drop(columns="y"), test["y"])
    scores = f"R² {ours['metrics']['r2']:.3f} against {score:.3f}"
    verdict(
        "5,000 rows by 1,000 columns, against one boosting fit",
        ours["seconds"]["train"] + ours["seconds"]["evaluate"],
        seconds,
        3,
        scores,
    )


def text(bench: Bench) -> None:
    study = study_of(file_of(bench.root, "text", 200_000), CLASS)
    auto, logistic = run(bench, study), run(bench, study, "--set", "models=logistic")
    scores = f"ROC AUC {auto['metrics']['roc_auc']:.4f} against {logistic['metrics']['roc_auc']:.4f}"
    verdict(
        "`train` on 200,000 rows of text, against `logistic`",
        auto["seconds"]["train"],
        logistic["seconds"]["train"],
        2,
        scores,
    )


def busy(bench: Bench) -> None:
    study = study_of(file_of(bench.root, "mixed", 20_000), NUMBER | {"models": "boosting"})
    run(bench, study)
    with ExitStack() as others:
        for _ in range(BUSY):
            others.callback(others.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"])).kill)
        settings = ({}, {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"})
        ours, single = (run(bench, study, "--from", "evaluate", **each)["seconds"]["evaluate"] for each in settings)
    verdict("`evaluate` beside three busy processes, against one thread", ours, single, 1.5)


def main() -> None:
    cases = {each.__name__: each for each in (wide, text, busy)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=cases, default=list(cases))
    print("| Case | Igarapé | Against | Ratio | Goal | Scores |\n" + "| --- " * 6 + "|")
    with tempfile.TemporaryDirectory() as root:
        for name in parser.parse_args().only:
            cases[name](Bench(Path(root)))


if __name__ == "__main__":
    main()
