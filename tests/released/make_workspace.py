"""Make the workspace of a release, from made-up data: `python make_workspace.py ARCHIVE`, with that release installed.

Besides the workspace, the archive holds `later/`, each source with more rows; `new/`, rows to predict; and
`expected/`, what each model version predicted for them. Figures and reports are kept for one study only.
"""

import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
from ruamel.yaml import YAML

ROOT = Path("/tmp/workspace")  # MLflow stores the path, so it is a neutral one.
HOMES = {"source": {"path": "../homes.csv"}, "key": "id"}
SIZES = ["area", "age"]
STUDIES = {
    "river": {
        "kind": "regression",
        "source": {"path": "../river.csv"},
        "time": "day",
        "group": "station",
        "target": "tomorrow",
        "schedule": {"cron": "0 6 1 1 *", "timezone": "America/Manaus"},
        "checks": [{"column": "level", "min": 0}],
        "prepare": [
            {"join": {"source": {"path": "../stations.csv"}, "on": "station"}},
            {"python": "steps.py:in_metres"},
            {"lag": {"columns": "level", "back": "1 day"}},
            {"rolling": {"columns": "level", "over": "7 days"}},
            {"calendar": "season"},
            {"future": {"column": "level", "ahead": "1 day"}},
        ],
        "models": ["linear"],
    },
    "rent": {"kind": "regression", **HOMES, "target": "rent", "features": [*SIZES, "zone", "built"]},
    "sold": {"kind": "classification", **HOMES, "target": "sold", "exclude": ["rent", "fault"], "models": "logistic"},
    "groups": {"kind": "clustering", **HOMES, "features": SIZES, "k": 3},
    "axes": {"kind": "pca", **HOMES, "features": [*SIZES, "rent"], "components": 2},
    "faults": {"kind": "anomaly", **HOMES, "features": [*SIZES, "zone"], "target": "fault", "models": ["gaussian"]},
    "films": {
        "kind": "recommendation",
        "source": {"path": "../ratings.csv"},
        "user": "user",
        "item": "film",
        "rating": "stars",
        "items": {"source": {"path": "../films.csv"}, "title": "title"},
        "models": [{"als": {"factors": 3, "penalty": 2}}],
    },
    "corridor": {"kind": "reinforcement", "environment": {"maze": {"grid": "S..\n#.G"}}, "models": ["q_learning"]},
}
TREES = ["tree", "{forest: {n_estimators: 3}}", "{extra_trees: {n_estimators: 3}}", "{boosting: {max_iter: 5}}"]
EITHER = [*TREES, "gradient_descent", "knn", "svm", "{mlp: {layers: [4], max_iter: 30}}"]
OTHER_MODELS = {
    "rent": [*EITHER, "ridge", "lasso"],
    "sold": [*EITHER, "multinomial_nb", "bernoulli_nb", "gaussian_nb", "bayes"],
    "faults": ["robust_gaussian", "isolation_forest"],
    "films": ["item_knn", "user_knn", "content", "popularity"],
    "corridor": ["value_iteration", "random", "{dqn: {steps: 1200}}"],
}
NEW_ROWS = {"river": "river.csv", "films": "ratings.csv", "corridor": "cells.csv"}


def tables(share):
    """Return each source's first rows."""
    random = np.random.default_rng(0)
    area, age, zone = random.uniform(30, 150, 150), random.integers(0, 50, 150), random.choice(["São", "Norte"], 150)
    sold, fault = area + random.normal(0, 20, 150) > 90, np.arange(150) % 10 == 0
    homes = {
        "id": np.arange(150),
        "area": (area + 150 * fault).round(1),
        "age": age,
        "zone": zone,
        "built": pd.Timestamp("2020-01-01") - pd.to_timedelta(random.integers(0, 9000, 150), "D"),
        "advert": [" ".join(random.choice(["sunny", "quiet", "large", "new", "old", "near", "park"], 5)) for _ in area],
        "rent": (900 + 10 * (area + 150 * fault) - 4 * age + 90 * (zone == "São") + random.normal(0, 60, 150)).round(),
        "sold": np.where(sold, "sim", "não"),
        "fault": fault.astype(int),
    }
    days = pd.date_range("2021-01-01", periods=600).repeat(2)
    swell = 300 * np.sin(days.day_of_year / 58) + random.normal(0, 4, (600, 2)).cumsum(axis=0).ravel()
    river = {"day": days, "station": ["up", "down"] * 600, "level": (np.tile([2000, 1500], 600) + swell).round()}
    pairs = random.permutation(30 * 20)[:400]
    taste = (random.normal(size=(30, 2)) @ random.normal(size=(2, 20)) + random.normal(size=20)).ravel()[pairs]
    ratings = {"user": pairs // 20, "film": pairs % 20, "stars": (3 + taste).round().clip(1, 5)}
    whole = {"homes.csv": homes, "river.csv": river, "ratings.csv": ratings}
    return {name: (table := pd.DataFrame(columns))[: round(share * len(table))] for name, columns in whole.items()}


def publish(folder, share):
    folder.mkdir(exist_ok=True)
    for name, table in tables(share).items():
        table.to_csv(folder / name, index=False, sep=";", decimal=",")


def igarape(*arguments):
    subprocess.run([sys.executable, "-m", "igarape", *arguments], cwd=ROOT, check=True, stdout=subprocess.DEVNULL)


def write_inputs():
    for name, study in STUDIES.items():
        YAML().dump({"name": name, **study}, ROOT / "studies" / f"{name}.yaml")
    (ROOT / "studies/steps.py").write_text("def in_metres(table):\n    return table.assign(level=table.level / 100)\n")
    (ROOT / "stations.csv").write_text("station,height\nup,40\ndown,12\n")
    films = [f"{film},Film {film},{['Drama', 'Comedy|Drama', 'Horror'][film % 3]}\n" for film in range(20)]
    (ROOT / "films.csv").write_text("film,title,genres\n" + "".join(films))
    publish(ROOT / "later", 1)
    (ROOT / "new").mkdir()
    for name, table in tables(1).items():
        table.tail(24).to_csv(ROOT / "new" / name, index=False, sep=";", decimal=",")
    (ROOT / "new/cells.csv").write_text("row,column\n0,0\n0,2\n1,1\n")


def train():
    import igarape as api

    def run(name, **options):
        version = api.run(name, workspace=ROOT, **options).record.version
        predicted = api.predict(name, ROOT / "new" / NEW_ROWS.get(name, "homes.csv"), workspace=ROOT)
        assert predicted.attrs["version"] == version
        predicted.to_parquet(ROOT / "expected" / f"{name}-{version}.parquet")

    (ROOT / "expected").mkdir()
    publish(ROOT, 0.85)
    run("river")
    publish(ROOT, 0.9)
    for name in STUDIES:
        for model in OTHER_MODELS.get(name, ()):
            run(name, overrides={"models": [YAML(typ="safe").load(model)]}, promote=True)
        if name == "sold":
            run(name, overrides={"pca": 3, "select": 6, "threshold": "f1", "class_weight": "balanced"}, promote=True)
        run(name, promote=True)


def is_kept(path):
    parts = path.relative_to(ROOT).parts
    if parts[0] == ".igarape" or "__pycache__" in parts:
        return False
    return "river" in parts or not (path.suffix in (".png", ".html") or "processed" in parts)


if __name__ == "__main__":
    ROOT.mkdir()
    igarape("init")
    write_inputs()
    igarape("up")
    try:
        train()
    finally:
        igarape("down")
    with tarfile.open(sys.argv[1], "w:xz", preset=9) as archive:
        for path in sorted(filter(is_kept, (path for path in ROOT.rglob("*") if path.is_file()))):
            member = tarfile.TarInfo(path.relative_to(ROOT).as_posix())
            member.size = path.stat().st_size
            with path.open("rb") as content:
                archive.addfile(member, content)
    shutil.rmtree(ROOT)
