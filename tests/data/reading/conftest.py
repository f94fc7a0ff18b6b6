import pytest

from igarape.data.reading.read import read_files
from igarape.data.reading.settings import ReadSettings


@pytest.fixture
def read(tmp_path):
    """Read and stack files given as text, bytes or paths. They have no extension, which must not matter."""

    def read(*contents, inferred_schema=None, as_spelt=False, **settings):
        files = []
        for number, content in enumerate(contents, 1):
            path = content
            if isinstance(content, str | bytes):
                path = tmp_path / f"file{number}"
                path.write_bytes(content.encode() if isinstance(content, str) else content)
            files.append((path.name, path))
        return read_files(files, ReadSettings(**settings), inferred_schema=inferred_schema, as_spelt=as_spelt)

    return read


@pytest.fixture
def cells(read):
    """Like `read`, but give a list of values for each column, with None for a missing one and dates as text."""

    def cells(*contents, **options):
        table = read(*contents, **options).table
        shown = table.astype(dict.fromkeys(table.select_dtypes("datetime"), "str")).astype(object)
        return shown.where(table.notna(), None).to_dict("list")

    return cells


@pytest.fixture
def said(read):
    """Like `read`, but give the findings as one text."""
    return lambda *contents, **options: "\n".join(map(str, read(*contents, **options).findings))
