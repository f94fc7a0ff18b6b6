"""Time the reader, told nothing, against pyarrow given every option: reading.py [ROWS].

The file is Latin-1, with semicolons, decimal commas and eight title lines. The two take turns, and medians are shown.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from pyarrow import csv

from igarape.data.reading.read import read_files
from igarape.data.reading.settings import ReadSettings

TITLES, TARGET = 8, 2.0
_BLOCK = 50_000


def write_file(path: Path, rows: int) -> None:
    """Write 18 columns: a serial number, a date, three of text, three of whole numbers and ten of fractions."""
    random = np.random.default_rng(0)
    block = pd.DataFrame({"data": np.datetime64("2000-01-01") + random.integers(0, 9000, _BLOCK)})
    block["município"] = random.choice([f"São João {number}" for number in range(500)], _BLOCK)
    block["região"] = random.choice(["Norte", "Nordeste", "Sul", "Sudeste", "Centro-Oeste"], _BLOCK)
    block["situação"] = random.choice(["válido", "inválido"], _BLOCK)
    for number in range(3):
        block[f"contagem {number}"] = random.integers(0, 10 ** (number + 2), _BLOCK)
    for number in range(10):
        block[f"medição {number}"] = np.where(
            random.random(_BLOCK) < 0.02, np.nan, random.normal(50, 20, _BLOCK).round(2)
        )
    header, *lines = block.to_csv(sep=";", decimal=",", index=False).splitlines()
    with path.open("w", encoding="latin-1", newline="\r\n") as file:
        file.writelines(f"INFORMAÇÃO {number}:;{number}\n" for number in range(TITLES))
        file.write(f"id;{header}\n")
        file.writelines(f"{row + 1};{lines[row % _BLOCK]}\n" for row in range(rows))


def with_pyarrow(path: Path) -> object:
    return csv.read_csv(
        path,
        csv.ReadOptions(encoding="latin-1", skip_rows=TITLES),
        csv.ParseOptions(delimiter=";"),
        csv.ConvertOptions(decimal_point=","),
    )


def with_igarape(path: Path) -> pd.DataFrame:
    return read_files([(path.name, path)], ReadSettings()).table


def timed(read: Callable[[Path], object], path: Path) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    read(path)
    return time.perf_counter() - wall, time.process_time() - cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="?", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=9)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        write_file(path, arguments.rows)
        expected = with_pyarrow(path).to_pandas(date_as_object=False)
        pd.testing.assert_frame_equal(with_igarape(path), expected.astype({"data": "datetime64[us]"}), check_exact=True)
        del expected
        turns = [(timed(with_pyarrow, path), timed(with_igarape, path)) for _ in range(arguments.repeats)]
    print(f"{arguments.rows:,} rows; both readings agree")
    for position, clock in enumerate(("wall", "CPU")):
        theirs, ours = (median(turn[side][position] for turn in turns) for side in (0, 1))
        print(f"{clock:>4}: pyarrow {theirs:.2f} s, igarape {ours:.2f} s, ratio {ours / theirs:.2f} (target {TARGET})")


if __name__ == "__main__":
    main()
