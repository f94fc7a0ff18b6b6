"""What fetching gives."""

from collections.abc import Callable
from dataclasses import dataclass, field

from igarape.core.findings import Finding
from igarape.storage.raw import Snapshot

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Fetched:
    """The source's files, in the order of stacking. A shipped, simulated or typed table has none."""

    files: list[Snapshot]
    findings: list[Finding] = field(default_factory=list)
