"""Keeping `prefect.yaml` in step with the studies."""

import shutil
from pathlib import Path
from unittest.mock import Mock

import pytest
import yaml  # what Prefect reads the file with

from igarape.core.errors import IgarapeError
from igarape.runtime import registration
from igarape.runtime.listing import list_studies
from igarape.runtime.scaffold import scaffold
from igarape.storage.workspace import Workspace
from igarape.study.load import bundled_studies, load_study
from tests.paths import ROOT
from tests.runtime.tools import STUDY

DAILY = "schedule: {cron: 0 6 * * *, timezone: America/Manaus}\n"


@pytest.fixture
def workspace(tmp_path):
    workspace = Workspace(tmp_path / "Chuva e Vazão")
    scaffold(workspace)
    return workspace


def write(workspace, name, more=""):
    file = workspace.root / "studies" / f"{name}.yaml"
    file.write_text(STUDY + more, "utf-8")
    return file


def edit(workspace, old, new):
    content = workspace.deployments.read_text("utf-8")
    assert old in content
    workspace.deployments.write_text(content.replace(old, new, 1), "utf-8")


def deployments(content):
    return {entry["name"]: entry for entry in yaml.safe_load(content)["deployments"]}


def saved(workspace):
    return deployments(workspace.deployments.read_text("utf-8"))


def test_init_is_idempotent_and_keeps_what_is_there(tmp_path):
    (tmp_path / ".gitignore").write_text("notes.txt")
    contents = []
    for _ in range(2):
        assert scaffold(Workspace(tmp_path)) == []
        contents.append({file.name: file.read_text("utf-8") for file in tmp_path.iterdir() if file.is_file()})
    assert contents[0] == contents[1]
    assert {"notes.txt", "/.igarape/"} < set(contents[0][".gitignore"].splitlines())
    assert Workspace.find(tmp_path / "studies") == Workspace(tmp_path)


def test_each_study_gets_a_deployment_with_no_absolute_path(workspace, tmp_path):
    write(workspace, "no", DAILY)
    write(workspace, "vazão")
    listing = list_studies(workspace, mirror=tmp_path)
    entries = saved(workspace)
    assert entries["no"]["parameters"] == {"study": "studies/no.yaml", "workspace": "."}
    assert [(item["cron"], item["timezone"]) for item in entries["no"]["schedules"]] == [
        ("0 6 * * *", "America/Manaus")
    ]
    assert entries["vazão"]["schedules"] == []
    assert entries["vazão"]["work_pool"]["name"] == listing.pool == "igarape-chuva-e-vazao"
    assert deployments(listing.content)["no"]["parameters"]["mirror"] == str(tmp_path)
    assert str(tmp_path) not in workspace.deployments.read_text("utf-8")


def test_edits_and_comments_survive_changes_to_the_studies(workspace):
    write(workspace, "rain", DAILY)
    list_studies(workspace)
    edit(workspace, "    entrypoint:", "    tags: [mine]  # for the dashboard\n    entrypoint:")
    edit(workspace, "        timezone:", "        active: false\n        timezone:")
    edit(workspace, "deployments:\n", "deployments:\n  # my own flow\n  - {name: other, entrypoint: 'my.py:go'}\n")
    write(workspace, "rain", "schedule: {every: 6h, timezone: UTC}")
    write(workspace, "wind")
    assert list_studies(workspace).problems == []
    entries, content = saved(workspace), workspace.deployments.read_text("utf-8")
    (schedule,) = entries["rain"]["schedules"]
    assert (schedule["interval"], schedule["active"], "cron" in schedule) == (21600, False, False)
    assert (list(entries), entries["rain"]["tags"]) == (["other", "rain", "wind"], ["mine"])
    assert "# for the dashboard" in content and "# my own flow" in content
    write(workspace, "rain")
    list_studies(workspace)
    assert saved(workspace)["rain"]["schedules"] == []


def test_a_timetable_edited_in_the_file_is_kept_and_said(workspace):
    write(workspace, "rain", DAILY)
    list_studies(workspace)
    edit(workspace, "0 6 * * *", "0 7 * * *")
    assert "changes the schedule of 'rain'" in str(list_studies(workspace).problems[0])
    assert saved(workspace)["rain"]["schedules"][0]["cron"] == "0 7 * * *"


def test_a_deleted_study_is_not_deployed_and_its_entry_goes_unless_edited(workspace):
    files = [write(workspace, name, DAILY) for name in ("a", "b", "c", "d")]
    list_studies(workspace)
    edit(workspace, '  - name: "b"', '  - name: "b"\n    tags: [mine]')
    edit(workspace, '  - name: "d"', '  # about d\n  - name: "d"')
    for file in files[:3]:
        file.unlink()
    listing = list_studies(workspace)
    assert list(deployments(listing.content)) == ["d"]
    assert "a" not in saved(workspace) and "b" in saved(workspace)
    assert "# about d" in workspace.deployments.read_text("utf-8")
    assert "studies/b.yaml" in str(listing.problems[0])


def test_a_moved_study_keeps_its_deployment(workspace):
    file = write(workspace, "rain")
    list_studies(workspace)
    edit(workspace, "    entrypoint:", "    tags: [mine]\n    entrypoint:")
    file.rename(workspace.root / "rain.yml")
    assert list_studies(workspace).problems == []
    assert (saved(workspace)["rain"]["parameters"]["study"], saved(workspace)["rain"]["tags"]) == ("rain.yml", ["mine"])


def test_a_copy_of_a_renamed_study_gets_a_deployment_of_its_own(workspace):
    write(workspace, "a", "name: rain")
    list_studies(workspace)
    write(workspace, "a", "name: wind")
    write(workspace, "b", "name: rain")
    assert list_studies(workspace).problems == []
    studies = {name: entry["parameters"]["study"] for name, entry in saved(workspace).items()}
    assert studies == {"wind": "studies/a.yaml", "rain": "studies/b.yaml"}


def test_a_broken_or_doubled_study_does_not_stop_the_others(workspace):
    write(workspace, "a", "name: rain")
    write(workspace, "b", "name: rain")
    write(workspace, "broken", "targett: y")
    broken, doubled = sorted(map(str, list_studies(workspace).problems))
    assert "broken.yaml, line 5" in broken and "also named 'rain'" in doubled
    assert list(saved(workspace)) == ["rain"]


def test_a_bundled_study_is_deployed_by_its_name_and_stays(workspace):
    list_studies(workspace, ["book-acai"])
    assert deployments(list_studies(workspace).content)["book-acai"]["parameters"]["study"] == "book-acai"


@pytest.mark.parametrize(
    "content", ["deployments: [", "- a list", "deployments: {a: 1}", "definitions: {work_pool: 1}"]
)
def test_a_broken_file_is_reported_and_left_alone(workspace, content):
    workspace.deployments.write_text(content)
    with pytest.raises(IgarapeError, match=r"prefect\.yaml"):
        list_studies(workspace)
    assert workspace.deployments.read_text() == content


def test_the_repository_deploys_every_bundled_study_and_schedules_none():
    entries = saved(Workspace(ROOT))
    studies = {load_study(path, Workspace(ROOT)).study.name: path for path in bundled_studies().values()}
    assert {name: entry["parameters"]["study"] for name, entry in entries.items()} == {
        name: f"studies/{path.name}" for name, path in studies.items()
    }, "run 'igarape init' in the repository"
    assert not [name for name, entry in entries.items() if any(s.get("active", True) for s in entry["schedules"])]


def test_init_changes_nothing_in_the_repository(tmp_path):
    shutil.copytree(ROOT / "studies", tmp_path / "studies")
    kept = [shutil.copy(ROOT / name, tmp_path / name) for name in ("prefect.yaml", ".gitignore")]
    assert scaffold(Workspace(tmp_path)) == []
    assert [file.read_bytes() for file in kept] == [(ROOT / file.name).read_bytes() for file in kept]


def test_a_running_worker_registers_again_only_when_a_deployment_changes(workspace, monkeypatch, tmp_path):
    run = Mock(return_value=Mock(returncode=0, stdout="{}"))
    monkeypatch.setattr(registration.subprocess, "run", run)
    write(workspace, "rain", DAILY)
    listing = list_studies(workspace, mirror=tmp_path)
    registration.register(workspace, listing, own_server=True)
    follower = registration.StudyWatcher(workspace, listing.pool)
    write(workspace, "rain", DAILY + "seed: 1")
    assert (follower.catch_up(), run.call_count) == ([], 1)
    write(workspace, "broken", "targett: y")
    assert ("targett" in str(follower.catch_up()[0]), follower.catch_up(), run.call_count) == (True, [], 1)
    write(workspace, "wind")
    follower.catch_up()
    registered = deployments(Path(run.call_args.args[0][-3]).read_text("utf-8"))
    assert (run.call_count, registered["wind"]["parameters"]["mirror"]) == (2, str(tmp_path))


def test_a_deployment_is_registered_with_tags_and_a_trigger_on_the_study_that_it_reads(workspace):
    write(workspace, "river")
    (workspace.root / "studies/odd.yaml").write_text("kind: anomaly\nsource: {study: river.yaml}\n")
    odd = deployments(list_studies(workspace).content)["odd"]
    assert odd["tags"] == ["odd", "anomaly"] and "tags" not in saved(workspace)["odd"]
    assert [each["match_related"]["prefect.resource.name"] for each in odd["triggers"]] == ["river"]
