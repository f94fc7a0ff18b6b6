"""What a saved model carries and requires. tests/end_to_end/test_bundled.py loads every kind without Igarapé."""

import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions, version
from types import SimpleNamespace

import grimp
import pytest
from mlflow import sklearn
from packaging.requirements import Requirement
from ruamel.yaml import YAML
from sklearn.dummy import DummyRegressor

import igarape
from igarape.lifecycle.tracking import model_code
from igarape.lifecycle.tracking.connection import connect
from igarape.lifecycle.tracking.model_code import REQUIRED, requirements, upgrade_models
from tests.paths import ROOT
from tests.stages import study_of

ONLY_FOR_TRAINING = {"filelock", "tenacity", "gymnasium", "optuna", "statsmodels"}
ONLY_FOR_FILES = {"datasus_dbc", "dbctodbf", "dbfread", "lxml", "pyreadstat"}
ONLY_IF_THE_STUDY_ASKS = {"chronos", "holidays", "torch", "transformers"}


def saved(mlruns, name="m-1", **metadata):
    """Save a model with the requirements that Igarapé 0.1.0 gave its own."""
    folder, pins = mlruns / "rent/models" / name / "artifacts", ["igarape==0.1.0", "numpy==2.4.0"]
    sklearn.save_model(DummyRegressor().fit([[0]], [7]), str(folder), pip_requirements=pins, metadata=metadata)
    return folder


def contents(folder):
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.rglob("*") if file.is_file()}


def test_the_requirements_are_pinned_dependencies_of_ours():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    assert set(REQUIRED) <= {Requirement(line).name for line in declared} - {"prefect", "great-expectations"}
    assert requirements({}) == [f"{name}=={version(name)}" for name in REQUIRED]


def test_whatever_a_step_or_a_kind_imports_is_required():
    graph = grimp.build_graph(
        "igarape", include_external_packages=True, exclude_type_checking_imports=True, cache_dir=None
    )
    packages = [f"igarape.{name}" for name in ("data.prepare", "kinds", "ml")]
    modules = {module for package in packages for module in graph.find_descendants(package)}
    imported = {
        name for module in (*modules, "igarape.lifecycle.model") for name in graph.find_upstream_modules(module)
    }
    providers = packages_distributions()
    outside = {name for name in imported - sys.stdlib_module_names if not name.startswith("igarape")}
    outside -= {"pydantic_core", *ONLY_FOR_FILES, *ONLY_IF_THE_STUDY_ASKS}
    assert {providers[name][0] for name in outside} - set(REQUIRED) == ONLY_FOR_TRAINING


def test_a_forecast_adds_the_packages_that_its_study_asks_for():
    keys = {"time": "day", "target": "y", "horizon": 1}
    assert requirements({}, study_of("forecast", **keys).packages) == requirements({})
    assert requirements({}, study_of("forecast", holidays="BR", **keys).packages)[-1].startswith("holidays==")
    assert study_of("forecast", models=["auto", "pretrained"], **keys).packages == ["chronos-forecasting", "torch"]


def test_a_python_step_adds_what_it_imports_unless_that_came_from_no_index(monkeypatch):
    code = {
        "lib/steps.py": "import os, igarape, numpy, rich, typer\ndef clean(table):\n    from PIL import Image",
        "lib/rich.py": "import not_installed",
    }
    real, from_a_folder = model_code.distribution, SimpleNamespace(read_text=lambda file: '{"url": "file:///typer"}')
    monkeypatch.setattr(model_code, "distribution", lambda name: from_a_folder if name == "typer" else real(name))
    assert requirements(code) == [*requirements({}), f"pillow=={version('pillow')}"]


def test_a_model_that_required_igarape_gets_its_code_and_keeps_its_weights_and_pins(tmp_path):
    ours, anothers = saved(tmp_path, igarape_format=1), saved(tmp_path, "m-2")
    weights, untouched = contents(ours)[ours / "model.skops"], contents(anothers)
    upgrade_models(tmp_path)
    listed = (ours / "requirements.txt").read_text().split()
    assert sorted(listed) == sorted("numpy==2.4.0" if "numpy" in line else line for line in requirements({}))
    assert YAML().load(ours / "conda.yaml")["dependencies"][-1] == {"pip": listed}
    assert YAML().load(ours / "python_env.yaml")["dependencies"] == ["-r requirements.txt"]
    assert {flavour["code"] for flavour in YAML().load(ours / "MLmodel")["flavors"].values()} == {"code"}
    upgraded = contents(ours)
    upgrade_models(tmp_path)
    assert (contents(ours), upgraded[ours / "model.skops"], contents(anothers)) == (upgraded, weights, untouched)


def test_opening_a_workspace_upgrades_its_models(common):
    folder = saved(common.mlruns, igarape_format=1)
    connect(common)
    assert "igarape" not in (folder / "requirements.txt").read_text()


@pytest.mark.parametrize("installed", [True, False])
def test_the_carried_code_is_used_only_where_igarape_is_not_installed(tmp_path, installed):
    folders = [saved(tmp_path, name, igarape_format=1) / "code" for name in ("m-1", "m-2")]
    upgrade_models(tmp_path)
    (tmp_path / "igarape").mkdir()  # such as a clone, in the current folder
    script = "import sys; sys.path[:0] = sys.argv[1:]; import igarape.core.errors; print(igarape.__file__)"
    command = [sys.executable, *([] if installed else ["-E", "-S"]), "-c", script, *folders]
    found = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout.strip()
    assert found == igarape.__file__ if installed else found.startswith(str(tmp_path)) and "igarape.zip" in found
