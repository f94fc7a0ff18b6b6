"""Choosing among the files that a portal lists for a dataset."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from igarape.core.errors import DataError, listed, nearest
from igarape.core.names import natural_order
from igarape.core.text import Label, Text, text
from igarape.data.fetching.addresses import file_name, without_secrets
from igarape.data.fetching.local import name_matches
from igarape.storage.raw import Snapshot

if TYPE_CHECKING:
    from igarape.data.fetching.download import Downloader

LISTING = text("the list of files")
"""What a portal's description of a dataset is called while it is downloaded."""
_DOCUMENTS = {"pdf", "doc", "docx", "odt", "html", "htm"}


@dataclass(frozen=True)
class Resource:
    id: str
    title: str
    link: str
    format: str

    @classmethod
    def listed_as(cls, *fields: object) -> "Resource":
        """Portals leave any of the fields null, and pad the others."""
        return cls(*(str(field or "").strip() for field in fields))

    @property
    def file(self) -> str:
        return file_name(self.link)

    @property
    def kind(self) -> str:
        return (self.format or PurePosixPath(self.file).suffix).lower().lstrip(".")


def dataset_on(dataset: str, portal: str) -> Text:
    return text("The dataset '{dataset}' on {portal}", dataset=dataset, portal=portal)


def choose(resources: Sequence[Resource], patterns: Sequence[str], where: Label) -> list[Resource]:
    """Return the resources that `patterns` match, in order of title. With no pattern, there must be just one table."""
    if not resources:
        raise DataError(text("{where} lists no files. Check the dataset's name.", where=where))
    if not patterns:
        tables = _tables(resources)
        if len(tables) > 1:
            raise DataError(
                text(
                    "{where} has {n} files: {files}. Name one with 'resource', or stack several with a pattern such "
                    "as '*.csv'.",
                    where=where,
                    n=len(tables),
                    files=listed((each.title or each.file for each in tables), most=20),
                )
            )
        return tables
    return list(dict.fromkeys(each for pattern in patterns for each in _matching(resources, pattern, where)))


def download_all(web: "Downloader", resources: Sequence[Resource]) -> list[Snapshot]:
    namesakes = Counter(resource.file for resource in resources)
    files = []
    for resource in resources:
        if not resource.link:
            raise DataError(
                text("The portal gives no address for '{title}'. Choose another resource.", title=resource.title)
            )
        name = resource.file if namesakes[resource.file] == 1 else f"{resource.title or resource.id}/{resource.file}"
        files.append(web.download(resource.link, web.secrets.conceal(without_secrets(resource.link)), name))
    return files


def _matching(resources: Sequence[Resource], pattern: str, where: Label) -> list[Resource]:
    matches = _tables(
        [each for each in resources if each.id == pattern]
        or [each for each in resources if name_matches(each.title, pattern) or name_matches(each.file, pattern)]
    )
    if not matches:
        names = [name for each in resources for name in (each.title, each.file) if name]
        raise DataError(
            text(
                "{where} has no resource '{pattern}'. {hint}",
                where=where,
                pattern=pattern,
                hint=nearest(pattern, dict.fromkeys(names)),
            )
        )
    if len(kinds := sorted({each.kind for each in matches})) > 1:
        raise DataError(
            text(
                "{where}: '{pattern}' matches files in the formats {kinds}, which may hold the same rows. Narrow it, "
                "as in '*.csv', or give a list with one pattern for each format.",
                where=where,
                pattern=pattern,
                kinds=listed(kinds),
            )
        )
    return sorted(matches, key=lambda each: (natural_order(each.title), natural_order(each.file), each.id))


def _tables(resources: Sequence[Resource]) -> list[Resource]:
    """Leave out the documentation, unless there is nothing else."""
    return [each for each in resources if each.kind not in _DOCUMENTS] or list(resources)
