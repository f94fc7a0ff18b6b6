"""Filling a page's template. Every value is escaped, and every sentence said in the page's language."""

import re
from datetime import datetime
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from igarape.core.language import Language
from igarape.core.text import Glossary, Text, is_numeric, say, show, text


def fill(page: str, language: Language, glossary: Glossary | None = None, /, **values: Any) -> str:
    def said(value: Any) -> Any:
        return value.say(language, glossary) if isinstance(value, Text) else "" if value is None else value

    def cell(value: Any) -> str:
        """A small whole number in a table may be a year or a code, and takes no thousands mark."""
        if isinstance(value, bool):
            return (text("yes") if value else text("no")).say(language)
        if isinstance(value, Text):
            return value.say(language, glossary)
        return str(value) if isinstance(value, int) and abs(value) < 10_000 else show(value, language)

    def first_time(sentence: Text) -> bool:
        """Whether the page has not said it yet. Asking counts as saying it."""
        before = len(already)
        already.add(sentence.say(language, glossary))
        return len(already) > before

    already: set[str] = set()
    pages = Environment(
        loader=PackageLoader("igarape.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=said,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["number"] = lambda value, spec="": "—" if value is None else show(value, language, spec)
    pages.tests["numeric"] = is_numeric
    pages.tests["new"] = first_time
    pages.globals["_"] = text
    pages.filters["named"] = lambda label: say(label, language, glossary)
    pages.filters["cell"] = cell
    pages.filters["dates_unbroken"] = dates_unbroken
    pages.filters["day"] = lambda moment: show(datetime.fromisoformat(moment).date(), language)
    return pages.get_template(page).render(language=language, **values)


def dates_unbroken(paragraphs: str) -> Markup:
    """Mark the dates, which a browser would otherwise break at a hyphen.

    >>> print(dates_unbroken("< 2026-09-19"))
    &lt; <time>2026-09-19</time>
    """
    return Markup(re.sub(r"\b\d{4}-\d\d-\d\d\b", r"<time>\g<0></time>", str(escape(paragraphs))))
