"""Igarapé beside the plain stack and bare scikit-learn: whole-process time and peak memory, taken in turn.

Every program fits the same linear model to the same table and split, and their scores must agree.
"""

import argparse
import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow.csv
from make_table import make_table

HERE = Path(__file__).resolve().parent
SMALL, LARGE, MEMORY, HUGE = 3_000, 1_000_000, 5_000_000, 10_000_000
STUDY = """
name: bench
kind: regression
source: {{path: table.csv}}
target: y
features: [x0, x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, label,
  region: most_frequent, sector: most_frequent, size: most_frequent, channel: most_frequent]
split: {{method: random, test: 0.2, seed: 42}}
models: [{model}]
"""
PLAIN_ENVIRONMENT = {
    "DO_NOT_TRACK": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "GX_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
    "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "120",
}
RATIOS = [
    ("igarape, first run, 3,000 rows", "plain, first run, 3,000 rows", "seconds", 0.65),
    ("igarape, new data, 3,000 rows", "plain, new data, 3,000 rows", "seconds", 0.33),
    ("igarape, new data, 1M rows", "plain, new data, 1M rows", "seconds", 0.33),
    ("igarape, model changed, services up", "plain, new data, 3,000 rows", "seconds", 0.25),
    ("igarape, new data, services up", "bare, 3,000 rows", "seconds", 1.2),
    ("igarape, nothing changed, 1M rows", "plain, new data, 1M rows", "seconds", 0.03),
    ("igarape, first run, 5M rows", "plain, first run, 5M rows", "gib", 0.50),
    ("igarape, first run, 10M rows", "igarape, first run, 1M rows", "seconds", 11),
    ("igarape, first run, 10M rows", "igarape, first run, 1M rows", "gib", 11),
    ("igarape predict", "bare, 3,000 rows", "seconds", 2),
]


@dataclass(frozen=True)
class Timing:
    seconds: float
    gib: float
    output: str

    @property
    def result(self) -> dict[str, Any]:
        return json.loads(self.output)


@dataclass
class Bench:
    root: Path
    timings: dict[str, list[Timing]] = field(default_factory=lambda: defaultdict(list))

    def folder(self, name: str, rows: int, seed: int) -> Path:
        """Return a working folder that holds the study and a table drawn with this seed."""
        folder = self.root / name
        folder.mkdir(exist_ok=True)
        (folder / "study.yaml").write_text(STUDY.format(model="linear"))
        maker = [sys.executable, __file__, "--table", str(rows), str(seed), str(folder / "table.csv")]
        subprocess.run(maker, check=True)  # in a child, since children start from their parent's peak memory
        return folder

    def time(self, case: str, command: Sequence[str], folder: Path, **variables: str) -> Timing:
        """Memory is the peak of the largest process, as `wait4` gives it."""
        ours = {name: value for name, value in os.environ.items() if not name.startswith(("PREFECT_", "MLFLOW_"))}
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            began = time.perf_counter()
            child = subprocess.Popen(command, cwd=folder, env=ours | variables, stdout=output, stderr=errors)
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - began
            output.seek(0)
            errors.seek(0)
            if status:
                sys.exit(f"{case} failed:\n{errors.read()[-3000:]}")
            timing = Timing(seconds, usage.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20), output.read())
        self.timings[case].append(timing)
        print(f"{case}: {timing.seconds:.2f} s, {timing.gib:.2f} GiB", file=sys.stderr, flush=True)
        return timing

    def igarape(self, case: str, folder: Path, *arguments: str) -> Timing:
        command = [sys.executable, "-m", "igarape", *(arguments or ("run", "study.yaml", "--json"))]
        return self.time(case, command, folder)

    def script(self, case: str, name: str, folder: Path) -> Timing:
        arguments = ["table.csv", "--target", "y", "--task", "regression", "--workdir", f"{name}-work"]
        variables = PLAIN_ENVIRONMENT | {"PREFECT_HOME": str(folder / "plain-prefect")}
        return self.time(case, [sys.executable, str(HERE / f"{name}.py"), *arguments], folder, **variables)

    def pair(self, case: str, folder: Path) -> None:
        plain = self.script(f"plain, {case}", "plain_stack", folder)
        require_agreement(self.igarape(f"igarape, {case}", folder), plain)

    def median(self, case: str, measure: str) -> float:
        return statistics.median(getattr(timing, measure) for timing in self.timings[case])


def require_agreement(ours: Timing, other: Timing) -> None:
    for name, value in other.result.items():
        if not math.isclose(ours.result["metrics"][name], value, rel_tol=1e-6):
            sys.exit(f"The scores disagree: {name} is {ours.result['metrics'][name]}, against {value}")


def small_cases(bench: Bench, repeats: int) -> None:
    for turn in range(repeats):
        folder = bench.folder(f"small-{turn}", SMALL, 42)
        bench.pair("first run, 3,000 rows", folder)
        bench.pair("new data, 3,000 rows", bench.folder(folder.name, SMALL, 43))
        bare = bench.script("bare, 3,000 rows", "bare_sklearn", folder)
        require_agreement(bench.timings["igarape, new data, 3,000 rows"][-1], bare)
        bench.igarape("igarape predict", folder, "predict", "study.yaml", "table.csv", "-o", "out.csv")
    bench.igarape("up", folder, "up")
    try:
        time.sleep(20)  # as a user finds the services: started, and idle
        for turn in range(repeats):
            (folder / "study.yaml").write_text(STUDY.format(model="linear" if turn % 2 else "ridge"))
            bench.igarape("igarape, model changed, services up", folder)
        for turn in range(repeats):
            bench.igarape("igarape, new data, services up", bench.folder(folder.name, SMALL, 44 + turn))
    finally:
        bench.igarape("down", folder, "down")


def large_cases(bench: Bench, repeats: int) -> None:
    bench.script("warm-up", "plain_stack", bench.folder("large", SMALL, 42))
    bench.igarape("igarape, first run, 1M rows", bench.folder("large", LARGE, 42))
    for turn in range(repeats):
        folder = bench.folder("large", LARGE, 43 + turn)
        bench.pair("new data, 1M rows", folder)
        bench.igarape("igarape, nothing changed, 1M rows", folder)
    shutil.rmtree(folder)


def scale_cases(bench: Bench) -> None:
    """Single runs, each in a new workspace."""
    bench.pair("first run, 5M rows", folder := bench.folder("memory", MEMORY, 42))
    shutil.rmtree(folder)
    bench.igarape("igarape, first run, 10M rows", bench.folder("growth", HUGE, 42))


def print_tables(bench: Bench) -> None:
    print("| Case | Measured | Against | Measured | Ratio | Goal |\n| --- | --- | --- | --- | --- | --- |")
    for case, other, measure, goal in RATIOS:
        if case in bench.timings and other in bench.timings:
            ours, theirs = bench.median(case, measure), bench.median(other, measure)
            unit, missed = "s" if measure == "seconds" else "GiB", " (missed)" * (ours / theirs > goal)
            cells = [
                case,
                f"{ours:.2f} {unit}",
                other,
                f"{theirs:.2f} {unit}",
                f"{ours / theirs:.3f}",
                f"{goal}{missed}",
            ]
            print(f"| {' | '.join(cells)} |")
    runs = {case: timings for case, timings in bench.timings.items() if case.startswith("igarape,")}
    stages = list(next(iter(runs.values()))[0].result["seconds"])
    print(f"\n| Seconds | {' | '.join(stages)} |\n|{' --- |' * (len(stages) + 1)}")
    for case, timings in runs.items():
        medians = [statistics.median(timing.result["seconds"][stage] for timing in timings) for stage in stages]
        print(f"| {case} | {' | '.join(f'{seconds:.2f}' for seconds in medians)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=["small", "large", "scale"], default=["small", "large", "scale"])
    parser.add_argument("--table", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.table:
        rows, seed, path = options.table
        pyarrow.csv.write_csv(make_table(int(rows), int(seed)), path, pyarrow.csv.WriteOptions(quoting_style="none"))
        return
    with tempfile.TemporaryDirectory() as root:
        bench = Bench(Path(root))
        if "small" in options.only:
            small_cases(bench, options.repeats)
        if "large" in options.only:
            large_cases(bench, options.repeats)
        if "scale" in options.only:
            scale_cases(bench)
        print_tables(bench)


if __name__ == "__main__":
    main()
