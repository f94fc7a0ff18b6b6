"""Paths as MLflow's addresses, and back. They may be on a network share, which a mapped drive resolves to."""

import re
from pathlib import Path, PurePath
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname


def sqlite_uri(database: PurePath) -> str:
    return f"sqlite:///{database.as_posix().replace('%', '%25').replace('?', '%3F')}"


def file_uri(folder: PurePath) -> str:
    """A share is written `file:////server/share` (RFC 8089, E.3.2), since MLflow refuses `file://server/share`."""
    return re.sub("^file://(?!/)", "file:////", folder.as_uri())


def spellings(address: str) -> set[str]:
    """Return the forms that MLflow may store an address in: some Pythons drop a share's extra slashes."""
    return {address, re.sub("^file:////", "file://", address)}


def local_folder(address: str) -> Path | None:
    """Return the folder that an artifact address names, if this machine reaches it as a file."""
    parts = urlsplit(address)
    if parts.scheme != "file":
        return Path(address) if len(parts.scheme) <= 1 else None
    path = parts.path if parts.netloc in ("", "localhost") else f"//{parts.netloc}{parts.path}"
    return Path(unquote(path) if path.startswith("//") else url2pathname(path))
