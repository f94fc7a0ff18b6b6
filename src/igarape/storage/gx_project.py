"""The workspace's Great Expectations project. It is plain files, so keeping it up needs no import of the library."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from uuid import NAMESPACE_OID, uuid5

from igarape.storage.files import remove, write_text
from igarape.storage.workspace import Workspace

WRITTEN_BY = "Igarapé writes this suite from a study's checks. To edit it, save a copy under another name."
_STORES = {
    "expectations_store": ("ExpectationsStore", "expectations/"),
    "validation_results_store": ("ValidationResultsStore", "uncommitted/validations/"),
    "checkpoint_store": ("CheckpointStore", "checkpoints/"),
    "validation_definition_store": ("ValidationDefinitionStore", "validation_definitions/"),
}
_STORE = """\
  {}:
    class_name: {}
    store_backend: {{class_name: TupleFilesystemStoreBackend, base_directory: {}}}
"""
_FILES = {
    ".gitignore": "uncommitted/\n",
    "uncommitted/config_variables.yml": "{}\n",
    "great_expectations.yml": """\
config_version: 4.0
config_variables_file_path: uncommitted/config_variables.yml
analytics_enabled: false
data_docs_sites: {}  # Data Docs do not escape the text of column names and cells.
expectations_store_name: expectations_store
validation_results_store_name: validation_results_store
checkpoint_store_name: checkpoint_store
stores:
"""
    + "".join(_STORE.format(name, *store) for name, store in _STORES.items()),
}


def suite_file(workspace: Workspace, name: str) -> Path:
    """Return where a suite lies. The dots in its name part folders."""
    return workspace.gx / "expectations" / f"{name.replace('.', '/')}.json"


def is_written_by_us(file: Path) -> bool:
    """A copy under another name is its owner's, although it still has our note."""
    try:
        return file.with_suffix("").as_posix().endswith("/" + json.loads(file.read_bytes())["meta"]["igarape"])
    except (ValueError, LookupError, TypeError):
        return False


def remove_suite(workspace: Workspace, name: str) -> None:
    if (file := suite_file(workspace, name)).exists() and is_written_by_us(file):
        remove(file)


def save_validation(workspace: Workspace, name: str, run_name: str, report: dict[str, Any]) -> None:
    """Save the suite that a validation's `report` ran, and the report once for each `run_name`."""
    if not (workspace.gx / "great_expectations.yml").exists():
        for folder in ("plugins", "uncommitted/data_docs", *(folder for _, folder in _STORES.values())):
            (workspace.gx / folder).mkdir(parents=True, exist_ok=True)
        for path, content in _FILES.items():
            if not (workspace.gx / path).exists():
                write_text(workspace.gx / path, content)
    while (file := suite_file(workspace, name)).exists() and not is_written_by_us(file):
        name += "-igarape"
    configs = [each["expectation_config"] for each in report["results"]]
    suite = {
        "name": name,
        "id": str(uuid5(NAMESPACE_OID, name)),
        "notes": WRITTEN_BY,
        "meta": report["meta"] | {"igarape": name.replace(".", "/")},
        "expectations": [each | {"id": str(uuid5(NAMESPACE_OID, f"{name} {each}"))} for each in configs],
    }
    content = json.dumps(suite, indent=2) + "\n"
    if not file.exists() or file.read_text("utf-8") != content:
        write_text(file, content)
    results = workspace.gx.joinpath("uncommitted", "validations", *name.split("."), run_name)
    if not results.exists():
        now = datetime.now(UTC)
        meta = report["meta"] | {"run_id": {"run_name": run_name, "run_time": now.isoformat()}}
        content = json.dumps(report | {"suite_name": name, "meta": meta}, indent=2)
        write_text(results / f"{now:%Y%m%dT%H%M%S.%f}Z" / "table.json", content)
