"""A study's `map`."""

from typing import Annotated

from pydantic import Field

from igarape.core.settings import Column, Settings, shorthand
from igarape.data.sources.settings import Source

BOUNDARIES = "boundaries"
"""The name of their source, and of the table that `ingest` makes of it."""
IBGE_BOUNDARIES = {
    "url": "https://servicodados.ibge.gov.br/api/v3/malhas/paises/BR"
    "?intrarregiao=municipio&qualidade=minima&formato=application/vnd.geo%2Bjson",
    "mirror": "boundaries/*json",
}


class MapSettings(Settings):
    """The report's maps."""

    column: Column = "municipality_code"
    """Holds municipalities' codes, or states."""
    boundaries: Source | None = None
    """GeoJSON files, as a `path` or a `url`. Left out: IBGE's service."""
    population: Column | None = None
    """The column by which amounts are divided, to be shown as a rate."""
    per: int = Field(default=100_000, ge=1)
    """The rate is per so many inhabitants."""

    @property
    def source(self) -> Source:
        return self.boundaries or Source.model_validate(IBGE_BOUNDARIES)


AnyMap = Annotated[MapSettings, shorthand(MapSettings | str, column=str)]
