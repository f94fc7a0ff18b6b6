"""A file's bytes as text."""

import re
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path

from igarape.errors import DataError
from igarape.findings import Finding, warning
from igarape.sources.encodings import decoded
from igarape.sources.reading.part import Request

_BLOCK = 1 << 16
_SIGNS = "\u201a\u0192\u201e\u2021\u02c6\u2030\u2039\u203a\u00a1-\u00a5\x80-\x9f"
"""Low quotes, daggers and the like, which is what Windows-1252 makes of the accented letters of other encodings."""
_GARBLED = "Ã[¡-ºƒ‡‰š]|\ufffd"
_OTHER_CODE_PAGE = f"[a-z][ÆŽ]|[A-Z]Æ[a-z]|[A-Za-z][{_SIGNS}](?![0-9])|[A-Za-z]{{2}}[€™³¹][A-Za-z]|[À-ÿ]{{5}}"


@dataclass(frozen=True)
class TextFile:
    name: str
    path: Path
    encoding: str
    findings: list[Finding]

    def lines(self) -> Generator[str, None, None]:
        """Give each line with its own line end."""
        try:
            with self.path.open(encoding=self.encoding, newline="") as file:
                yield file.readline().removeprefix("\ufeff")
                yield from file
        except UnicodeError:
            raise DataError(
                f"{self.name}, line {self._first_bad_line()}: this is not {self.encoding} text. Give the file's "
                "encoding, as in 'encoding: latin-1', or save it again as UTF-8."
            ) from None

    def _first_bad_line(self) -> int:
        with self.path.open(
            encoding="utf-16-le" if self.encoding == "utf-16" else self.encoding, errors="replace"
        ) as file:
            return next((number for number, line in enumerate(file, 1) if "\ufffd" in line), 1)


def open_text(name: str, path: Path, request: Request) -> TextFile:
    """At `predict`, training's encoding only takes the place of Windows-1252: the new file may well be UTF-8."""
    given, sample = request.settings.encoding, _sample(path)
    if given and (not request.predicting or request.insists("encoding") or given.endswith(("-le", "-be"))):
        encoding = given
    elif found := decoded(sample, given if given and not given.startswith(("utf", "ascii")) else "cp1252"):
        encoding = found.encoding.replace("_", "-")
    else:
        raise not_text(name)
    return TextFile(name, path, encoding, _garbled(sample.decode(encoding, "ignore"), encoding))


def not_text(name: str) -> DataError:
    return DataError(
        f"{name} is not xlsx, xls, ods, Parquet, or text in UTF-8 or Windows-1252. If it is text, give its encoding: "
        "'encoding: cp850' for DOS, mac-roman for an old Mac, or utf-16-le."
    )


def _sample(path: Path) -> bytes:
    """Return the first block that holds more than ASCII, however late: a file may be too large to hold whole."""
    with path.open("rb") as file:
        while (block := file.read(_BLOCK)) and block.isascii():
            pass
        sample = bytearray(block)
        while not sample[-1:].isascii() and (more := file.read(4)):  # Never end within a character.
            sample += more
    return bytes(sample)


def _garbled(sample: str, encoding: str) -> list[Finding]:
    """Bytes that are valid Unicode can hardly be anything else, while a code page accepts nearly any."""
    if not (found := re.search(_GARBLED if encoding.startswith("utf") else f"{_GARBLED}|{_OTHER_CODE_PAGE}", sample)):
        return []
    return [
        warning(
            "garbled",
            "Read as {encoding}, the text has '{letters}', a sign of accents in the wrong encoding. Check 'encoding'.",
            encoding=encoding,
            letters=" ".join(sample[max(0, found.start() - 6) : found.end() + 6].split()),
        )
    ]
