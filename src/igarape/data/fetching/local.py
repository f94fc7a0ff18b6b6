"""Files on this computer: a study's `path`, and the copies in a mirror."""

import errno
import glob
import os
import re
import unicodedata
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from igarape.core.errors import DataError, nearest
from igarape.core.findings import Finding, note, warning
from igarape.core.names import is_never_data, natural_order
from igarape.core.text import Text, text
from igarape.data.fetching.addresses import YEAR
from igarape.data.fetching.fetched import Fetched, Progress
from igarape.storage.raw import RawStore, Snapshot

_YEAR_IN_NAME = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


def fetch_local(
    pattern: str, folder: Path, years: range | None, pending: int, raw: RawStore, progress: Progress, label: str = ""
) -> Fetched:
    """Keep the files that `pattern` matches in `folder`. The year `pending` may be absent without a warning."""
    pattern = _portable(pattern)
    matches = find_local(pattern, folder, raw)
    findings: list[Finding] = []
    if years is not None:
        matches, findings = _within_years(matches, pattern, years, pending)
    common = Path(os.path.commonpath([match.parent for match in matches]))
    files: list[Snapshot] = []
    for match in matches:
        name = _printable(match.relative_to(common))
        progress(str(text("Checking {name}", name=name)))
        try:
            files.append(raw.keep_file(folder / match, name, label + _printable(match)))
        except OSError as error:
            if error.errno not in (errno.EACCES, errno.EPERM, errno.EINVAL) or error.filename not in (
                None,
                str(folder / match),
            ):
                raise
            raise DataError(
                text(
                    "{name} cannot be opened. Close it in other programs, check its permissions, or download it if "
                    "it is only in the cloud.",
                    name=name,
                )
            ) from None
    return Fetched(files, findings)


def find_local(pattern: str, folder: Path, raw: RawStore) -> list[Path]:
    """Return the files that `pattern` matches in `folder`, in order. There is at least one."""
    pattern = _portable(pattern)
    matches = _matching(pattern.replace(YEAR, "[0-9]" * 4), folder, raw)
    if not matches:
        raise DataError(_nothing_matches(pattern, folder))
    return matches


def is_pattern(path: str) -> bool:
    return YEAR in path or glob.has_magic(path)


def would_match(pattern: str, folder: Path, file: Path) -> bool:
    """Say whether `pattern`, from `folder`, would take `file` if it were there. `file` is in a resolved folder."""
    wanted = Path(_portable(pattern).replace(YEAR, "[0-9]" * 4))
    if wanted.name == "**":
        wanted /= "*"
    linked = glob.glob(f"{wanted.parent}/", root_dir=folder, recursive=True)  # noqa: PTH207
    parents = {Path(os.path.realpath(folder / parent)) for parent in (str(wanted.parent), *linked)}
    return name_matches(file.name, wanted.name) and any(_parts_match(file.parent.parts, each.parts) for each in parents)


def _parts_match(names: Sequence[str], patterns: Sequence[str]) -> bool:
    if patterns and patterns[0] == "**":
        return any(_parts_match(names[skipped:], patterns[1:]) for skipped in range(len(names) + 1))
    if not (names and patterns):
        return not (names or patterns)
    return name_matches(names[0], patterns[0]) and _parts_match(names[1:], patterns[1:])


def _portable(pattern: str) -> str:
    return Path(os.path.expanduser(pattern.replace("\\", "/"))).as_posix()  # noqa: PTH111 (spares a name like ~a)


def name_matches(name: str, pattern: str) -> bool:
    """Ignore letter case and Unicode form, so that a pattern takes the same files on every system."""
    name, pattern = (unicodedata.normalize("NFC", part).casefold() for part in (name, pattern))
    return name == pattern or fnmatchcase(name, pattern)


def _matching(pattern: str, folder: Path, raw: RawStore) -> list[Path]:
    wanted = Path(pattern)
    if (folder / wanted).is_file():
        return [wanted]
    if wanted.name == "**":
        wanted /= "*"
    parents = [wanted.parent]
    if not (folder / wanted.parent).is_dir():
        parents = [Path(found) for found in glob.glob(f"{wanted.parent}/", root_dir=folder, recursive=True)]  # noqa: PTH207
        if wanted.parent == Path("**"):
            parents.append(Path())
    matches = {
        parent / file.name
        for parent in parents
        if not (folder / parent).resolve().is_relative_to(raw.kept.resolve())
        for file in (folder / parent).glob("*")
        if name_matches(file.name, wanted.name) and not is_never_data(file.name) and file.is_file()
    }
    return sorted(matches, key=lambda match: natural_order(match.as_posix()))


def _nothing_matches(pattern: str, folder: Path) -> Text:
    wanted = folder / pattern
    if wanted.is_dir():
        return text(
            "'{pattern}' is a folder. Name a file in it, or stack several with '{pattern}/*.csv'.", pattern=pattern
        )
    beside = sorted(file.name for file in wanted.parent.glob("[!.]*")) if wanted.parent.is_dir() else []
    hint = nearest(wanted.name, beside) if beside else text("Check the path.")
    if Path(pattern).is_absolute():
        return text("There is no file '{pattern}'. {hint}", pattern=pattern, hint=hint)
    return text("There is no file '{pattern}' in {folder}. {hint}", pattern=pattern, folder=folder, hint=hint)


def _within_years(matches: list[Path], pattern: str, years: range, pending: int) -> tuple[list[Path], list[Finding]]:
    """Leave out the files of other years, and name the years that have none."""
    covered = {match: _years_of(match.as_posix(), pattern) for match in matches}
    kept = [match for match, own in covered.items() if not own or own.intersection(years)]
    if not kept:
        raise DataError(
            text(
                "No file '{pattern}' is of the years {first:d} to {last:d}. Check 'source.years'.",
                pattern=pattern,
                first=years[0],
                last=years[-1],
            )
        )
    if not all(covered.values()):
        return kept, []
    absent = [year for year in years if not any(year in own for own in covered.values())]
    if absent == [pending]:
        return kept, [note("year_absent", "There is no file for {year} yet.", year=str(pending))]
    if absent:
        shown = [str(year) for year in absent]
        return kept, [warning("years_missing", "The local files skip these years: {years}.", years=shown)]
    return kept, []


def _years_of(path: str, pattern: str) -> set[int]:
    """Return the years that a file holds: by its place in the pattern, else from the first to the last in its name."""
    if YEAR in pattern:
        named = {int(path[at : at + 4]) for at in range(len(path) - 3) if re.fullmatch(r"[0-9]{4}", path[at : at + 4])}
        return {year for year in named if name_matches(path, pattern.replace(YEAR, str(year)).replace("**/", "*"))}
    fixed = set(_YEAR_IN_NAME.findall(pattern))
    named = {int(year) for year in _YEAR_IN_NAME.findall(path) if year not in fixed}
    return set(range(min(named), max(named) + 1)) if named else set()


def _printable(path: Path) -> str:
    """A name unpacked from an old zip may not be UTF-8, and could then be neither stored nor shown."""
    return unicodedata.normalize("NFC", os.fsencode(path.as_posix()).decode("utf-8", "replace"))
