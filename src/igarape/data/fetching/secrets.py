"""Values from the environment that go into a request and nowhere else."""

import os
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, quote_plus

from igarape.core.errors import StudyError
from igarape.core.text import Label, Text, text
from igarape.data.fetching.addresses import VARIABLE

_SET_IT = text("Set it, and run again.")


class Secrets:
    """Remembers each value that it gives out, so as to take it out of whatever is shown."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def read(self, name: str, advice: Label = _SET_IT) -> str:
        value = os.environ.get(name, "").strip()
        if not value:
            raise StudyError(
                text(
                    "The source needs the environment variable {name}, which is not set. {advice}",
                    name=name,
                    advice=advice,
                )
            )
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

    def conceal_in(self, said: Text) -> Text:
        """Take the secrets out of a sentence's values, and out of those of the sentences within it."""
        return Text(said.template, self._concealed(said.values))

    def _concealed(self, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: item if key == "template" else self._concealed(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._concealed(item) for item in value]
        return self.conceal(value) if isinstance(value, str) else value
