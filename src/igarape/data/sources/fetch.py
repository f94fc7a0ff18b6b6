"""From a source to the snapshots of its files."""

import re
from dataclasses import replace
from datetime import date
from pathlib import Path

from igarape.core.errors import DataError, StudyError
from igarape.core.findings import warning
from igarape.core.text import text
from igarape.data.fetching.addresses import file_name
from igarape.data.fetching.fetched import Fetched, Progress
from igarape.data.fetching.local import fetch_local
from igarape.data.sources.settings import Source
from igarape.storage.raw import RawStore, Snapshot


def fetch(
    source: Source,
    base: Path,
    raw: RawStore,
    *,
    mirror: Path | None = None,
    progress: Progress = lambda message: None,
    today: date | None = None,
) -> Fetched:
    """Keep the source's present bytes. `base` is the study's folder; a `mirror` stands in for every download."""
    if source.each and mirror and source.downloads and not re.search(r"\{(?!year\})", _mirror_pattern(source, mirror)):
        raise StudyError(
            text("source.mirror: give the copies' path with {{{each}}} in it.", each=next(iter(source.each)))
        )
    files, findings = [], []
    for folder, one in (source.one_by_one() or {"": source}).items():
        fetched = _every_file(one, base, raw, mirror, progress, (today or date.today()).year)
        fetched = fetched if source.file_column else _without_copies(fetched)
        files += [replace(file, name=f"{folder}/{file.name}") if folder else file for file in fetched.files]
        findings += fetched.findings
    return Fetched(files, findings)


def _every_file(
    source: Source, base: Path, raw: RawStore, mirror: Path | None, progress: Progress, this_year: int
) -> Fetched:
    years = source.years.until(this_year) if source.years else None
    if years is not None and not years:
        raise StudyError(
            text(
                "source.years: {start:d} has not begun. Start at {this_year:d} or earlier.",
                start=years.start,
                this_year=this_year,
            )
        )
    if source.path is not None:
        return fetch_local(source.path, base, years, this_year, raw, progress)
    if not source.downloads:
        return Fetched([])
    if mirror is not None:
        return fetch_local(_mirror_pattern(source, mirror), mirror, years, this_year, raw, progress, label="mirror:")

    from igarape.data.sources.remote import fetch_remote  # only a download pays for importing httpx

    return fetch_remote(source, years, this_year, raw, progress)


def _mirror_pattern(source: Source, mirror: Path) -> str:
    if not mirror.is_dir():
        raise DataError(
            text(
                "--mirror {mirror}: there is no such folder. Name the folder that holds the local copies.",
                mirror=mirror,
            )
        )
    pattern = source.mirror or (file_name(source.url) if source.url else None)
    if pattern is None:
        raise StudyError(
            text("source.mirror: --mirror needs this key. Give the path of the copies within that folder.")
        )
    return pattern


def _without_copies(fetched: Fetched) -> Fetched:
    """A file saved twice, or served for two years, would count each of its rows twice."""
    first: dict[str, Snapshot] = {}
    findings = list(fetched.findings)
    for file in fetched.files:
        original = first.setdefault(file.digest, file)
        if original is not file:
            findings.append(
                warning(
                    "file_repeated",
                    "{name} is an exact copy of {original}, and was left out.",
                    name=file.name,
                    original=original.name,
                )
            )
    return Fetched(list(first.values()), findings)
