"""Copying the checks that a run's stages made into the workspace's Great Expectations project."""

import json

from igarape.core.findings import Finding, warning
from igarape.pipeline.job import Job
from igarape.pipeline.plan import StageResults, outputs_of
from igarape.storage.gx_project import remove_suite, save_validation
from igarape.storage.os_errors import reason_of

REPORT = "expectations.json"


def save_suites(job: Job, done: StageResults) -> list[Finding]:
    """The suite is named after the study, and that of the prepared table ends in `.prepared`. Trouble is a finding."""
    name, made = job.name.replace(".", "_") + ".experiment" * bool(job.overrides), outputs_of(done)
    try:
        for stage, suite in {"validate": name, "prepare": f"{name}.prepared"}.items():
            if (outputs := made.get(stage)) and REPORT in outputs.files:
                save_validation(job.workspace, suite, outputs.key[:12], json.loads(job.store.read(outputs, REPORT)))
            elif outputs:
                remove_suite(job.workspace, suite)
    except OSError as error:
        return [warning("suite-unsaved", "The suite could not be saved in gx/: {cause}.", cause=reason_of(error))]
    return []
