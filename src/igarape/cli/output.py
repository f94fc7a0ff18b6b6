"""What the commands print. Results go to standard output, and everything else to standard error."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.cells import cell_len, set_cell_size
from rich.console import Console

from igarape.core.errors import without_passwords
from igarape.core.findings import Finding

_MARKS = {"alert": ("!!", "bold red"), "warning": ("!", "yellow"), "note": ("-", "dim")}
_CONTROLS = {code: "\N{REPLACEMENT CHARACTER}" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"}

# Users' text stays text: neither console reads markup or emoji codes in it.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def printable(value: object) -> str:
    """Return text without the control characters that a terminal would obey."""
    return str(value).translate(_CONTROLS)


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2, default=str, allow_nan=False))


def print_findings(findings: Iterable[Finding], console: Console = out) -> None:
    for finding in findings:
        mark, style = _MARKS[finding.level]
        console.print(f"  {mark} {printable(finding)}", style=style)


def print_error(error: object) -> None:
    err.print(f"Error: {printable(without_passwords(str(error)))}", style="red")


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]], console: Console = out) -> None:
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
def working(message: str) -> Iterator[Callable[[str], None]]:
    """Show a spinner on a terminal, and give a function that changes its message."""
    from rich.text import Text

    with err.status(Text(message)) as status:
        yield lambda update: status.update(Text(printable(update)))
