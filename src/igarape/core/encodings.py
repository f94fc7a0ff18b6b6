"""Turning bytes into text, for data, studies and portals' replies alike."""

from bs4.dammit import UnicodeDammit


def decoded(content: bytes, legacy: str = "cp1252") -> tuple[str, str | None]:
    """Return the text, and its encoding: the one that a byte-order mark names, else UTF-8, else `legacy`, else `None`.

    Statistical detectors take short Portuguese texts for other languages, so no other guess is trusted.

    >>> decoded("São".encode()), decoded("São".encode("latin-1"))
    (('São', 'utf-8'), ('São', 'cp1252'))
    """
    found = UnicodeDammit(content or b" ", user_encodings=["utf-8", legacy])
    encoding = (found.original_encoding or "utf-8").removesuffix("le").removesuffix("be")
    trusted = encoding in ("utf-8", "utf-16", "utf-32", legacy) and not found.contains_replacement_characters
    return found.unicode_markup or "", encoding if trusted else None
