"""CKAN's files and datastores."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import urlencode

from pydantic import model_validator

from igarape.core.errors import DataError
from igarape.core.settings import Column
from igarape.core.text import Text, text
from igarape.data.fetching.addresses import PortalAddress
from igarape.data.fetching.resources import LISTING, Resource, choose, dataset_on, download_all
from igarape.data.sources.portals import Patterns, Portal
from igarape.storage.raw import Snapshot

if TYPE_CHECKING:
    from igarape.data.fetching.download import Downloader


PAGE = 32_000
"""Rows asked for at a time. A portal may send fewer."""
_CKANS_OWN_FIELDS = ("_id", "_full_text")
_ADVICE = text("If the portal is down, try again later; else check that 'portal' is the home page of a CKAN site.")


class Ckan(Portal):
    """Resources of a CKAN portal."""

    key = "ckan"

    portal: PortalAddress
    """The portal's home page, such as `https://dados.antt.gov.br`."""
    dataset: Column | None = None
    """The dataset's name, as in the address of its page."""
    resource: Patterns = []
    """A resource's id or, with `dataset`, patterns for the titles or file names of the resources to stack."""
    datastore: bool = False
    """Page through the portal's datastore instead of downloading the file."""

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if "/dataset/" in self.portal:
            raise ValueError(
                text("'portal' is the address of a dataset. End it before /dataset/, and put the name in 'dataset'.")
            )
        if not (self.dataset or self.resource):
            raise ValueError(text("name a 'dataset', a 'resource' or both."))
        return self

    def fetch(self, web: "Downloader") -> list[Snapshot]:
        """Dates in the listing are ignored: CKAN does not notice when a linked file changes."""
        resources = _resources(self, web)
        if not self.datastore:
            return download_all(web, resources)
        return [
            web.raw.keep_bytes(
                _as_json(self, resource, web),
                f"{resource.title or resource.id}.json",
                _action(self, "datastore_search", resource_id=resource.id),
            )
            for resource in resources
        ]


def _resources(settings: Ckan, web: "Downloader") -> list[Resource]:
    if settings.dataset is None:
        if settings.datastore:
            return [Resource(identifier, "", "", "") for identifier in settings.resource]
        return [_resource(_call(web, _action(settings, "resource_show", id=each), "url")) for each in settings.resource]
    listing = _call(web, _action(settings, "package_show", id=settings.dataset), "resources")["resources"] or []
    if settings.datastore:
        listing = [entry for entry in listing if entry.get("datastore_active", True)]
    where = (
        text("The datastore of the dataset '{dataset}' on {portal}", dataset=settings.dataset, portal=settings.portal)
        if settings.datastore
        else dataset_on(settings.dataset, settings.portal)
    )
    return choose([_resource(entry) for entry in listing], settings.resource, where)


def _resource(entry: dict[str, Any]) -> Resource:
    return Resource.listed_as(*(entry.get(key) for key in ("id", "name", "url", "format")))


def _as_json(settings: Ckan, resource: Resource, web: "Downloader") -> Iterator[bytes]:
    """Give the datastore as one list of records, so that its bytes do not depend on the size of the pages."""
    address, size = _action(settings, "datastore_search", resource_id=resource.id), 0
    for records in _pages(settings, resource, web):
        lines = ",\n".join(json.dumps(record, ensure_ascii=False) for record in records)
        chunk = (",\n" if size else "[\n").encode() + lines.encode(errors="replace")
        size += len(chunk)
        web.check_size(size, address)
        yield chunk
    if not size:
        raise DataError(
            text("{address}: the datastore has no rows. Try the file itself, with 'datastore: false'.", address=address)
        )
    yield b"\n]\n"


def _pages(settings: Ckan, resource: Resource, web: "Downloader") -> Iterator[list[dict[str, Any]]]:
    """Only an empty page marks the end: the total may be an estimate, and a short page the portal's own cap."""
    offset, last_id, totals = 0, -1, set()
    while True:
        url = _action(settings, "datastore_search", resource_id=resource.id, sort="_id", limit=PAGE, offset=offset)
        name = text("{resource}, after {n:,} rows", resource=resource.title or resource.id, n=offset)
        page = _call(web, url, "records", name)
        if "total" in page and not page.get("total_was_estimated"):
            totals.add(page["total"])
        if not (records := page["records"]):
            break
        if records[0].get("_id", offset) <= last_id:
            raise DataError(
                text("{url}: the portal repeats rows. Try later, or the file itself with 'datastore: false'.", url=url)
            )
        offset += len(records)
        last_id = records[-1].get("_id", offset - 1)
        fields = [field["id"] for field in page.get("fields", ())] or list(records[0])
        yield [{name: record.get(name) for name in fields if name not in _CKANS_OWN_FIELDS} for record in records]
    if totals - {offset}:
        raise DataError(
            text(
                "{url}: {n:,} rows arrived, but the portal counted {counted:,}. The table may be being updated: "
                "try again later.",
                url=url,
                n=offset,
                counted=max(totals - {offset}),
            )
        )


def _action(settings: Ckan, name: str, **parameters: object) -> str:
    return f"{settings.portal}/api/3/action/{name}?{urlencode(parameters)}"


def _call(web: "Downloader", url: str, needed: str, name: Text = LISTING) -> dict[str, Any]:
    """CKAN may report a failure with status 200."""
    match web.get_json(url, name, _ADVICE):
        case {"success": True, "result": dict(result)} if needed in result:
            return result
        case {"error": error}:
            said = web.quoted(json.dumps(error, ensure_ascii=False).encode())
            raise DataError(
                text("{url}: the portal reports an error{said}. Check 'dataset' and 'resource'.", url=url, said=said)
            )
    raise DataError(text("{url}: the reply is not one of CKAN's. {advice}", url=url, advice=_ADVICE))
