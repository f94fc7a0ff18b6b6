"""Saved Great Expectations suites among a study's checks. Each becomes one check per expectation as the study loads."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from igarape.core.errors import StudyError, nearest
from igarape.core.text import text
from igarape.storage.gx_project import is_written_by_us, suite_file
from igarape.storage.workspace import Workspace


def expanded(checks: list[dict[str, Any]], folder: Path, workspace: Workspace) -> Iterator[dict[str, Any]]:
    """Give a study's checks, as written in it, with the expectations of each suite in that suite's place."""
    for check in checks:
        if check.get("suite") is None or check.get("expect"):
            yield check
            continue
        file = _find(check["suite"], folder, workspace)
        try:
            for each in json.loads(file.read_bytes())["expectations"]:
                arguments = {key: value for key, value in each["kwargs"].items() if key != "batch_id"}
                on_fail = "stop" if each.get("severity", "critical") == "critical" else "warn"
                name = each.get("type") or each["expectation_type"]  # the second is from before version 1
                yield {"expect": name, "with": arguments, "on_fail": on_fail} | check
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise StudyError(
                text("checks: {file} is not a suite as Great Expectations saves one.", file=file)
            ) from None


def _find(reference: str, folder: Path, workspace: Workspace) -> Path:
    file = folder / reference if reference.endswith(".json") else suite_file(workspace, reference)
    if not file.is_file():
        saved = workspace.gx / "expectations"
        names = [".".join(each.relative_to(saved).with_suffix("").parts) for each in saved.rglob("*.json")]
        raise StudyError(
            text(
                "checks: there is no suite '{reference}' at {file}. {hint}",
                reference=reference,
                file=file,
                hint=nearest(reference, names),
            )
        )
    if is_written_by_us(file):
        raise StudyError(
            text(
                "checks: every run rewrites the suite '{reference}'. Copy it to another name, and use that.",
                reference=reference,
            )
        )
    return file
