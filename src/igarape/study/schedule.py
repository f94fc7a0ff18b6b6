"""A study's `schedule` and `notify`."""

from igarape.settings import Settings


class Schedule(Settings):
    """When `igarape up` reruns the study."""


class Notify(Settings):
    """Webhooks to call."""
