"""A file's bytes as text."""

from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from igarape.errors import DataError
from igarape.sources.reading.part import Request

_BLOCK = 1 << 16


@dataclass(frozen=True)
class TextFile:
    name: str
    path: Path
    encoding: str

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
    given = request.settings.encoding
    if given and (not request.predicting or request.insists("encoding")):
        return TextFile(name, path, given)
    # Left to choose among all encodings, the library takes Portuguese for Czech or Chinese.
    legacy = given if given and not given.startswith(("utf", "ascii")) else "cp1252"
    sample = _telling_bytes(path)
    candidates = ["utf_16", "utf_16_le", "utf_16_be"] if _is_wide(sample) else ["utf_8", legacy]
    matches = from_bytes(sample, cp_isolation=candidates, threshold=1, preemptive_behaviour=False)
    found = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if found is None:
        raise DataError(
            f"{name} is not a table in text, xlsx, xls, ods, JSON or Parquet. If it is text, give its encoding, as in "
            "'encoding: cp850'."
        )
    return TextFile(name, path, found.encoding.replace("_", "-"))


def _telling_bytes(path: Path) -> bytes:
    """Return the start of a file or, where that is plain ASCII, the first lines that are not, however late."""
    with path.open("rb") as file:
        first = block = file.read(_BLOCK)
        while block and block.isascii() and not _is_wide(first):
            block = file.read(_BLOCK)
        if _is_wide(first) or not block:
            return first
        return block + file.readline(16 * _BLOCK)


def _is_wide(sample: bytes) -> bool:
    """Whether characters take two bytes, of which one is zero in digits and separators."""
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    return abs(even - odd) * 10 > len(sample)
