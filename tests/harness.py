"""Running the command in a test's workspace."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from html import unescape
from io import StringIO
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from ruamel.yaml import YAML
from typer.testing import CliRunner

from igarape.cli.main import app
from igarape.core.errors import IgarapeError
from igarape.lifecycle.tracking.connection import connect
from igarape.storage.workspace import Workspace


@dataclass
class Said:
    status: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err


@dataclass
class User:
    """Someone at a terminal in `root`, which is also the current folder."""

    root: Path

    @property
    def workspace(self):
        return Workspace(self.root)

    @property
    def mlflow(self):
        return connect(self.workspace).client

    def types(self, *arguments):
        """Run the command in this process, which has paid for the imports once."""
        result = CliRunner().invoke(app, ["--verbose", *map(str, arguments)])
        if isinstance(result.exception, IgarapeError):
            return Said(1, result.stdout, result.stderr + str(result.exception))
        if result.exception and not isinstance(result.exception, SystemExit):
            raise result.exception
        assert "a fault in Igarapé" not in result.stderr, result.stderr
        return Said(result.exit_code, result.stdout, result.stderr)

    def spawns(self, *arguments, **variables):
        command = [sys.executable, "-m", "igarape", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        environment = {name: value for name, value in (os.environ | variables).items() if value is not None}
        return subprocess.Popen(command, cwd=self.root, env=environment, **pipes)

    def launches(self, *arguments, **variables):
        """Run the command as a process of its own."""
        process = self.spawns(*arguments, **variables)
        out, err = process.communicate(timeout=300)
        return Said(process.returncode, out, err)

    def writes(self, file="study.yaml", /, **study):
        if isinstance(study.get("source"), str | Path):
            study["source"] = {"path": str(study["source"])}
        written = StringIO()
        YAML().dump(study, written)
        (self.root / file).write_text(written.getvalue(), "utf-8")

    def runs(self, *options, study="study.yaml"):
        said = self.types("run", study, "--json", *options)
        assert said.status == 0, said.text
        return json.loads(said.out)

    def trains(self, *options, **study):
        self.writes(**study)
        return self.runs(*options)

    def predicts(self, file, *options, study="study.yaml"):
        """Return the predictions as their file spells them, with what the command said in `attrs`."""
        said = self.types("predict", study, file, "-o", "out.csv", *options)
        assert said.status == 0, said.text
        table = pd.read_csv(self.root / "out.csv", dtype=str, keep_default_na=False)
        table.attrs["said"] = said.text
        return table

    def champion(self, name="study"):
        return int(self.mlflow.get_registered_model(name).aliases["champion"])

    def pyfunc(self, name="study"):
        import mlflow

        with patch.dict(os.environ, MLFLOW_TRACKING_URI=connect(self.workspace).uri):
            return mlflow.pyfunc.load_model(f"models:/{name}@champion")


def numbers(table, column="prediction"):
    return table[column].astype(float).tolist()


def said_everywhere(result, *words):
    """Whether one finding holds all the words, and the report holds them too."""
    report = unescape(Path(result["report"]).read_text("utf-8"))
    return any(all(word in finding for word in words) and finding in report for finding in result["findings"])
