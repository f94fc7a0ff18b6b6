"""Telling data from what a portal sends in its place, often with status 200."""

import json
import re
import zipfile
from pathlib import Path
from typing import Any

from igarape.core.encodings import decoded
from igarape.core.errors import DataError
from igarape.core.text import Text, text

OPENING = 1 << 16
_NOT_ASCII = bytes([0, *range(128, 256)])
_ZIP, _PARQUET = b"PK\x03\x04", b"PAR1"
_PAGE = re.compile(rb"<(!doctype|!--|\?xml|html[\s>])", re.IGNORECASE)
_DIED = re.compile(rb"Fatal error(</b>)?: .* on line (<b>)?\d+(</b>|<br ?/?>|\s)*$", re.DOTALL)
_ABOUT_PAGES = {"properties", "links", "_links", "paging", "pagination", "meta", "d", "result"}
_MORE = re.compile(r"exceededTransferLimit|has_?(more|next)(_?page)?", re.IGNORECASE)
_NEXT = re.compile(r"(@?odata\.|__)?next(_?(link|page|url|cursor))*(_?token)?", re.IGNORECASE)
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
    """A zip (and so xlsx and ods) or Parquet file ends in a mark of its own, and so does a script that died."""
    with file.open("rb") as stream:
        start = stream.read(4)
        stream.seek(max(0, file.stat().st_size - 4096))
        end = stream.read()
    if start == _PARQUET:
        return end.endswith(_PARQUET)
    if _DIED.search(end):
        return False
    return zipfile.is_zipfile(file) if start == _ZIP else None


def only_a_page(name: str) -> DataError:
    return DataError(
        text(
            "{name} says that it is one page of a longer answer. Use the address of the whole file, or ask for a page "
            "that holds every row, or for narrower parts with 'each' or 'years'.",
            name=name,
        )
    )


def has_more_pages(document: Any) -> bool:
    """Whether a JSON reply says that more rows follow, as OData, ArcGIS, CKAN and the usual web frameworks do."""
    blocks = document[:1] if isinstance(document, list) else [document]
    for block in blocks:
        if not isinstance(block, dict):
            continue
        match block:
            case {"total": int(total), "records": list(records)}:  # CKAN links to a next page even from the last.
                return len(records) < total
            case {"page": int(page), "pages": int(pages)}:
                return page < pages
            case {"rel": "next", "href": str()}:
                return True
        for key, value in block.items():
            if (value is True and _MORE.fullmatch(key)) or (
                value and _NEXT.fullmatch(key) and not isinstance(value, list)
            ):
                return True
            blocks += (value[:10] if isinstance(value, list) and "links" in key else [value]) * (key in _ABOUT_PAGES)
    return False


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
