"""The wheel holds all that the product needs, in one package."""

import shutil
import subprocess
import sys
import zipfile

from tests.paths import ROOT

FOLDERS = {"src/igarape": "igarape", "flows": "igarape/flows", "tasks": "igarape/tasks", "studies": "igarape/studies"}


def test_the_wheel_holds_every_file_under_one_package(tmp_path):
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    expected = {
        f"{package}/{file.relative_to(tmp_path / folder).as_posix()}"
        for folder, package in FOLDERS.items()
        for file in (tmp_path / folder).rglob("*.*")
    }
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation"], cwd=tmp_path, check=True, capture_output=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected
