"""The sources that download."""

from igarape.errors import DataError
from igarape.findings import note
from igarape.sources.addresses import YEAR, file_name
from igarape.sources.fetching.ckan import fetch_ckan
from igarape.sources.fetching.dados_gov import fetch_dados_gov
from igarape.sources.fetching.download import download
from igarape.sources.fetching.fetched import Fetched, Progress
from igarape.sources.fetching.web import Refusal, Web, connect
from igarape.sources.portals import Sidra
from igarape.sources.settings import Source
from igarape.sources.sidra import Query
from igarape.store.raw import RawStore, Snapshot

_ABSENT = (403, 404, 410)  # S3 answers 403 for a file that does not exist


def fetch_remote(source: Source, years: range | None, this_year: int, raw: RawStore, progress: Progress) -> Fetched:
    with connect(source.limits.download, progress) as web:
        if source.ckan is not None:
            return Fetched(fetch_ckan(source.ckan, web, raw))
        if source.dados_gov is not None:
            return Fetched(fetch_dados_gov(source.dados_gov, web, raw))
        if source.sidra is not None:
            return Fetched(_fetch_sidra(source.sidra, web, raw))
        assert source.url is not None
        if years is not None:
            return _fetch_years(source.url, years, this_year, web, raw)
        return Fetched([_fetch_url(source.url, file_name(source.url), web, raw)])


def _fetch_url(address: str, name: str, web: Web, raw: RawStore) -> Snapshot:
    if query := Query.from_address(address):
        return _fetch_aggregates(query.address(), name, web, raw)
    return download(web, web.secrets.fill(address), address, name, raw)


def _fetch_sidra(sidra: Sidra, web: Web, raw: RawStore) -> list[Snapshot]:
    addresses = {period: Query.from_settings(sidra, period).address() for period in sidra.periods}
    return [
        _fetch_aggregates(address, f"sidra-{sidra.table}-{period}.json", web, raw)
        for period, address in addresses.items()
    ]


def _fetch_aggregates(address: str, name: str, web: Web, raw: RawStore) -> Snapshot:
    try:
        return download(web, address, address, name, raw)
    except Refusal as refusal:
        if refusal.status not in (400, 500):
            raise
        raise DataError(
            f"{refusal} Check the query's codes. If it asks for too many values, list the 'periods' one by one."
        ) from None


def _fetch_years(template: str, years: range, this_year: int, web: Web, raw: RawStore) -> Fetched:
    files: list[Snapshot] = []
    for year in years:
        address = template.replace(YEAR, str(year))
        name = file_name(address) if YEAR in file_name(template) else f"{year}/{file_name(address)}"
        try:
            files.append(_fetch_url(address, name, web, raw))
        except Refusal as refusal:
            if refusal.status not in _ABSENT:
                raise
            if raw.recall(address):
                raise DataError(f"{refusal} The file of {year} was there before: try again later.") from None
            if year != this_year or not files:
                raise DataError(f"{refusal} If {year} was never published, change 'source.years'.") from None
            return Fetched(files, [note("year_absent", "There is no file for {year} yet.", year=str(year))])
    return Fetched(files)
