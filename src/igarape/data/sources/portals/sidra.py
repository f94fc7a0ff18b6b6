"""IBGE's SIDRA, through the aggregates API."""

import re
from typing import TYPE_CHECKING, Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from igarape.core.errors import DataError
from igarape.core.settings import Column
from igarape.core.text import text
from igarape.data.fetching.addresses import PortalAddress
from igarape.data.sources.portals import Codes, Portal
from igarape.data.sources.sidra_query import IBGE_API, SIDRA_HOSTS, Query, tidy
from igarape.storage.raw import Snapshot

if TYPE_CHECKING:
    from igarape.data.fetching.download import Downloader

SIDRA_LEVELS = {"brazil": "n1", "region": "n2", "state": "n3", "municipality": "n6"}


def _open_to_programs(portal: str) -> str:
    return IBGE_API if urlsplit(portal).hostname in SIDRA_HOSTS else portal


class Sidra(Portal):
    """A query of IBGE's SIDRA."""

    key = "sidra"

    table: Annotated[int, Field(gt=0)]
    """The table's number."""
    level: Literal["brazil", "region", "state", "municipality"] | Annotated[str, Field(pattern=r"^n\d+$")] = "brazil"
    """The territorial level, by name or by SIDRA's code, such as `n9`."""
    places: Codes = ["all"]
    """IBGE's codes of the places, or an expression such as `in n3 13`."""
    variables: Codes = ["allxp"]
    """The variables' codes. By default, all but the percentages."""
    periods: Codes = ["all"]
    """Such as `2010-2020` or `last 5`. Each item of a list is one request, which keeps replies under SIDRA's limit."""
    classifications: dict[Column, Codes] = {}
    """The categories wanted, by classification, as in `{c81: [2692, 2702]}`."""
    portal: Annotated[PortalAddress, AfterValidator(_open_to_programs)] = IBGE_API
    """The host of IBGE's aggregates API."""

    @model_validator(mode="after")
    def _classifications_are_codes(self) -> Self:
        for code in self.classifications:
            if not re.fullmatch(r"[cC]?\d+", code):
                raise ValueError(text("'{code}' is no classification. Write its code, such as c81.", code=code))
        return self

    def query(self, period: str) -> Query:
        level = SIDRA_LEVELS.get(self.level, self.level)
        lists = {"t": [str(self.table)], level: self.places, "v": self.variables, "p": [period]}
        lists |= {f"c{code.lstrip('cC')}": chosen for code, chosen in sorted(self.classifications.items())}
        return Query("source.sidra", self.portal, {key: tidy(",".join(values)) for key, values in lists.items()})

    def fetch(self, web: "Downloader") -> list[Snapshot]:
        queries = {period: self.query(period).address() for period in self.periods}
        return [
            fetch_aggregates(web, address, f"sidra-{self.table}-{period}.json") for period, address in queries.items()
        ]


def fetch_aggregates(web: "Downloader", address: str, name: str) -> Snapshot:
    try:
        return web.download(address, address, name)
    except DataError as refusal:
        if getattr(refusal, "status", None) not in (400, 500):
            raise
        raise DataError(
            text(
                "{refusal} Check the query's codes. If it asks for too many values, list the 'periods' one by one.",
                refusal=refusal,
            )
        ) from None
