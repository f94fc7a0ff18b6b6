"""The sources that download."""

from igarape.core.errors import DataError
from igarape.core.findings import note
from igarape.core.text import text
from igarape.data.fetching.addresses import YEAR, file_name
from igarape.data.fetching.download import Downloader, connect
from igarape.data.fetching.fetched import Fetched, Progress
from igarape.data.fetching.web import Refusal
from igarape.data.sources.portals.sidra import fetch_aggregates
from igarape.data.sources.settings import Source
from igarape.data.sources.sidra_query import Query
from igarape.storage.raw import RawStore, Snapshot

_ABSENT = (403, 404, 410)  # S3 answers 403 for a file that does not exist


def fetch_remote(source: Source, years: range | None, this_year: int, raw: RawStore, progress: Progress) -> Fetched:
    with connect(source.limits.download, progress, raw) as web:
        if source.portal:
            return Fetched(source.portal.fetch(web))
        assert source.url is not None
        if years is not None:
            return _fetch_years(source.url, years, this_year, web)
        return Fetched([_fetch_url(source.url, file_name(source.url), web)])


def _fetch_url(address: str, name: str, web: Downloader) -> Snapshot:
    if query := Query.from_address(address):
        return fetch_aggregates(web, query.address(), name)
    return web.download(web.secrets.fill(address), address, name)


def _fetch_years(template: str, years: range, this_year: int, web: Downloader) -> Fetched:
    files: list[Snapshot] = []
    for year in years:
        address = template.replace(YEAR, str(year))
        name = file_name(address) if YEAR in file_name(template) else f"{year}/{file_name(address)}"
        try:
            files.append(_fetch_url(address, name, web))
        except Refusal as refusal:
            if refusal.status not in _ABSENT:
                raise
            if web.raw.recall(address):
                raise DataError(
                    text(
                        "{refusal} The file of {year:d} was there before: try again later.", refusal=refusal, year=year
                    )
                ) from None
            if year != this_year or not files:
                raise DataError(
                    text(
                        "{refusal} If {year:d} was never published, change 'source.years'.", refusal=refusal, year=year
                    )
                ) from None
            return Fetched(files, [note("year_absent", "There is no file for {year} yet.", year=str(year))])
    return Fetched(files)
