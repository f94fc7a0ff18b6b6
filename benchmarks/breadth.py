"""Every kind of table at a usual size and ten times it, beside the direct library call; then `predict` and `serve`.

Each figure is of a whole process, once. A study runs with default settings, in a workspace that has run before. The
direct call reads the file with pandas and fits one model, with no checks, choice, scores, report or tracking.
"""

import argparse
import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import textwrap
import time
from collections.abc import Callable
from http.client import HTTPConnection
from itertools import zip_longest
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
import psutil
from shapes import SHAPES
from stack import Bench, Timing

MOST_GROWTH, REQUESTS = 12, 300
THROUGH_PYTHON = "import igarape, sys; igarape.run(sys.argv[1])"


def file_of(folder: Path, name: str, rows: int) -> Path:
    """Make a shape's file, in a child: children start from their parent's peak memory."""
    file = folder / f"{re.sub(r'[^a-z0-9]', '', name)}-{rows}{SHAPES[name].suffix}"
    subprocess.run([sys.executable, __file__, "--make", name, str(rows), file], check=True)
    return file


def study_of(file: Path, keys: dict[str, object]) -> str:
    (study := file.with_suffix(".yaml")).write_text(json.dumps({"source": {"path": file.name}, **keys}))
    return study.name


def print_row(name: str, rows: int, ours: list[Timing], direct: list[Timing]) -> None:
    times = " | ".join(
        f"{own.seconds:.1f} s | {f'{own.seconds / other.seconds:.1f}' if other else ''}"
        for own, other in zip_longest(ours, direct)
    )
    growth = [getattr(ours[1], measure) / getattr(ours[0], measure) for measure in ("seconds", "gib")]
    print(
        f"| {name} | {rows:,} | {times} | {growth[0]:.1f} | {growth[1]:.1f} |{' missed' * (max(growth) > MOST_GROWTH)}",
        flush=True,
    )


def running(study: str, through_python: bool) -> list[str]:
    return [sys.executable, *(["-c", THROUGH_PYTHON] if through_python else ["-m", "igarape", "run"]), study]


def studies(bench: Bench, name: str, through_python: bool) -> None:
    shape, ours, direct = SHAPES[name], [], []
    for rows in (shape.rows, 10 * shape.rows):
        study = study_of(file := file_of(bench.root, name, rows), shape.study)
        ours.append(bench.time(f"{name}, {rows:,}", running(study, through_python), bench.root))
        direct.append(bench.time("direct", [sys.executable, __file__, "--direct", name, str(file)], bench.root))
    print_row(name, shape.rows, ours, direct)


def mazes(bench: Bench, through_python: bool) -> None:
    """An open square, with the default agent. No library call does the same."""
    ours = []
    for side in (10, 32):
        cells = "S" + "." * (side * side - 2) + "G"
        study = {"kind": "reinforcement", "environment": {"maze": {"grid": "\n".join(textwrap.wrap(cells, side))}}}
        (file := bench.root / f"maze-{side}.yaml").write_text(json.dumps(study))
        ours.append(bench.time(f"maze, {side * side:,}", running(file.name, through_python), bench.root))
    print_row("maze", 100, ours, [])


def scheduled(bench: Bench) -> None:
    """From when the worker takes a run up to when it ends. Memory is the peak of the largest process."""
    shape, ours, direct = SHAPES["mixed"], [], []
    (bench.root / "studies").mkdir()
    study = {"source": {"path": "../published.csv"}, **shape.study}
    (bench.root / "studies/refreshed.yaml").write_text(json.dumps(study))
    files = [file_of(bench.root, "mixed", rows) for rows in (shape.rows, 10 * shape.rows)]
    shutil.copy(files[0], bench.root / "published.csv")
    address = re.findall(r"http://[\d.:]+", bench.igarape("up", bench.root, "up").output)[0]
    login = tuple((bench.root / ".igarape/credential").read_text().strip().split(":"))
    try:
        time.sleep(20)  # as a schedule finds the services: started, and idle
        with httpx.Client(base_url=f"{address}/api", auth=login, trust_env=False) as api:
            deployment = api.get("/deployments/name/study/refreshed").json()["id"]
            for file in files:
                shutil.copy(file, bench.root / "published.csv")
                run = api.post(f"/deployments/{deployment}/create_flow_run", json={}).json()["id"]
                ours.append(followed(lambda run=run: api.get(f"/flow_runs/{run}").json()["state_type"], bench.root))
                direct.append(bench.time("direct", [sys.executable, __file__, "--direct", "mixed", file], bench.root))
    finally:
        bench.igarape("down", bench.root, "down")
    print_row("scheduled", shape.rows, ours, direct)


def followed(state: Callable[[], str], folder: Path) -> Timing:
    while state() == "SCHEDULED":
        time.sleep(0.1)
    began, peak = time.perf_counter(), 0
    while (now := state()) in ("PENDING", "RUNNING"):
        found = [each.info for each in psutil.process_iter(["cwd", "memory_info"])]
        peak = max([peak, *(each["memory_info"].rss for each in found if each["cwd"] == str(folder))])
        time.sleep(0.25)
    assert now == "COMPLETED", now
    return Timing(time.perf_counter() - began, peak / 2**30, "")


def predicting(bench: Bench, study: str) -> None:
    """The direct call fits its model too, which takes a small share of its time."""
    ours, direct = [], []
    for rows in (100_000, 1_000_000):
        file = str(file_of(bench.root, "mixed", rows))
        ours.append(bench.igarape(f"predict, {rows:,}", bench.root, "predict", study, file, "-o", "out.csv"))
        direct.append(bench.time("direct", [sys.executable, __file__, "--predict", file], bench.root))
    print_row("`predict`", 100_000, ours, direct)


def serving(bench: Bench, study: str, file: Path) -> None:
    row = b"".join(file.read_bytes().splitlines(keepends=True)[:2])
    command = [sys.executable, "-u", "-m", "igarape", "serve", study]
    with subprocess.Popen(command, cwd=bench.root, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            connection = HTTPConnection(re.findall(r"//([\d.:]+)", server.stdout.readline())[0])
            times: dict[str, list[float]] = {"keep-alive": [], "close": []}
            for how in [each for each in times for _ in range(10)] * (REQUESTS // 10):
                began = time.perf_counter()
                connection.request("POST", "/predict", row, {"Connection": how})
                reply = connection.getresponse()
                assert reply.read() and reply.status == 200
                times[how].append(1000 * (time.perf_counter() - began))
        finally:
            server.terminate()
    print(
        "",
        *(f"`serve`, one row, {how}: {statistics.median(each):.1f} ms" for how, each in times.items()),
        sep="\n",
    )


def child(options: argparse.Namespace) -> None:
    if options.make:
        name, rows, file = options.make
        table = SHAPES[name].make(int(rows), np.random.default_rng(int(rows)))
        (table.to_excel if file.endswith(".xlsx") else table.to_csv)(file, index=False)
    elif options.direct:
        name, file = options.direct
        SHAPES[name].direct(pd.read_excel(file, engine="calamine") if file.endswith(".xlsx") else pd.read_csv(file))
    else:
        from sklearn.linear_model import LinearRegression

        table = pd.read_csv(options.predict)
        x = pd.get_dummies(table.drop(columns="y")).fillna(0)
        table.assign(prediction=LinearRegression().fit(x[:3000], table["y"][:3000]).predict(x)).to_csv("direct.csv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    cases = [*SHAPES, "maze", "scheduled", "predict", "serve"]
    parser.add_argument("--only", nargs="+", choices=cases, default=cases)
    parser.add_argument("--python", action="store_true", help="run the studies through `igarape.run`")
    parser.add_argument("--make", nargs=3, help=argparse.SUPPRESS)
    parser.add_argument("--direct", nargs=2, help=argparse.SUPPRESS)
    parser.add_argument("--predict", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.make or options.direct or options.predict:
        child(options)
        return
    print("| Case | Rows | Time | Against direct | Ten times the rows | Against it | Growth in time | In memory |")
    print("| --- " * 8 + "|")
    with tempfile.TemporaryDirectory() as root:
        bench = Bench(Path(root))
        linear = study_of(
            file := file_of(bench.root, "mixed", 3000), SHAPES["mixed"].study | {"models": "linear", "name": "linear"}
        )
        linear = (bench.root / linear).rename(bench.root / "linear.yaml").name
        bench.igarape("warm-up", bench.root, "run", linear)
        for name in (name for name in options.only if name in SHAPES):
            studies(bench, name, options.python)
        if "maze" in options.only:
            mazes(bench, options.python)
        if "scheduled" in options.only:
            scheduled(bench)
        if "predict" in options.only:
            predicting(bench, linear)
        if "serve" in options.only:
            serving(bench, linear, file)


if __name__ == "__main__":
    main()
