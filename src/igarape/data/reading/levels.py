"""Rows indented with dots under their subtotals, as in `Região Norte` and then `.. Acre`."""

import numpy as np
import pyarrow as pa

from igarape.core.findings import note
from igarape.core.names import find_column
from igarape.data.reading.cells import as_text
from igarape.data.reading.publishers import INDENT
from igarape.data.reading.raw_table import RawTable
from igarape.data.reading.shapes import trimmed


def flatten_levels(part: RawTable) -> None:
    """Keep the rows that head no others, and give each level above them a column."""
    labels = [trimmed(cell) for cell in as_text(part.columns[0]).to_pylist()]
    indents = [dots[0] if (dots := INDENT.match(label)) else "" for label in labels]
    depths = [indent.count(".") + 3 * indent.count("…") for indent in indents]
    heads = np.diff(depths, append=0) > 0
    if not heads.any():
        return
    labels = [label.removeprefix(indent) for label, indent in zip(labels, indents, strict=True)]
    above: list[int] = []
    parents = []
    for at, depth in enumerate(depths):
        above = [other for other in above if depths[other] < depth]
        parents.append([labels[other] for other in above])
        above.append(at)
    names = _level_names(part.names, max(map(len, parents)))
    part.columns[0] = pa.chunked_array([labels], pa.string())
    for level, name in enumerate(names):
        part.names.append(name)
        part.columns.append(pa.chunked_array([[own[level] if level < len(own) else "" for own in parents]]))
    part.keep_rows(~heads)
    part.remarks.findings.append(
        note(
            "subtotal-rows",
            "The subtotals above indented rows were left out, so that nothing counts twice. Their labels are in "
            "{columns}.",
            columns=[f"'{name}'" for name in names],
        )
    )


def _level_names(names: list[str], levels: int) -> list[str]:
    """A header such as `Região/UF` names the levels itself."""
    *upper, _ = (name.strip() for name in names[0].split("/"))
    if len(set(upper)) == len(upper) == levels and all(name and find_column(name, names) is None for name in upper):
        return upper
    return [f"{names[0]} (level {level + 1})" for level in range(levels)]
