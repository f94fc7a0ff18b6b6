"""The user's own Python: gathered as text, so that it can be hashed and saved with a model, and run from that text."""

import ast
import builtins
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import decode_source
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any
from uuid import uuid4

from igarape.core.errors import StudyError
from igarape.core.text import text
from igarape.storage.os_errors import reason_of


def collect(files: Iterable[str], base: Path) -> dict[str, str]:
    """Return the text of the files, and of those beside them that they import, by path."""
    code: dict[str, str] = {}
    waiting = [(file, PurePosixPath(file).parent) for file in files]
    while waiting:
        file, folder = waiting.pop()
        if file not in code:
            code[file], tree = _read(file, base)
            waiting += [(sibling, folder) for name in _imported(tree) for sibling in _files_of(folder / name, base)]
    return dict(sorted(code.items()))


def outside_imports(code: Mapping[str, str]) -> set[str]:
    """Return the top-level modules that the files in `code` import, other than each other."""
    own = {part.removesuffix(".py") for file in code for part in PurePosixPath(file).parts}
    return {name for source in code.values() for name in _imported(ast.parse(source))} - own


def _read(file: str, base: Path) -> tuple[str, ast.Module]:
    try:
        source = decode_source((base / file).read_bytes())
        return source, ast.parse(source, file)
    except OSError as failure:
        raise StudyError(
            text(
                "Cannot read {file}, which a `python` step names: {reason}.",
                file=base / file,
                reason=reason_of(failure),
            )
        ) from None
    except SyntaxError as failure:
        raise StudyError(
            text("{file}, line {line:d}: {problem}.", file=file, line=failure.lineno or 1, problem=failure.msg)
        ) from None
    except UnicodeDecodeError:
        raise StudyError(text("{file} is not UTF-8. Save it again with that encoding.", file=file)) from None


def _imported(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]
        elif isinstance(node, ast.Import | ast.ImportFrom):
            yield from (alias.name.partition(".")[0] for alias in node.names)


def _files_of(module: PurePosixPath, base: Path) -> list[str]:
    package = base / module
    if (package / "__init__.py").is_file():
        return [str(module / file.relative_to(package).as_posix()) for file in package.rglob("*.py")]
    return [f"{module}.py"] if (base / f"{module}.py").is_file() else []


@contextmanager
def loaded(file: str, code: Mapping[str, str]) -> Iterator[ModuleType]:
    """Run `file` from its text in `code`. Its modules get names of their own, so that no two studies share one."""
    path = PurePosixPath(file)
    importer = _Importer(path.parent, code)
    sys.meta_path.insert(0, importer)
    try:
        yield import_module(f"{importer.package}.{path.stem}")
    finally:
        sys.meta_path.remove(importer)
        for name in [name for name in list(sys.modules) if name.startswith(importer.package)]:
            del sys.modules[name]


class _Importer(MetaPathFinder, Loader):
    """Presents one folder of `code` as a package."""

    def __init__(self, folder: PurePosixPath, code: Mapping[str, str]) -> None:
        self.package, self.folder, self.code = f"igarape_user_{uuid4().hex}", folder, code

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package, *inner = name.split(".")
        file = self._file(inner) if package == self.package and inner else None
        if name != self.package and file is None:
            return None
        return ModuleSpec(name, self, origin=file, is_package=file is None or file.endswith("__init__.py"))

    def exec_module(self, module: ModuleType) -> None:
        if module.__spec__ and (file := module.__spec__.origin):
            vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._import}
            exec(compile(self.code[file], file, "exec"), vars(module))

    def _file(self, parts: Sequence[str]) -> str | None:
        module = self.folder.joinpath(*parts)
        return next((file for file in (f"{module}/__init__.py", f"{module}.py") if file in self.code), None)

    def _import(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        """`import helpers` finds the sibling of that name, as it would if the file were run as a script."""
        if level == 0 and self._file(name.split(".")[:1]):
            return builtins.__import__(name, {"__package__": self.package}, None, fromlist, 1)
        return builtins.__import__(name, globals, locals, fromlist, level)
