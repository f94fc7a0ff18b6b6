"""Users' regular expressions, rewritten for Arrow's engine, whose time grows only with the length of the text."""

import re
import unicodedata

_ESCAPE = r"\\(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[uU]\{[0-9a-fA-F]+\}|.)"
_SET = r"\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]"
_CAPTURING_GROUP = r"\((?:\?P?<\w+>|(?!\?))"
# Arrow's own \w and \s leave out accented letters and the no-break space.
_WIDENED = {"w": r"\pL\pN_", "s": r"\s\pZ"}
# pandas hands some patterns to Python's engine, which can backtrack for ever, but none that Python cannot parse.
ARROW_ONLY = r"\pL{0}"


def for_arrow(pattern: str) -> str:
    """Return an expression for the whole value, unless `pattern` has an anchor of its own."""
    rewritten = re.sub(f"{_ESCAPE}|{_SET}|{_CAPTURING_GROUP}", _rewrite, unicodedata.normalize("NFC", pattern))
    anchored = pattern.startswith("^") or (pattern.endswith("$") and not pattern.endswith(r"\$"))
    return (rewritten if anchored else f"^(?:{rewritten})$") + ARROW_ONLY


def _rewrite(part: re.Match[str]) -> str:
    written = part[0]
    if written.startswith("("):
        return "(?:"  # pandas warns of groups that capture
    if written.startswith("["):
        return re.sub(_ESCAPE, lambda escape: _WIDENED.get(escape[0][1]) or _spell(escape[0]), written)
    if members := _WIDENED.get(written[1].lower()):
        return f"[{members}]" if written[1].islower() else f"[^{members}]"
    return _spell(written)


def _spell(escape: str) -> str:
    r"""Avoid `\u`, which Arrow lacks, and anything that pandas would mistake for it."""
    if escape[1] in "uU":
        return rf"\x{{{escape[2:].strip('{}')}}}"
    return r"\x5c" if escape == "\\\\" else escape
