"""The keys of `source` that say how a file is read."""

from igarape.settings import Settings


class ReadSettings(Settings):
    """Each key overrides a guess."""

    encoding: str | None = None
    """The text's encoding, such as `utf-8` or `latin-1`."""
