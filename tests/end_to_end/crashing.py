"""A run that dies in the middle of a stage."""

import os
import signal
from pathlib import Path

from igarape.cli.main import execute
from igarape.pipeline.stage_io import StageIO


def run_and_die(root, variables, stage, sign):
    """The stage has written its files by then, and `log` has registered its model."""
    write = StageIO.write_document

    def write_or_die(io, name, value):
        write(io, name, value)
        if Path(io.folder).parents[1].name == stage and name in ("notes.json", "record.json"):
            os.kill(os.getpid(), sign)

    StageIO.write_document = write_or_die
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.chdir(root)
    os.environ.update(variables)
    execute(["run", "study.yaml"])
