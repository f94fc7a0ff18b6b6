"""Writing a command for the user to type."""

import re
import shlex
import sys

import mslex


def command_line(*words: object) -> str:
    """Join a command's words. Double quotes are preferred, as cmd.exe, PowerShell and POSIX shells all read them.

    >>> command_line("igarape", "run", "chuva e rio.yaml")
    'igarape run "chuva e rio.yaml"'
    """
    return " ".join(_quoted(str(word)) for word in words)


def _quoted(word: str) -> str:
    if sys.platform == "win32":
        plain, special_in_quotes, quote = r"[\w./\\:=-]+", r'["%]|\\$', mslex.quote
    else:
        plain, special_in_quotes, quote = r"[\w./:=-]+", r'["$`!\\]', shlex.quote
    if re.fullmatch(plain, word):
        return word
    return quote(word) if re.search(special_in_quotes, word) else f'"{word}"'


def exit_status(exit: SystemExit) -> int:
    return exit.code if isinstance(exit.code, int) else int(exit.code is not None)
