"""The catalogue of dados.gov.br, whose API is not CKAN's. The files themselves are on their publishers' hosts."""

import json
import os
from typing import TYPE_CHECKING
from urllib.parse import quote

from igarape.core.errors import DataError, StudyError
from igarape.core.settings import Column
from igarape.core.text import text
from igarape.data.fetching.addresses import DADOS_GOV_KEY
from igarape.data.fetching.resources import LISTING, Resource, choose, dataset_on, download_all
from igarape.data.sources.portals import Patterns, Portal
from igarape.storage.raw import Snapshot

if TYPE_CHECKING:
    from igarape.data.fetching.download import Downloader


API = "https://dados.gov.br/dados/api/publico"
# Not a key of the study, or a study from somebody else could have the user's key sent anywhere.
API_VARIABLE = "IGARAPE_DADOS_GOV_API"
_KEY_HEADER = "chave-api-dados-abertos"
_ADVICE = text(
    "Check the dataset's name and the key in {variable}; if the portal is down, try again later.",
    variable=DADOS_GOV_KEY,
)


class DadosGov(Portal):
    """Resources listed on dados.gov.br. The key comes from the environment variable IGARAPE_DADOS_GOV_KEY."""

    key = "dados_gov"

    dataset: Column
    """The dataset's id, or its name as in the address of its page."""
    resource: Patterns = []
    """A resource's id, or patterns for the titles or file names of the resources to stack."""

    def fetch(self, web: "Downloader") -> list[Snapshot]:
        api = (os.environ.get(API_VARIABLE) or API).rstrip("/")
        key = web.secrets.read(DADOS_GOV_KEY, text("Get a key from your account on dados.gov.br, and put it there."))
        if not (key.isascii() and key.isprintable()):
            raise StudyError(
                text(
                    "{variable} holds characters that no key has. Copy the key again, on one line.",
                    variable=DADOS_GOV_KEY,
                )
            )
        web.send_only_to(api, _KEY_HEADER, key)
        url = f"{api}/conjuntos-dados/{quote(self.dataset, safe='')}"
        reply = web.get_json(url, LISTING, _ADVICE)
        if not isinstance(reply, dict) or "recursos" not in reply:
            said = web.quoted(json.dumps(reply, ensure_ascii=False).encode())
            raise DataError(text("{url}: the reply lists no files{said}. {advice}", url=url, said=said, advice=_ADVICE))
        resources = [
            Resource.listed_as(*(entry.get(name) for name in ("id", "titulo", "link", "formato")))
            for entry in reply["recursos"] or ()
        ]
        chosen = choose(resources, self.resource, dataset_on(self.dataset, "dados.gov.br"))
        return download_all(web, chosen)
