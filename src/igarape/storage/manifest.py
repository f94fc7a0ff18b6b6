"""Everything that a stage's outputs depend on. Its digest is the stage's key; comparing two says why a stage ran."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from platform import python_version
from typing import Any

from igarape.core.digests import digest_of_file, digest_of_value
from igarape.core.settings import Stage
from igarape.core.text import Label, Text, text

LIBRARIES = (
    "igarape",
    "babel",
    "beautifulsoup4",
    "duckdb",
    "great-expectations",
    "gymnasium",
    "matplotlib",
    "mlflow",
    "numpy",
    "optuna",
    "pandas",
    "pyarrow",
    "python-calamine",
    "scikit-learn",
    "scipy",
    "skops",
    "statsmodels",
    "tzdata",
)


@dataclass(frozen=True)
class Manifest:
    stage: Stage
    reads: list[str]
    """Patterns for the earlier stages' files that it may read. `inputs` has the digests of those that match."""
    inputs: dict[str, str]
    settings: dict[str, Any]
    code: dict[str, str]
    libraries: dict[str, str]

    @property
    def key(self) -> str:
        return digest_of_value(asdict(self))

    def differences(self, before: "Manifest") -> Text:
        """Say what changed, the cause nearest to the user first."""
        if names := _few(_changed(before.settings, self.settings)):
            return text("settings changed: {names}", names=names)
        if names := _few(_changed(before.code, self.code)):
            return text("code changed: {names}", names=names)
        if names := _few(_changed(before.libraries, self.libraries)):
            return text("libraries changed: {names}", names=names)
        if names := _few(_changed(before.inputs, self.inputs)):
            return text("inputs changed: {names}", names=names)
        return text("settings were reordered")


@cache
def library_versions() -> dict[str, str]:
    return {"python": python_version()} | {name: version(name) for name in LIBRARIES}


def library_files() -> dict[str, Path]:
    """Return the files that a stage's outputs may depend on, by sorted path: code, translations and page templates."""
    root, tasks = Path(__file__).parents[1], find_spec("igarape.tasks")
    assert tasks and tasks.origin
    paths = {path.relative_to(root).as_posix(): path for path in root.rglob("*.*") if path.suffix != ".pyc"}
    paths |= {f"tasks/{path.name}": path for path in Path(tasks.origin).parent.glob("*.py")}
    return {name: paths[name] for name in sorted(paths) if not name.startswith(("flows", "studies", "cli", "runtime"))}


@cache
def product_digest() -> str:
    return digest_of_value([(name, digest_of_file(path)) for name, path in library_files().items()])


def _changed(old: dict[str, Any], new: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for name in {**old, **new}:
        before, after = old.get(name), new.get(name)
        if isinstance(before, dict) and isinstance(after, dict):
            yield from _changed(before, after, f"{prefix}{name}.")
        elif before != after:
            yield f"{prefix}{name}"


def _few(changed: Iterator[str]) -> Label:
    names = list(changed)
    shown = ", ".join(names[:3])
    return text("{shown} and {rest} more", shown=shown, rest=len(names) - 3) if len(names) > 3 else shown
