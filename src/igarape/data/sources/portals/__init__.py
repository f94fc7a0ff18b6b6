"""The portals that a source can download from. Each module has a `Portal`, whose `key` names it under `source`.

They are loaded with every study, so they import nothing heavy: `fetch` is given all that it needs.
"""

from typing import TYPE_CHECKING, Annotated, ClassVar

from pydantic import BeforeValidator, Field

from igarape.core.settings import Settings, as_list
from igarape.storage.raw import Snapshot

if TYPE_CHECKING:
    from igarape.data.fetching.download import Downloader


class Portal(Settings):
    """Its fields are the keys that point at data on the portal."""

    key: ClassVar[str]

    def fetch(self, web: "Downloader") -> list[Snapshot]:
        """Download the files into the raw store, and return them in the order of stacking."""
        raise NotImplementedError


def _as_codes(value: object) -> object:
    return [str(item) if isinstance(item, int) else item for item in as_list(value)]


Codes = Annotated[
    list[Annotated[str, Field(pattern=r"^[\w ,.-]+$")]],
    Field(min_length=1),
    BeforeValidator(_as_codes, json_schema_input_type=str | int | list[str | int]),
]
Patterns = Annotated[list[str], BeforeValidator(_as_codes, json_schema_input_type=str | int | list[str | int])]
