"""Telling data from what a portal sends in its place, often with status 200."""

import json
import os
import re
import zipfile
from pathlib import Path
from typing import Any

from igarape.core.encodings import decoded
from igarape.core.text import Text, text

OPENING = 1 << 16
_NOT_ASCII = bytes([0, *range(128, 256)])
_ZIP, _PARQUET = b"PK\x03\x04", b"PAR1"
_PAGE = re.compile(rb"<(!doctype|!--|\?xml|html[\s>])", re.IGNORECASE)
_ERROR_KEYS = {"error", "errors", "erro", "erros", "fault", "exception"}
_MESSAGE_KEYS = _ERROR_KEYS | {"message", "mensagem", "msg", "detail", "status", "statuscode", "code", "success"}


def not_data(opening: bytes, content_type: str, name: str = "") -> Text | None:
    """Return what a reply is, if it is no table. `opening` is its first `OPENING` bytes.

    A page with a table may be what a file of that `name` is meant to be.
    """
    words = decoded(opening)[0].strip()
    whole = len(opening) < OPENING
    if whole and not opening.strip():
        return text("an empty reply")
    if is_page(opening, content_type):
        meant = re.search(r"\.(xls|html?)$", name, re.I) and b"<table" in opening.lower()
        return None if meant else text("a web page")
    if not whole or not words:
        return None
    try:
        return text("an error message") if _reports_error(json.loads(words)) else None
    except (ValueError, RecursionError):
        return text("a single line of text") if len(words.splitlines()) == 1 and words.isprintable() else None


def is_page(opening: bytes, content_type: str) -> bool:
    """Tell whether a reply is HTML or XML. `opening` is its first `OPENING` bytes."""
    markup = opening.translate(None, _NOT_ASCII).strip()  # whatever the encoding, and wherever the opening was cut
    closed = len(opening) < OPENING and markup.endswith(b">") and b"</" in markup
    marked_up = "html" in content_type or "xml" in content_type or closed
    return bool(_PAGE.match(markup)) or (markup.startswith(b"<") and marked_up)


def has_its_end(file: Path) -> bool | None:
    """A zip (and so xlsx and ods) or Parquet file ends in a mark of its own. Of other files, nothing can be said."""
    with file.open("rb") as stream:
        start = stream.read(4)
        if start == _PARQUET:
            stream.seek(-4, os.SEEK_END)
            return stream.read() == _PARQUET
    return zipfile.is_zipfile(file) if start == _ZIP else None


def gist(body: str) -> str:
    """Return a reply's first words, or a page's title."""
    title = re.search(r"<title[^<>]*>([^<]+)", body, re.IGNORECASE)
    return " ".join((title[1] if title else re.sub(r"<[^<>]*>", " ", body)).split())[:200]


def _reports_error(document: Any) -> bool:
    if isinstance(document, list):
        lone = document[0] if len(document) == 1 and isinstance(document[0], dict) else {}
        return bool(lone) and all(key.lower() in _MESSAGE_KEYS for key in lone)
    if not isinstance(document, dict):
        return True
    lengths = {len(value) if isinstance(value, list | dict) else 0 for value in document.values()}
    if len(document) > 1 and len(lengths) == 1 and 0 not in lengths:
        return False  # a table by columns, one of which may well be called "error"
    said = {key.lower(): value for key, value in document.items()}
    return said.get("success") is False or any(said.get(key) for key in _ERROR_KEYS) or not any(lengths)
