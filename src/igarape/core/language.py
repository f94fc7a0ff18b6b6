"""The languages that Igarapé speaks, and which of them the user does."""

import locale
import os
from typing import Literal

Language = Literal["en", "pt-BR"]
_VARIABLES = ("IGARAPE_LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")


def user_language() -> Language:
    """Return the language of `IGARAPE_LANGUAGE` or else of the computer: any Portuguese is pt-BR, and all else English.

    Windows sets none of these variables, and calls its locale `pt_BR` or `Portuguese_Brazil`.
    """
    name = next(filter(None, map(os.environ.get, _VARIABLES)), None) or locale.setlocale(locale.LC_CTYPE)
    return "pt-BR" if name.strip().lower().startswith(("pt", "portugu")) else "en"
