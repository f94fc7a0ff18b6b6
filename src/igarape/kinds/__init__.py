"""The kinds of study. Each is a package here that defines `KIND`."""

from functools import cache

from igarape.core.discovery import modules_in
from igarape.core.kind import Kind


@cache
def kinds() -> dict[str, Kind]:
    return {package.KIND.name: package.KIND for package in modules_in(__name__)}
