"""Copying the checks that a stage ran into the workspace's Great Expectations project."""

import json

from igarape.pipeline.job import Job
from igarape.storage.gx_project import save_validation
from igarape.storage.outputs import Outputs

REPORT = "expectations.json"


def save_suite(job: Job, outputs: Outputs) -> None:
    """The suite is named after the study. That of the prepared table ends in `.prepared`."""
    if REPORT in outputs.files:
        parts = [job.name.replace(".", "_"), *["experiment"] * bool(job.overrides)]
        name = ".".join(parts + ["prepared"] * (outputs.stage == "prepare"))
        save_validation(job.workspace, name, outputs.key[:12], json.loads(job.store.read(outputs, REPORT)))
