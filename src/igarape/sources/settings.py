"""A study's `source`."""

from igarape.sources.reading.settings import ReadSettings


class Source(ReadSettings):
    """Where the data comes from, and how it is read."""

    path: str | None = None
    """A file, relative to the study. A glob stacks the files that it matches."""
    citation: str | None = None
    """Whom to credit; shown in the report."""
    licence: str | None = None
    """The data's terms of use; shown in the report."""
