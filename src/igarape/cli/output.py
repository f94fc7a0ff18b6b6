"""What the commands print. Results go to standard output, and everything else to standard error."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.filesize import decimal

from igarape.core.errors import without_passwords
from igarape.core.findings import Finding
from igarape.core.language import user_language
from igarape.core.text import Glossary, Label, Text, joined, text

_MARKS = {"alert": ("!!", "bold red"), "warning": ("!", "yellow"), "note": ("-", "dim")}
_CONTROLS = {code: "\N{REPLACEMENT CHARACTER}" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"}

# Users' text stays text: neither console reads markup or emoji codes in it.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def printable(value: object) -> str:
    """Return text without the control characters that a terminal would obey."""
    return str(value).translate(_CONTROLS)


def tell(said: Label, console: Console = out, style: str | None = None) -> None:
    """Print a sentence in the user's language."""
    console.print(printable(said), style=style)


def print_json(document: Any) -> None:
    """Sentences and findings in the document are in English, whatever the user's language."""
    print(json.dumps(document, indent=2, default=_in_english, allow_nan=False))


def _in_english(value: object) -> str:
    said = value.text if isinstance(value, Finding) else value
    return said.say() if isinstance(said, Text) else str(said)


def print_written(path: Path, console: Console = err) -> None:
    tell(text("Wrote {path}", path=path), console)


def shape_in_words(name: str, rows: int, columns: int) -> Text:
    return text("{name}: {rows} rows, {columns} columns", name=name, rows=rows, columns=columns)


def print_findings(findings: Iterable[Finding], console: Console = out, glossary: Glossary | None = None) -> None:
    for finding in findings:
        mark, style = _MARKS[finding.level]
        console.print(f"  {mark} {printable(finding.text.say(user_language(), glossary))}", style=style)


def print_error(error: object) -> None:
    tell(text("Error: {part}", part=without_passwords(str(error))), err, "red")


def print_table(headers: Sequence[Label], rows: Iterable[Sequence[Label]], console: Console = out) -> None:
    """Print aligned columns with no ruling, which read as well in a pipe as on a terminal."""
    cells = [[printable(cell).replace("\n", " ") for cell in row] for row in [headers, *rows]]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for position, row in enumerate(cells):
        line = "  ".join(set_cell_size(cell, width) for cell, width in zip(row, widths, strict=True))
        console.print(f"  {line}".rstrip(), style="dim" if position == 0 else None)


def shortened(place: Path | str) -> str:
    """Return a path from the current folder if it lies within, and any other path or address as it is."""
    return str(Path(place).relative_to(Path.cwd()) if Path(place).is_relative_to(Path.cwd()) else place)


@contextmanager
def working(message: Label) -> Iterator[Callable[[Label], None]]:
    """Show a spinner on a terminal, and give a function that changes its message."""
    from rich.text import Text as Plain

    with err.status(Plain(str(message))) as status:
        yield lambda update: status.update(Plain(printable(update)))


def size_in_words(size: int) -> Text:
    amount, unit = decimal(size).split()
    return joined(float(amount.replace(",", "")), unit)
