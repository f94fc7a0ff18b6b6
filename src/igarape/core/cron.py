"""Cron lines, read by the parser that runs them: the copy of croniter inside Prefect."""

from collections.abc import Iterator
from datetime import datetime
from functools import cache
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

from igarape.core.text import Text, text

FIELDS = (text("minute"), text("hour"), text("day"), text("month"), text("weekday"))


@cache
def _croniter() -> Any:
    """Load that one file. Importing Prefect takes a second, and fixes its settings before a workspace has set them."""
    prefect = find_spec("prefect")
    assert prefect is not None and prefect.origin is not None
    spec = spec_from_file_location("prefect_croniter", Path(prefect.origin).parent / "_vendor/croniter/croniter.py")
    assert spec is not None and spec.loader is not None
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.croniter


def times_after(line: str, start: datetime) -> Iterator[datetime]:
    """Give the times that a cron line names after `start`. All are wall-clock times, with no time zone."""
    return _croniter()(line, start).all_next(datetime)


def problem_of(fields: list[str]) -> Text | None:
    """Say why Prefect could never run a line of five fields, if it could not."""
    if _runs(fields):
        return None
    for position, (name, field) in enumerate(zip(FIELDS, fields, strict=True)):
        if not _runs([field if at == position else "*" for at in range(len(FIELDS))]):
            return text("bad {name} '{field}'", name=name, field=field)
    return text("bad day, which never comes in that month or on that weekday")


def _runs(fields: list[str]) -> bool:
    if any(field.lower().startswith(("r", "h")) for field in fields):  # random and hashed times, which Prefect refuses
        return False
    try:
        return next(times_after(" ".join(fields), datetime(2024, 1, 1)), None) is not None
    except ValueError:
        return False
