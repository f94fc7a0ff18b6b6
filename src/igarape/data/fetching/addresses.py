"""Web addresses as a study writes them, and the secrets that they must not hold."""

import re
from pathlib import PurePosixPath
from typing import Annotated
from urllib.parse import parse_qsl, unquote, urlsplit

from pydantic import AfterValidator

from igarape.core.text import text

YEAR = "{year}"
VARIABLE = re.compile(r"\$\{([^{}]*)\}")
DADOS_GOV_KEY = "IGARAPE_DADOS_GOV_KEY"
_SECRET_PARAMETER = re.compile(
    r".*(token|password|passwd|secret|signature|credential)|(.*[-_])?(pwd|senha)|key|sig|auth|appid"
    r"|.*(api|app|auth|access|client|subscription|secret|private|user)[-_]?key|chave[-_]?(api.*|(de[-_]?)?acesso)?",
    re.IGNORECASE,
)


def checked_address(address: str) -> str:
    """Refuse what cannot be fetched, or would put a secret in the logs. No message repeats the address."""
    address = address.strip()
    try:
        parts = urlsplit(address)
        whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        whole = False
    if not whole:
        raise ValueError(
            text("expected an address that starts with https:// or http:// and a host. For a file, use 'path'.")
        )
    if "@" in parts.netloc:
        raise ValueError(
            text("the address holds a user name or password, which would be logged with the study. Remove it.")
        )
    if VARIABLE.search(parts.netloc):
        raise ValueError(
            text("a variable may stand in the address's path or query, but not in its host. Write the host.")
        )
    for name in VARIABLE.findall(address):
        if not re.fullmatch(r"IGARAPE_\w+", name):
            raise ValueError(
                text("a study may only read variables whose names start with IGARAPE_. Rename '{name}'.", name=name)
            )
        if name.upper() == DADOS_GOV_KEY:
            raise ValueError(
                text(
                    "{variable} is sent to dados.gov.br alone. Use 'dados_gov' in place of 'url'.",
                    variable=DADOS_GOV_KEY,
                )
            )
    if secret := secret_parameters(address):
        name = secret[0]
        raise ValueError(
            text(
                "'{name}' in the address looks like a secret, which would be logged with the study. Write "
                "{name}=${{IGARAPE_TOKEN}} and put the value in the environment variable IGARAPE_TOKEN.",
                name=name,
            )
        )
    return address


def _checked_portal(address: str) -> str:
    if VARIABLE.search(address) or "?" in address or "#" in address:
        raise ValueError(text("expected the portal's home page, with no query or variable. Remove them."))
    return address.rstrip("/")


Address = Annotated[str, AfterValidator(checked_address)]
PortalAddress = Annotated[Address, AfterValidator(_checked_portal)]


def secret_parameters(address: str) -> list[str]:
    """Return the names in the query that hold a secret, written out.

    >>> secret_parameters("https://example.org/a.csv?uf=AM&api_key=abc&token=${IGARAPE_TOKEN}")
    ['api_key']
    """
    pairs = parse_qsl(urlsplit(address).query)
    return [name for name, value in pairs if _SECRET_PARAMETER.fullmatch(name) and not VARIABLE.search(value)]


def without_secrets(link: str) -> str:
    """Return a link from a portal as it may be shown and kept.

    >>> without_secrets("https://ana:pw@example.org/a.csv?uf=AM&X-Amz-Signature=abc")
    'https://example.org/a.csv?uf=AM&X-Amz-Signature=...'
    """
    link = re.sub(r"(?<=://)[^/?#]*@", "", link, count=1)
    return re.sub(
        r"([^?&=]+)=[^&#]*", lambda pair: f"{pair[1]}=..." if _SECRET_PARAMETER.fullmatch(pair[1]) else pair[0], link
    )


def with_variables(address: str) -> str:
    """Return an address with a variable in place of each secret.

    >>> with_variables("https://example.org/a.csv?accessKey=abc&uf=AM")
    'https://example.org/a.csv?accessKey=${IGARAPE_TOKEN}&uf=AM'
    """
    for name in secret_parameters(address):
        address = re.sub(rf"(?<=[?&]{re.escape(name)}=)[^&#]*", "${IGARAPE_TOKEN}", address)
    return address


def file_name(address: str) -> str:
    """Return the last part of the address's path, else its host."""
    return PurePosixPath(unquote(re.split(r"[?#]", address)[0])).name
