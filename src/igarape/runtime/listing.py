"""Which studies a workspace deploys."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml.scalarstring import DoubleQuotedScalarString as Quoted

from igarape.core.errors import IgarapeError
from igarape.core.text import Label, joined, text
from igarape.pipeline.failures import in_plain_words
from igarape.storage.workspace import Workspace
from igarape.study.deployment_file import ENTRYPOINT, GROUP_ENTRYPOINT, DeploymentFile, Listed, dump
from igarape.study.load import bundled_studies, load_study, load_upstream, workspace_studies


@dataclass(frozen=True)
class Listing:
    """What to register with Prefect."""

    pool: str
    content: str
    """`prefect.yaml` with the mirror, tags and triggers, less the deployments whose study is gone."""
    problems: list[Label]
    files: list[Path]
    mirror: Path | None


def list_studies(workspace: Workspace, also: Sequence[str] = (), mirror: Path | None = None) -> Listing:
    """Bring `prefect.yaml` in step with the workspace's studies, those that it already names, and `also`."""
    asked = [load_study(reference, workspace).path for reference in also]
    file = DeploymentFile(workspace)
    located = {reference: _locate(reference, workspace) for reference, _ in file.entries()}
    known = {path: reference for reference, path in located.items() if path}
    paths = dict.fromkeys([*known, *asked, *map(Path.resolve, workspace_studies(workspace))])
    studies, problems = _load({path: known.get(path) or _reference(path, workspace) for path in paths}, workspace)
    missing = {reference for reference, path in located.items() if path is None}
    _follow_renames(file, studies, missing)
    for study in studies.values():
        if not file.keep_in_step(study):
            problems.append(
                text("prefect.yaml changes the schedule of '{name}', and that is the one used.", name=study.name)
            )
    for reference, entry in file.entries():
        if reference in missing and file.is_untouched(entry):
            file.remove(entry)
    file.save()

    for reference, entry in file.entries():
        if reference in missing:
            problems.append(
                text("prefect.yaml names the study '{name}', which is gone. It is left out.", name=reference)
            )
            file.remove(entry)
        else:
            _complete(entry, next((each for each in studies.values() if each.reference == reference), None))
    for entry in file.document["deployments"]:
        if mirror and entry.get("entrypoint") in (ENTRYPOINT, GROUP_ENTRYPOINT) and entry.get("parameters"):
            entry["parameters"]["mirror"] = str(mirror)
    return Listing(file.pool, dump(file.document), problems, list(paths), mirror)


def _complete(entry: Any, study: Listed | None) -> None:
    """Add what is registered but not saved: the tags, and a trigger on each study that this one reads."""
    if study:
        entry["tags"] = [Quoted(tag) for tag in dict.fromkeys([*(entry.get("tags") or []), study.name, study.kind])]
    for name in study.upstream if study and entry.get("name") == study.name else ():
        after = {"prefect.resource.role": "deployment", "prefect.resource.name": Quoted(name)}
        trigger = {"type": "event", "expect": ["prefect.flow-run.Completed"], "match_related": after}
        entry["triggers"] = [*(entry.get("triggers") or []), trigger]


def _load(references: Mapping[Path, str], workspace: Workspace) -> tuple[dict[str, Listed], list[Label]]:
    """Return the valid studies by name, and what is wrong with the others."""
    studies: dict[str, Listed] = {}
    problems: list[Label] = []
    for path, reference in references.items():
        try:
            study = load_study(path, workspace).study
            read = [load_upstream(path, each.study, workspace) for each in study.sources().values() if each.study]
        except (IgarapeError, OSError) as error:
            problems.append(joined(in_plain_words(error) or error))
            continue
        upstream = tuple(each.study.name for each in read)
        first = studies.setdefault(study.name, Listed(study.name, reference, study.schedule, study.kind, upstream))
        if first.reference != reference:
            problems.append(
                text(
                    "{file} is left out: {other} is also named '{name}'. Rename one.",
                    file=reference,
                    other=first.reference,
                    name=study.name,
                )
            )
    return studies, problems


def _follow_renames(file: DeploymentFile, studies: Mapping[str, Listed], missing: set[str]) -> None:
    """A deployment follows its study to another file, and gives up a name that is now another study's."""
    names = {study.reference: study.name for study in studies.values()}
    for reference, entry in file.entries():
        if namesake := studies.get(str(entry.get("name"))):
            if reference in missing:
                entry["parameters"]["study"] = namesake.reference
            elif reference != namesake.reference and reference in names:
                entry["name"] = names[reference]


def _locate(reference: str, workspace: Workspace) -> Path | None:
    if (workspace.root / reference).is_file():
        return (workspace.root / reference).resolve()
    own = {path.stem: path for path in workspace_studies(workspace)}
    path = (bundled_studies() | own).get(reference)
    return path and path.resolve()


def _reference(path: Path, workspace: Workspace) -> str:
    if not path.is_relative_to(workspace.root / "studies") and path in bundled_studies().values():
        return path.stem
    return (path.relative_to(workspace.root) if path.is_relative_to(workspace.root) else path).as_posix()
