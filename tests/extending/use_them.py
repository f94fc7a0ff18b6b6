"""Run in a copy of the package that has the files of `added/` in it. Prints what they gave, as JSON."""

import json
from pathlib import Path

from igarape.data.prepare.apply import apply_steps
from igarape.data.sources.fetch import fetch
from igarape.data.sources.load import load_source
from igarape.storage.codec import dumps, loads
from igarape.storage.raw import RawStore
from tests.kinds.forecast.studies import series
from tests.kinds.recommendation.studies import camps
from tests.ml.supervised.studies import simulated
from tests.stages import run_study, study_of

NUMBERS = simulated("regression").drop(columns="c")
STUDIES = {
    "regression": (NUMBERS, {"target": "y"}),
    "classification": (simulated("classification"), {"target": "y"}),
    "clustering": (NUMBERS, {"k": 2, "max_k": 2}),
    "pca": (NUMBERS, {}),
    "anomaly": (NUMBERS, {}),
    "recommendation": (camps(), {"user": "user", "item": "item", "rating": "rating"}),
    "forecast": (series(), {"time": "date", "target": "y", "horizon": 3}),
    "reinforcement": (None, {"environment": "prisoners_dilemma"}),
}

if __name__ == "__main__":
    found = {}
    for kind, (table, keys) in STUDIES.items():
        run = run_study(study_of(kind, models="added", **keys), table)
        stored = run.method.score(run.study, loads(dumps(run.fit.predictor)), run.test)
        found[kind] = [run.fit.name, run.metrics[run.evaluation.headline], stored[run.evaluation.headline]]
    run = run_study(study_of("regression", target="y", metric="wape", models=["linear", "added"]), NUMBERS)
    errors = (run.predict(run.test)["prediction"] - run.test["y"]).abs().sum() / run.test["y"].abs().sum()
    found["metric"] = [run.evaluation.headline, run.metrics["wape"], errors, run.evaluation.intervals["wape"]]
    study = study_of("pca", source={"counting": {"up_to": 3}}, prepare=[{"double": {"column": "x"}}])
    raw = RawStore(Path("raw"))
    table = load_source(study.source, fetch(study.source, Path(), raw).files, raw).table
    found["source"] = table["x"].tolist()
    found["step"] = apply_steps(table, study.prepare, lookup_tables={}, code={}).table["x"].tolist()
    print(json.dumps(found))
