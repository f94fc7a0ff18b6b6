"""Dropping a study's older runs from MLflow, with their models and files."""

from igarape.lifecycle.champion import record_of
from igarape.lifecycle.tracking.addresses import local_folder
from igarape.lifecycle.tracking.champion import versions
from igarape.lifecycle.tracking.connection import Tracker
from igarape.lifecycle.tracking.history import LoggedRun, logged_runs
from igarape.storage.files import remove


def older_runs(tracker: Tracker, name: str, keep: int) -> list[LoggedRun]:
    """Return the runs before the latest `keep`, less those that the study still needs.

    It needs every version with an alias, such as the champion, and those that the next refresh is judged against: the
    last run, the last that was not held, and the sound one before a champion that ended a hold by an edit.
    """
    runs = logged_runs(tracker, name, most=None)
    if len(runs) <= keep or not versions(tracker, name):
        return []
    aliased = {int(number) for number in tracker.client.get_registered_model(name).aliases.values()}
    records = [record_of(tracker, run.run_id) for run in runs if run.version in aliased]
    real = [run for run in runs if not run.experiment]
    needed = {run.version for run in (*runs[-keep:], *real[-1:], *[run for run in real if not run.held][-1:])}
    needed |= aliased | {record.review.last_sound for record in records if record and record.review.last_sound}
    return [run for run in runs if run.version not in needed]


def drop_runs(tracker: Tracker, name: str, runs: list[LoggedRun]) -> None:
    """Delete the runs, their child runs and their models. Only files inside the workspace are removed.

    Each thing goes before what points to it, so that a second try finishes what an interrupted one began.
    """
    client, registered = tracker.client, {each.run_id: each for each in versions(tracker, name)}
    for run in runs:
        logged = client.get_run(run.run_id).info
        if version := registered.get(run.run_id):
            client.delete_model_version(name, version.version)
        for model in client.search_logged_models([logged.experiment_id], f"source_run_id = '{run.run_id}'"):
            _remove_own(tracker, model.artifact_location, model.model_id)
            client.delete_logged_model(model.model_id)
        for child in client.search_runs([logged.experiment_id], f"tags.`mlflow.parentRunId` = '{run.run_id}'"):
            client.delete_run(child.info.run_id)
        _remove_own(tracker, logged.artifact_uri, run.run_id)
        client.delete_run(run.run_id)


def _remove_own(tracker: Tracker, address: str, owner: str) -> None:
    """Remove the folder that is named after a run or a model, if it is under the workspace's `mlruns`."""
    folder = local_folder(address)
    if folder and folder.resolve().is_relative_to(tracker.workspace.mlruns.resolve()) and folder.parent.name == owner:
        remove(folder.parent)
