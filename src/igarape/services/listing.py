"""Which studies a workspace deploys."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from igarape.errors import IgarapeError
from igarape.services.deployment_file import DeploymentFile, Listed, dump
from igarape.study.load import StudyFile, bundled_studies, load_study, workspace_studies
from igarape.workspace import Workspace


@dataclass
class Listing:
    """What to register with Prefect."""

    pool: str
    content: str = ""
    """`prefect.yaml` less the deployments whose study is gone, and with the mirror."""
    problems: list[str] = field(default_factory=list)


def list_studies(workspace: Workspace, also: Sequence[str] = (), mirror: Path | None = None) -> Listing:
    """Bring `prefect.yaml` in step with the workspace's studies, those that it already names, and `also`."""
    asked = [load_study(reference, workspace).path for reference in also]
    file = DeploymentFile(workspace)
    listing = Listing(file.pool)
    located = {reference: _locate(reference, workspace) for reference, _ in file.entries()}
    references = {path: reference for reference, path in reversed(located.items()) if path}
    paths = dict.fromkeys([*filter(None, located.values()), *asked, *map(Path.resolve, workspace_studies(workspace))])
    named: dict[str, str] = {}
    for path in paths:
        try:
            loaded = load_study(path, workspace)
        except (IgarapeError, OSError) as error:
            listing.problems.append(str(error))
            continue
        reference = references.get(path) or _reference(loaded, workspace)
        study = Listed(loaded.study.name, reference, loaded.study.schedule)
        if (first := named.setdefault(study.name, reference)) != reference:
            listing.problems.append(f"{reference} is left out: {first} is also named '{study.name}'. Rename one.")
            continue
        for old, entry in file.entries():
            if entry.get("name") == study.name and located.get(old, path) is None:  # its file was renamed or moved
                entry["parameters"]["study"] = reference
        if not file.keep_in_step(study):
            listing.problems.append(f"prefect.yaml changes the schedule of '{study.name}', and that is the one used.")
    gone = [(reference, entry) for reference, entry in file.entries() if located.get(reference, reference) is None]
    edited = [(reference, entry) for reference, entry in gone if not file.is_untouched(entry)]
    for _, entry in gone:
        if file.is_untouched(entry):
            file.remove(entry)
    file.save()
    for reference, entry in edited:
        listing.problems.append(f"prefect.yaml names the study '{reference}', which is gone. It is left out.")
        file.remove(entry)
    for _, entry in file.entries() if mirror else ():
        entry["parameters"]["mirror"] = str(mirror)
    listing.content = dump(file.document)
    return listing


def _locate(reference: str, workspace: Workspace) -> Path | None:
    if (workspace.root / reference).is_file():
        return (workspace.root / reference).resolve()
    own = {path.stem: path for path in workspace_studies(workspace)}
    path = (bundled_studies() | own).get(reference)
    return path and path.resolve()


def _reference(loaded: StudyFile, workspace: Workspace) -> str:
    if loaded.path.is_relative_to(workspace.root / "studies"):
        return loaded.path.relative_to(workspace.root).as_posix()
    if loaded.path in map(Path.resolve, bundled_studies().values()):
        return loaded.path.stem
    inside = loaded.path.is_relative_to(workspace.root)
    return (loaded.path.relative_to(workspace.root) if inside else loaded.path).as_posix()
