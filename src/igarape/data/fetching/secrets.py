"""Values from the environment that go into a request and nowhere else."""

import os
import re
from urllib.parse import quote, quote_plus

from igarape.core.errors import StudyError
from igarape.data.fetching.addresses import VARIABLE


class Secrets:
    """Remembers each value that it gives out, so as to take it out of whatever is shown."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def read(self, name: str, advice: str = "Set it, and run again.") -> str:
        value = os.environ.get(name, "").strip()
        if not value:
            raise StudyError(f"The source needs the environment variable {name}, which is not set. {advice}")
        self._names |= dict.fromkeys((value, quote(value), quote(value, safe=""), quote_plus(value)), name)
        return value

    def fill(self, address: str) -> str:
        """Put in the variables of an address from the study. One that a portal gave must never come here."""
        return VARIABLE.sub(lambda variable: quote(self.read(variable[1]), safe=""), address)

    def conceal(self, message: str) -> str:
        if not self._names:
            return message
        longest_first = "|".join(map(re.escape, sorted(self._names, key=len, reverse=True)))
        return re.sub(longest_first, lambda value: f"${{{self._names[value[0]]}}}", message)
