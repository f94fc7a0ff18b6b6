"""The one call that turns bytes into text, for data and studies alike."""

from charset_normalizer import CharsetMatch, from_bytes


def decoded(content: bytes, legacy: str = "cp1252") -> CharsetMatch | None:
    """Return the text and its encoding: the one that a byte-order mark names, else UTF-8, else `legacy`.

    The library's statistics get a single character to judge, since with more they take Portuguese for other languages.

    >>> [(str(found), found.encoding) for found in map(decoded, ["São".encode(), "São".encode("latin-1")])]
    [('São', 'utf_8'), ('São', 'cp1252')]
    """
    return from_bytes(content, steps=1, chunk_size=1, cp_isolation=["utf_8", "utf_16", "utf_32", legacy]).best()
