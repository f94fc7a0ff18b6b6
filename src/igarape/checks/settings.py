"""A study's `checks`."""

from igarape.settings import Column, Settings


class Check(Settings):
    """Something that must hold for the data."""

    column: Column | None = None
    """The column to examine."""
