"""The keys that point at data on a portal: CKAN, SIDRA and dados.gov.br."""

import re
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from igarape.settings import Column, Settings
from igarape.sources.addresses import Portal

IBGE_API = "https://servicodados.ibge.gov.br"
SIDRA_HOSTS = ("apisidra.ibge.gov.br", "api.sidra.ibge.gov.br")
"""They answer programs with a browser challenge, so `IBGE_API` is asked in their place."""
SIDRA_LEVELS = {"brazil": "n1", "region": "n2", "state": "n3", "municipality": "n6"}


def _as_codes(value: object) -> object:
    return [str(item) if isinstance(item, int) else item for item in (value if isinstance(value, list) else [value])]


Codes = Annotated[
    list[Annotated[str, Field(pattern=r"^[\w ,.-]+$")]],
    Field(min_length=1),
    BeforeValidator(_as_codes, json_schema_input_type=str | int | list[str | int]),
]
Patterns = Annotated[list[str], BeforeValidator(_as_codes, json_schema_input_type=str | int | list[str | int])]


class Ckan(Settings):
    """Resources of a CKAN portal."""

    portal: Portal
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
                "'portal' is the address of a dataset. End it before /dataset/, and put the name in 'dataset'."
            )
        if not (self.dataset or self.resource):
            raise ValueError("name a 'dataset', a 'resource' or both.")
        return self


class DadosGov(Settings):
    """Resources listed on dados.gov.br. The key comes from the environment variable IGARAPE_DADOS_GOV_KEY."""

    dataset: Column
    """The dataset's id, or its name as in the address of its page."""
    resource: Patterns = []
    """A resource's id, or patterns for the titles or file names of the resources to stack."""


def _open_to_programs(portal: str) -> str:
    return IBGE_API if urlsplit(portal).hostname in SIDRA_HOSTS else portal


class Sidra(Settings):
    """A query of IBGE's SIDRA."""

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
    portal: Annotated[Portal, AfterValidator(_open_to_programs)] = IBGE_API
    """The host of IBGE's aggregates API."""

    @model_validator(mode="after")
    def _classifications_are_codes(self) -> Self:
        for code in self.classifications:
            if not re.fullmatch(r"[cC]?\d+", code):
                raise ValueError(f"'{code}' is no classification. Write its code, such as c81.")
        return self
