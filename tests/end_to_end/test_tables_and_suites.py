"""What lies between the stages: their tables, and the suites that Great Expectations can run by itself."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tests.end_to_end.tables import LINE, line, save

pytestmark = pytest.mark.usefixtures("no_figures", "no_flow")
PLAIN = """
import great_expectations as gx
import pandas as pd

context = gx.get_context(mode="file")
asset = context.data_sources.add_or_update_pandas("mine").add_dataframe_asset("rows")
batch = asset.add_batch_definition_whole_dataframe("all")
for file in ("good.csv", "data.csv"):
    print(batch.get_batch({"dataframe": pd.read_csv(file)}).validate(context.suites.get("study")).success)
store = context.validation_results_store
print(sorted(store.get(key).success for key in store.list_keys()), context.get_docs_sites_urls())
"""


def test_the_tables_are_listed_shown_and_written(user):
    save(user, line())
    user.writes(**LINE)
    assert "has no tables yet" in user.types("table", "study").text
    stopped = user.types("run", "study.yaml", "--to", "prepare").out
    assert "prepare/table: 300 rows, 4 columns" in stopped and "0.126" in stopped and "table.parquet" in stopped
    result = user.runs()
    listed = {each["name"]: each for each in json.loads(user.types("table", "study", "--json").out)}
    assert {"ingest/source", "split/test", "features/train", "evaluate/coefficients"} <= listed.keys()
    assert len(pd.read_parquet(listed["split/test"]["path"])) == listed["evaluate/predictions"]["rows"]
    assert "zone=north" in user.types("table", "study", "features/train").out
    assert user.types("table", "study", "evaluate/predictions", "-o", "held-out.csv").status == 0
    held_out = pd.read_csv("held-out.csv")
    assert np.abs(held_out["y"] - held_out["prediction"]).mean() == pytest.approx(result["metrics"]["mae"])
    assert "Did you mean 'evaluate/predictions'" in user.types("table", "study", "predictions").text
    assert "Nothing was written" in user.types("table", "study", "split/test", "-o", "data.csv").text

    user.runs("--to", "features", "--set", "models=[tree]")
    assert "evaluate/predictions" not in user.types("table", "study").out, "those are another model's"
    save(user, line(320))
    user.runs("--to", "prepare")
    assert "split/test" not in user.types("table", "study").out, "it was made from the older rows"
    user.runs("--to", "ingest", "--set", "source.sample=50")
    assert "ingest/source: 50 rows" in user.types("table", "study", "ingest/source").out


def test_a_script_with_only_great_expectations_and_pandas_gets_our_verdict(user):
    checks = [{"column": "X", "min": -9, "max": 9}, {"column": "zone", "pattern": r"\w+"}, {"unique": ["id"]}]
    save(user, line())
    shutil.copy("data.csv", "good.csv")
    user.trains("--to", "validate", **LINE, checks=checks)
    save(user, line().replace({"x": {0.126: 10}}))
    assert user.types("run", "study.yaml", "--to", "validate").status == 1
    assert "row" in user.types("table", "study", "validate/offending").out
    done = subprocess.run([sys.executable, "-c", PLAIN], capture_output=True, text=True)
    assert done.stdout.splitlines() == ["True", "False", "[False, True] []"], done.stderr


def test_a_study_points_to_a_suite_which_is_never_overwritten(user):
    def suite(most):
        mean = {"type": "expect_column_mean_to_be_between", "kwargs": {"column": "x", "max_value": most}}
        blank = {"type": "expect_column_values_to_be_null", "kwargs": {"column": "y"}, "severity": "warning"}
        file.write_text(json.dumps({"name": "study", "expectations": [mean, blank]}))

    (file := user.root / "gx/expectations/study.json").parent.mkdir(parents=True)
    save(user, line())
    suite(1)
    written = file.read_bytes()
    (finding,) = user.trains("--to", "validate", **LINE, checks=[{"suite": "study"}])["findings"]
    assert "expect_column_values_to_be_null" in finding and file.read_bytes() == written
    suite(-1)
    assert "max_value=-1: it found" in user.types("run", "study.yaml").err
    user.writes(**LINE, checks=[{"suite": "study-igarape"}])
    assert "every run rewrites the suite" in user.types("run", "study.yaml").err
    shutil.copy(file.with_stem("study-igarape"), "mine.json")
    user.writes(**LINE, checks=[{"suite": "mine.json", "on_fail": "warn"}])
    assert len(user.runs("--to", "validate")["findings"]) == 2


def test_a_suite_goes_with_its_steps_and_one_that_cannot_be_saved_fails_no_run(user):
    save(user, line())
    user.trains("--to", "prepare", **LINE, prepare=[{"filter": "x > 0"}])
    assert (prepared := user.root / "gx/expectations/study/prepared.json").exists()
    user.trains("--to", "prepare", **LINE)
    assert not prepared.exists()
    shutil.rmtree("gx")
    (user.root / "gx").touch()
    assert "could not be saved" in user.runs("--to", "prepare")["findings"][0]
