"""Problems that a user can mend. The command prints them without a traceback."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from igarape.core.text import Label, Text, joined, text


class IgarapeError(Exception):
    """Its message says where the problem is, what was found and what to do. Give it as `Text`."""

    @property
    def text(self) -> Label:
        return self.args[0] if self.args and isinstance(self.args[0], Text) else str(self)


class StudyError(IgarapeError):
    """The study asks for something that cannot be done."""


class DataError(IgarapeError):
    """The data cannot be fetched, read or trusted."""


def closest(word: str, known: Iterable[str]) -> str | None:
    by_case = {option.casefold(): option for option in known}
    return next((by_case[close] for close in get_close_matches(word.casefold(), by_case, n=1)), None)


def nearest(word: str, known: Iterable[str]) -> Text:
    """Return a sentence that offers the closest of `known`, or lists them when none is close."""
    options = [str(option) for option in known]
    if close := closest(word, options):
        return text("Did you mean '{close}'?", close=close)
    return text("Choose from: {options}.", options=listed(options, most=20)) if options else joined()


def without_passwords(message: str) -> str:
    """Blank the credentials of any address that another library's message quotes."""
    return re.sub(r"://[^/\s]*@", "://***@", message)


def listed(values: Iterable[object], most: int = 5) -> Text:
    """Quote the first few values and count the rest."""
    quoted = [f"'{value}'" for value in values]
    shown = joined(", ".join(quoted[:most]))
    return text("{shown} and {rest} more", shown=shown, rest=len(quoted) - most) if len(quoted) > most else shown


def without_login(url: str) -> str:
    """Return an address less its user and password."""
    return re.sub(r"(?<=//)[^/]*@", "", url, count=1)
