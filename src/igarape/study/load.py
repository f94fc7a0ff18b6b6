"""Finding a study file and turning it into a checked study."""

import glob
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic.json_schema import models_json_schema

from igarape.core.encodings import decoded
from igarape.core.errors import StudyError, closest, nearest
from igarape.core.schedule import Notify, NotifyOrText
from igarape.core.study import Study
from igarape.core.text import Label, text
from igarape.data.fetching.addresses import with_variables
from igarape.data.prepare.user_code import collect
from igarape.data.sources.settings import ORIGINS
from igarape.data.study import DataStudy
from igarape.kinds import kinds
from igarape.storage.workspace import Workspace
from igarape.study.overrides import apply_overrides
from igarape.study.problems import Location, validated
from igarape.study.reserved import has_folders, unreserved, why_reserved
from igarape.study.suites import expanded
from igarape.study.yaml_text import at_line, line_of, parse_yaml

MOST_BYTES = 1_000_000
THE_STUDY = text("The study")
_SUFFIXES = (".yaml", ".yml")


@dataclass(frozen=True)
class StudyFile:
    """A study, and the file that its relative paths start from."""

    study: Study
    path: Path
    overrides: tuple[str, ...] = ()

    def code(self) -> dict[str, str]:
        """Return the text of the user's own steps, by file."""
        steps = self.study.prepare if isinstance(self.study, DataStudy) else []
        return collect((file for step in steps for file in step.action.code_files()), self.path.parent)


def load_study(reference: str | Path, workspace: Workspace, overrides: Sequence[str] = ()) -> StudyFile:
    """Load a study by its path, else by its name: one of the workspace's, else a bundled one."""
    path = _find(str(reference), workspace)
    content = _read(path)
    document = parse_yaml(content, path.name)
    if not isinstance(document, dict):
        raise StudyError(
            text("{name}: a study is a block of keys, such as 'kind: regression'. Try 'igarape new'.", name=path.name)
        )
    document = {"name": path.stem, **document}
    changed = apply_overrides(document, overrides, _in_full)
    _use_typed_path(changed, overrides, path.parent)

    def where(location: Location) -> Label:
        key = ".".join(map(str, location)) + "."
        for override in reversed(overrides):
            typed = override.partition("=")[0].strip() + "."
            if location and (key.startswith(typed) or typed.startswith(key)):
                return f"--set {override}"
        line = line_of(content, location)
        return at_line(path.name, line) if line else path.name

    study = parse_study(changed, where)
    if isinstance(study, DataStudy) and any(check.suite for check in study.checks):
        study = parse_study(changed | {"checks": list(expanded(changed["checks"], path.parent, workspace))}, path.name)
    if (reason := why_reserved(study.name)) and not has_folders(workspace, study.name):
        raise StudyError(
            text(
                "{place}: name: '{name}' cannot name the study's folders, since {reason}. Give it another, such as "
                "'name: {other}'.",
                place=where(["name"]),
                name=study.name,
                reason=reason,
                other=unreserved(study.name),
            )
        )
    return StudyFile(study, path, tuple(overrides))


def load_upstream(reader: Path, reference: str, workspace: Workspace) -> StudyFile:
    """Load the study that the file `reader` names as a source."""
    beside = reader.parent / reference
    try:
        return load_study(beside if beside.is_file() else reference, workspace)
    except StudyError as error:
        raise StudyError(text("{name}: source.study: {error}", name=reader.name, error=error)) from None


def parse_study(document: dict[str, Any], where: Label | Callable[[Location], Label] = THE_STUDY) -> Study:
    written = document.get("kind")
    if isinstance(written, str) and written.casefold() in kinds():
        return validated(kinds()[written.casefold()].study, {**document, "kind": written.casefold()}, where)
    misspelt = next((key for key in document if closest(str(key), ["kind"])), "kind")
    place = where([misspelt]) if callable(where) else where
    if misspelt != "kind" and written is None:
        raise StudyError(
            text("{place}: '{misspelt}' is not a key here. Did you mean 'kind'?", place=place, misspelt=misspelt)
        )
    found = text("this key is needed") if written is None else text("there is no kind '{kind}'", kind=str(written))
    raise StudyError(
        text("{place}: kind: {found}. {hint}", place=place, found=found, hint=nearest(str(written or ""), kinds()))
    )


def _in_full(document: dict[str, Any], key: str) -> Any:
    """Return a key's value with its shorthands spelt out, or nothing if it is not valid."""
    with suppress(KeyError, ValidationError):
        field = kinds()[str(document["kind"]).casefold()].study.model_fields[key]
        adapter: TypeAdapter[Any] = TypeAdapter(field.rebuild_annotation())
        return adapter.dump_python(adapter.validate_python(document[key]), exclude_unset=True)


def stored_study(document: str, where: Label) -> Study:
    """Open the JSON that a run or a model holds. An address there may have a secret that was not known for one.

    Its schedule is left out: checking one needs Prefect, which a served model does not have.
    """

    def cleaned(block: dict[str, Any]) -> dict[str, Any]:
        return block | {"url": with_variables(block["url"])} if isinstance(block.get("url"), str) else block

    return parse_study(json.loads(document, object_hook=cleaned) | {"schedule": None}, where)


def notify_of(reference: str | Path, workspace: Workspace) -> tuple[str, Notify | None]:
    """Return a study's name and webhooks even if the rest of it is invalid, so that this failure is reported too."""
    path = _find(str(reference), workspace)
    try:
        return name_in(path), TypeAdapter(NotifyOrText).validate_python(keys_in(path).get("notify"))
    except ValidationError:
        return name_in(path), None


def bundled_studies() -> dict[str, Path]:
    folder = Path(str(files("igarape.studies")))
    return {path.stem: path.resolve() for path in sorted(folder.glob("*.yaml"))}


def workspace_studies(workspace: Workspace) -> list[Path]:
    """Return the study files in the workspace's root and under `studies/`, whether or not they are valid."""
    beside = [path for path in workspace.root.iterdir() if path.suffix in _SUFFIXES and _has_kind(path)]
    within = [path for path in (workspace.root / "studies").rglob("*") if path.suffix in _SUFFIXES]
    return sorted(path for path in beside + within if path.is_file())


def json_schema() -> dict[str, Any]:
    """Return the JSON Schema that editors use to complete and check a study."""
    references, schema = models_json_schema([(kind.study, "validation") for kind in kinds().values()])
    branches = []
    for name, kind in kinds().items():
        reference = references[kind.study, "validation"]
        schema["$defs"][reference["$ref"].rpartition("/")[2]]["required"].remove("name")
        branches.append({"if": {"properties": {"kind": {"const": name}}, "required": ["kind"]}, "then": reference})
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Igarapé study",
        "type": "object",
        "required": ["kind"],
        "properties": {"kind": {"enum": sorted(kinds())}},
        "allOf": branches,
        **schema,
    }


def _find(reference: str, workspace: Workspace) -> Path:
    if Path(reference).is_file():
        return Path(reference).resolve()
    own = workspace_studies(workspace)
    named = bundled_studies() | {path.stem: path for path in own} | {name_in(path): path for path in own}
    if reference in named:
        return named[reference]
    if reference.endswith(_SUFFIXES):
        raise StudyError(
            text(
                "There is no file '{reference}'. Check its path, or draft a study with 'igarape new'.",
                reference=reference,
            )
        )
    raise StudyError(
        text(
            "There is no study file or study named '{reference}'. {hint}",
            reference=reference,
            hint=nearest(reference, named),
        )
    )


def _read(path: Path) -> str:
    if path.stat().st_size > MOST_BYTES:
        raise StudyError(
            text(
                "{name} is over {most:,} bytes, the limit for a study. Is it the data instead?",
                name=path.name,
                most=MOST_BYTES,
            )
        )
    content, encoding = decoded(path.read_bytes())
    if encoding is None or "\0" in content:
        raise StudyError(
            text("{name} is not text in UTF-8. Save it again so, or draft a study with 'igarape new'.", name=path.name)
        )
    return content.replace("\xa0", " ")  # Text copied from a web page has no-break spaces.


def keys_in(path: Path) -> dict[str, Any]:
    """Return a study file's keys, unchecked; none if it cannot be read."""
    try:
        document = parse_yaml(_read(path), path.name)
    except (StudyError, OSError):
        return {}
    return document if isinstance(document, dict) else {}


def _has_kind(path: Path) -> bool:
    return str(keys_in(path).get("kind")).casefold() in kinds()


def name_in(path: Path) -> str:
    return str(keys_in(path).get("name", path.stem))


def _use_typed_path(document: dict[str, Any], overrides: Sequence[str], folder: Path) -> None:
    """`--set source.path=` replaces a download. It starts in the current folder, unless the study's folder has it."""
    if not any(override.startswith("source.path=") for override in overrides):
        return
    source = document["source"]
    typed = source["path"]
    if isinstance(typed, str):
        for key in (*ORIGINS, "mirror", "table", *(() if "{year}" in typed else ["years"])):
            source.pop(key, None)
        source["path"] = typed if glob.glob(typed, root_dir=folder) else str(Path(typed).absolute())  # noqa: PTH207
