"""A file's bytes as text."""

import re
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path

from igarape.core.encodings import decoded
from igarape.core.errors import DataError
from igarape.core.text import Text, text
from igarape.data.reading.raw_table import Request

_BLOCK = 1 << 16


@dataclass(frozen=True)
class TextFile:
    name: str
    path: Path
    encoding: str
    accented: str
    """The first word with more than ASCII in it, by which a user can tell whether the encoding is right."""

    def lines(self) -> Generator[str, None, None]:
        """Give each line with its own line end."""
        try:
            with self.path.open(encoding=self.encoding, newline="") as file:
                yield file.readline().removeprefix("\ufeff")
                yield from file
        except UnicodeError:
            raise DataError(
                text(
                    "{name}, line {line:d}: this is not {encoding} text. Give the file's encoding, as in "
                    "'encoding: latin-1', or save it again as UTF-8.",
                    name=self.name,
                    line=self._first_bad_line(),
                    encoding=self.encoding,
                )
            ) from None

    def _first_bad_line(self) -> int:
        with self.path.open(
            encoding="utf-16-le" if self.encoding == "utf-16" else self.encoding, errors="replace"
        ) as file:
            return next((number for number, line in enumerate(file, 1) if "\ufffd" in line), 1)


def open_text(name: str, path: Path, request: Request) -> TextFile:
    return text_file(name, path, _sample(path), request)


def text_file(name: str, path: Path, sample: bytes, request: Request, code_page: str = "cp1252") -> TextFile:
    """At `predict`, training's encoding only takes the place of the code page: the new file may well be UTF-8."""
    given = request.settings.encoding
    insisted = given and (not request.predicting or request.insists("encoding") or given.endswith(("-le", "-be")))
    legacy = given if given and not given.startswith(("utf", "ascii")) else code_page
    if (encoding := given if insisted else decoded(sample, legacy)[1]) is None:
        raise not_text(name)
    words = re.split(r"[\x00-\x40]", sample.decode(encoding, "ignore").removeprefix("\ufeff"))
    return TextFile(name, path, encoding, next((word[:40] for word in words if not word.isascii()), ""))


def accents_decision(file: TextFile) -> list[Text]:
    """Show a word by which to check a code page, in which nearly any bytes are valid."""
    if not file.accented or file.encoding.startswith("utf"):
        return []
    return [text("Accents were read as in '{word}'; if that is wrong, give the file's encoding.", word=file.accented)]


def not_text(name: str) -> DataError:
    return DataError(
        text(
            "{name} is not in a known format, or its text is not UTF-8 or Windows-1252. If it holds text, give its "
            "encoding: 'encoding: cp850' for DOS, mac-roman for an old Mac, or utf-16-le.",
            name=name,
        )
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
