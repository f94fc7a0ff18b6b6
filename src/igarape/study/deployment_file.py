"""A workspace's `prefect.yaml`: one deployment per study, kept in step without undoing the user's edits."""

import hashlib
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.scalarstring import DoubleQuotedScalarString as Quoted

from igarape.core.errors import IgarapeError
from igarape.core.names import slug
from igarape.core.schedule import Schedule
from igarape.core.text import Text, text
from igarape.storage.files import write_text
from igarape.storage.workspace import Workspace
from igarape.study.timetable import for_prefect

ENTRYPOINT = "igarape.flows.study:run_study"
GROUP_ENTRYPOINT = "igarape.flows.studies:run_studies"
STUDY_SLUG = re.compile(r"study-[0-9a-f]{8}")

_ABOUT = text(
    "# The workspace's Prefect deployments, one for each study. `igarape up` adds new studies, follows their "
    "`schedule`\n# and registers them all. Your own edits and comments are kept.\n#\n"
    "# Without `igarape up`, from this folder:"
)
_TEMPLATE = """\
{about}
#   prefect work-pool create {pool} --type process
#   prefect deploy --all
#   prefect worker start --pool {pool}
name: "{pool}"
pull: []

definitions:
  # Paths start from the worker's folder, so that the workspace can be moved.
  work_pool:
    name: "{pool}"
    job_variables:
      working_dir: .
  concurrency_limit:
    limit: 1
    collision_strategy: CANCEL_NEW

deployments: []
"""


@dataclass(frozen=True)
class Listed:
    """A study as the file knows it. `reference` is a path from the workspace, or a bundled study's name."""

    name: str
    reference: str
    schedule: Schedule | None = None
    kind: str = ""
    upstream: tuple[str, ...] = ()
    """The names of the studies whose tables it reads."""


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def dump(document: Any) -> str:
    buffer = io.StringIO()
    _yaml().dump(document, buffer)
    return buffer.getvalue()


def template(workspace: Workspace) -> str:
    """The work pool is named after the folder, so that workspaces on a team's server do not take each other's runs."""
    return _TEMPLATE.format(about=_ABOUT, pool=slug(f"igarape {workspace.root.name}"))


class DeploymentFile:
    def __init__(self, workspace: Workspace) -> None:
        self.path = workspace.deployments
        blank = _yaml().load(template(workspace))
        try:
            self.document = (self.path.exists() and _yaml().load(self.path)) or blank
        except YAMLError as error:
            problem = " ".join(str(error).split())
            raise IgarapeError(
                text(
                    "{name} is not valid YAML: {problem}. Mend it, or delete it.", name=self.path.name, problem=problem
                )
            ) from error
        _require_shape(self.document)
        self._saved = dump(self.document) if self.path.exists() else None
        self.document["deployments"] = self.document.get("deployments") or CommentedSeq()
        defined = self.document.get("definitions") or {}
        self._shared = {key: defined.get(key, default) for key, default in blank["definitions"].items()}

    @property
    def pool(self) -> str:
        return str(self._shared["work_pool"]["name"])

    def entries(self) -> Iterator[tuple[str, Any]]:
        """Give each deployment that runs a study, with the study's reference."""
        for entry in list(self.document["deployments"]):
            if entry.get("entrypoint") == ENTRYPOINT and "study" in (entry.get("parameters") or {}):
                yield str(entry["parameters"]["study"]), entry

    def keep_in_step(self, study: Listed) -> bool:
        """Add or update a study's deployment. Return False if the user has given it another timetable here."""
        own = [entry for reference, entry in self.entries() if reference == study.reference]
        if not own:
            for key, shared in self._shared.items():
                if isinstance(shared, CommentedMap) and not shared.anchor.value:
                    shared.yaml_set_anchor(key)
            own.append(self._entry(study))
            self.document["deployments"].append(own[0])
        holders = [entry for entry in own if _from_study(entry)] or [e for e in own if e.get("name") == study.name]
        return _follow((holders or own)[0], study.schedule)

    def is_untouched(self, entry: Any) -> bool:
        """Say whether a deployment holds nothing of the user's, not even a comment."""
        written = self._entry(Listed(entry.get("name"), entry["parameters"]["study"]))
        as_written = all(key == "schedules" or written.get(key) == value for key, value in entry.items())
        extra_schedules = len(entry.get("schedules") or []) > bool(_from_study(entry))
        own_keys = {key: value for key, value in entry.items() if key not in self._shared}
        return as_written and not extra_schedules and not entry.ca.items and "#" not in dump(own_keys)

    def remove(self, entry: Any) -> None:
        entries = self.document["deployments"]
        del entries[next(index for index, other in enumerate(entries) if other is entry)]

    def save(self) -> None:
        if (content := dump(self.document)) != self._saved:
            write_text(self.path, content)

    def _entry(self, study: Listed) -> CommentedMap:
        # Quoted, since Prefect reads YAML 1.1, where a study named `no` would be false.
        entry = CommentedMap(
            name=Quoted(study.name),
            entrypoint=ENTRYPOINT,
            schedules=[],
            parameters=CommentedMap(study=Quoted(study.reference), workspace="."),
            concurrency_limit=self._shared["concurrency_limit"],
            work_pool=self._shared["work_pool"],
        )
        if "pull" not in self.document or self.document["pull"]:
            entry["pull"] = []
        return entry


def _require_shape(document: Any) -> None:
    def require(holds: bool, what: Text) -> None:
        if not holds:
            raise IgarapeError(
                text("prefect.yaml must have {what}. Mend it, or delete it to have it written anew.", what=what)
            )

    require(isinstance(document, dict), text("a block of keys"))
    entries, shared = document.get("deployments") or [], document.get("definitions") or {}
    require(isinstance(entries, list) and all(isinstance(e, dict) for e in entries), text("a list of deployments"))
    for entry in entries:
        require(isinstance(entry.get("parameters") or {}, dict), text("a block of keys under 'parameters'"))
        require(isinstance(entry.get("schedules") or [], list), text("a list under 'schedules'"))
    require(isinstance(shared, dict), text("a block of keys under 'definitions'"))
    if "work_pool" in shared:
        require(
            isinstance(shared["work_pool"], dict) and "name" in shared["work_pool"], text("a name for its work_pool")
        )


def _from_study(entry: Any) -> Any:
    schedules = entry.get("schedules") or []
    return next(
        (item for item in schedules if isinstance(item, dict) and STUDY_SLUG.fullmatch(str(item.get("slug")))), None
    )


def _follow(entry: Any, schedule: Schedule | None) -> bool:
    """The slug holds a digest of what the study asked for, which tells an edit there from an edit here."""
    item = _from_study(entry)
    if schedule is None:
        if item is not None:
            entry["schedules"].remove(item)
        return True
    wanted = for_prefect(schedule)
    slug = f"study-{hashlib.sha256(repr(wanted).encode()).hexdigest()[:8]}"
    if item is None:
        item = CommentedMap(slug=None)
        if not entry.get("schedules"):
            entry["schedules"] = CommentedSeq()
        entry["schedules"].insert(0, item)
    if item["slug"] != slug:
        for key in {"cron", "interval", "anchor_date", "rrule"} - wanted.keys():
            item.pop(key, None)
        item.update(slug=slug, **{key: Quoted(v) if isinstance(v, str) else v for key, v in wanted.items()})
    return all(item.get(key) == value for key, value in wanted.items())
