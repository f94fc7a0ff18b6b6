"""A CSV of events, filtered and summed by town and month to the end of `prepare`, beside the one DuckDB query.

With `--readings`, the rows are stations' hourly readings instead, and are summed by day where it has enough of them.
Each runs as a process of its own, in a workspace that has run before. Their sums must agree.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.csv
from stack import Bench

TOWNS, DAYS, BLOCK = 5570, 3653, 1_000_000
MOST_TIME, MOST_GIB = 6, 2
STUDY = """
kind: forecast
source: {path: events.csv}
checks: [{column: cost, min: 0}]
prepare:
  - filter: status = 'confirmed'
  - resample: {every: month, min_coverage: 0, columns: {cost: sum, cases: count}}
time: date
group: town
target: cost
horizon: 6
"""
READINGS = """
kind: forecast
source: {path: events.csv}
prepare:
  - resample: {every: day, min_coverage: 90%, columns: {cost: sum, cases: count}}
time: date
group: town
target: cost
horizon: 7
"""
QUERY = """
COPY (SELECT town, date_trunc('{}', date) AS date, sum(cost) AS cost, count(*) AS cases FROM 'events.csv'
{} GROUP BY ALL) TO 'sums.parquet'
"""


def write_readings(rows: int, file: Path) -> None:
    """Each station has up to eleven years of hours, of which one in fifty is absent."""
    random, hours = np.random.default_rng(0), np.arange("2015", "2026", dtype="datetime64[h]").astype("datetime64[s]")
    with file.open("wb") as stream:
        for station in range(-(-rows // len(hours))):
            own = hours[: rows - station * len(hours)]
            own = own[random.random(len(own)) > 0.02]
            block = {"date": own, "town": np.full(len(own), station), "cost": random.gamma(2, 3, len(own)).round(2)}
            options = pyarrow.csv.WriteOptions(include_header=not station, quoting_style="none")
            pyarrow.csv.write_csv(pa.table(block), stream, options)


def write_events(rows: int, file: Path) -> None:
    """The events come in no order, and two in five are confirmed."""
    random, statuses = np.random.default_rng(0), pa.array(["confirmed", "discarded", "open"])
    with file.open("wb") as stream:
        for start in range(0, rows, BLOCK):
            count = min(BLOCK, rows - start)
            block = {
                "date": np.datetime64("2015-01-01") + random.integers(DAYS, size=count),
                "town": 1_100_000 + (TOWNS * random.random(count) ** 2).astype(int) * 7,
                "status": statuses.take(random.choice(3, count, p=[0.4, 0.5, 0.1])),
                "age": random.integers(95, size=count),
                "cost": random.gamma(2, 300, count).round(2),
            }
            options = pyarrow.csv.WriteOptions(include_header=not start, quoting_style="none")
            pyarrow.csv.write_csv(pa.table(block), stream, options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[30_000_000, 100_000_000])
    parser.add_argument("--readings", action="store_true")
    parser.add_argument("--write", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.write:
        (write_readings if options.readings else write_events)(options.rows[0], options.write)
        return
    print("| Events | Igarapé | DuckDB | Ratio | Peak memory |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as root:
        bench = Bench(folder := Path(root))
        (folder / "study.yaml").write_text(READINGS if options.readings else STUDY)
        query = QUERY.format(*(("day", "") if options.readings else ("month", "WHERE status = 'confirmed'")))
        for rows in (20_000, *options.rows):
            subprocess.run(
                [sys.executable, __file__, *sys.argv[1:], "--rows", str(rows), "--write", folder / "events.csv"],
                check=True,
            )
            ours = bench.igarape(f"igarape, {rows:,}", folder, "run", "study.yaml", "--to", "prepare", "--json")
            theirs = bench.time(
                f"duckdb, {rows:,}", [sys.executable, "-c", f"import duckdb; duckdb.sql({query!r})"], folder
            )
            if rows not in options.rows:
                continue
            (prepared,) = folder.glob("data/processed/study/prepare/*/table.parquet")
            differing = duckdb.sql(
                f"SELECT count(*) FROM (FROM '{prepared}' WHERE cases > 0) a FULL JOIN '{folder / 'sums.parquet'}' b "
                "USING (town, date) WHERE a.cases IS DISTINCT FROM b.cases OR abs(a.cost - b.cost) > 1e-4"
            ).fetchall()[0][0]
            if differing:
                sys.exit(f"{differing} sums disagree.")
            ratio = ours.seconds / theirs.seconds
            missed = ours.gib > MOST_GIB or (ratio > MOST_TIME and not options.readings)
            cells = [
                f"{rows:,}",
                f"{ours.seconds:.1f} s",
                f"{theirs.seconds:.1f} s",
                f"{ratio:.1f}",
                f"{ours.gib:.2f} GiB",
            ]
            print(f"| {' | '.join(cells)} |" + " missed" * missed, flush=True)
            print(ours.result["seconds"], file=sys.stderr)


if __name__ == "__main__":
    main()
