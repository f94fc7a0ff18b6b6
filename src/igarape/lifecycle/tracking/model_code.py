"""The code that a registered model carries and the packages that it requires, so that it loads without Igarapé.

Igarapé is on no package index. A requirement of that name would fail, or install a stranger's package.
"""

import re
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.metadata import distribution, packages_distributions, version
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from igarape.data.prepare.user_code import outside_imports
from igarape.storage.files import replacing, write_text
from igarape.storage.manifest import library_files

REQUIRED = (
    "mlflow",
    "babel",
    "beautifulsoup4",
    "duckdb",
    "numpy",
    "pandas",
    "psutil",
    "pyarrow",
    "pydantic",
    "python-calamine",
    "ruamel.yaml",
    "scikit-learn",
    "scipy",
    "skops",
    "threadpoolctl",
    "tzdata",
    "tzlocal",
    "xxhash",
)
"""What loading and predicting import, for any kind and any step."""

STAND_IN = "mlflow; python_version < '3'"
"""What MLflow is given in place of the requirements. To check any that applies, it lists every installed file."""

_NOT_CARRIED = ("pipeline", "report", "tasks", "lifecycle/refresh", "lifecycle/tracking", "study/drafting")
_OWN_REQUIREMENT = re.compile(r"^([ -]*)igarape==.*$", re.MULTILINE)
_STAND_IN = re.compile(r"^([ -]*)mlflow *;.*$", re.MULTILINE)


def requirements(user_code: Mapping[str, str], packages: Iterable[str] = ()) -> list[str]:
    """Return pinned requirements for a model whose `python` steps have these files, given as text by path."""
    names = dict.fromkeys(
        [*REQUIRED, *packages, *_indexed_distributions(outside_imports(user_code) - sys.stdlib_module_names)]
    )
    return [f"{name}=={version(name).partition('+')[0]}" for name in names]  # no index has local versions: 2.1+cpu


def make_standalone(folder: Path, required: Iterable[str], instead_of: re.Pattern[str] = _STAND_IN) -> None:
    """Add to a saved MLflow model Igarapé's code, as an archive and a module that imports from it, and requirements.

    `requirements.txt` is written last, so that a model whose upgrade was cut short is taken up again.
    """
    from mlflow.models import Model

    with replacing(folder / "code" / "igarape.zip") as partial:
        partial.write_bytes(code_archive())
    write_text(folder / "code" / "igarape.py", Path(__file__).with_name("model_import.py").read_text("utf-8"))
    model = Model.load(folder / "MLmodel")
    model.flavors = {"python_function": model.flavors["python_function"] | {"loader_module": "igarape", "code": "code"}}
    write_text(folder / "MLmodel", model.to_yaml())
    lines = "\n".join(rf"\g<1>{line}" for line in required)
    for file in filter(Path.exists, (folder / "conda.yaml", folder / "requirements.txt")):
        write_text(file, instead_of.sub(lines, file.read_text("utf-8")))


def upgrade_models(mlruns: Path) -> None:
    """Give the models that require `igarape` its code and public requirements instead. Their pins and weights stay."""
    for file in mlruns.glob("*/models/*/artifacts/requirements.txt"):
        listed, folder = file.read_text("utf-8", "replace"), file.parent
        if _OWN_REQUIREMENT.search(listed) and _is_ours(folder):
            pinned = {line.partition("==")[0] for line in listed.splitlines()}
            added = [line for line in requirements({}) if line.partition("==")[0] not in pinned]
            make_standalone(folder, added, _OWN_REQUIREMENT)


def _is_ours(folder: Path) -> bool:
    return (folder / "MLmodel").is_file() and b"igarape_format:" in (folder / "MLmodel").read_bytes()


def _indexed_distributions(modules: Iterable[str]) -> list[str]:
    """Name the installed distributions that give these modules, except those installed from a folder or an address.

    On an index, the name of such a one may be a stranger's.
    """
    if not (unlisted := set(modules) - {"igarape", "sklearn", *REQUIRED}):
        return []  # the search below reads the files of every installed distribution
    providers = packages_distributions()
    names = {name for module in unlisted for name in providers.get(module, [])}
    return sorted(name for name in names if distribution(name).read_text("direct_url.json") is None)


@cache
def code_archive() -> bytes:
    """Zip the library, with no dates, so that the same code gives the same bytes."""
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, path in library_files().items():
            if not name.startswith(_NOT_CARRIED):
                entry = ZipInfo(f"igarape/{name}")
                entry.external_attr = 0o644 << 16
                archive.writestr(entry, path.read_bytes(), ZIP_DEFLATED)
    return buffer.getvalue()
