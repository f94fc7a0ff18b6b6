"""Finding English in what should be Portuguese."""

import re
from functools import cache

from bs4 import BeautifulSoup

from igarape.core.labels import worded
from igarape.study.load import json_schema

_FUNCTION_WORDS = """
about above after again against already also although always an and another any are at be because been before being
below between both but by can cannot could did does each either else every few fewer first from had has have her here
how however if instead into is it its itself just least less many may more most much must neither never next
nor not nothing now of off on once one only or other others our out over own rather same several shall should
since still such than that the their them then there these they this those though three through to too two under
unless until up upon very was we were what when where whether which while who whose why will with within without would
yet you your
"""
_COMMON_WORDS = """
add added answer argument arguments average baseline best better champion changed check checks choose chosen column
columns command commands could day days default empty error expected failed file files findings folder found give given
help higher hour hours invalid kept largest left line lines made missing model month months name need
needed needs new number numbers option options outside passed please predicted prediction predictions ran report
required reused row rows run runs score scores show shown stage step study table training tried trying unknown usage
used using value values version warning week weeks worse write wrong wrote year years
"""
WORDS = frozenset((_FUNCTION_WORDS + _COMMON_WORDS).split())
"""Left out are those that are also Portuguese (a, as, do, for, no, some, use), and the keys, values and output columns
that Portuguese sentences name without quotes (all, in, known, last, lower, none)."""

_TYPED = re.compile(
    r"""(?<!\w)'[^'\n]*'(?!\w) | "[^"\n]*" | “[^”\n]*” | `[^`\n]*`  # quoted
    | \bigarape\ [a-z]+ | (?<!\w)--?[a-z][\w-]*  # commands and options
    | \S*\d-\w\S* | \b[0-9a-f]{32}\b | CASE\ WHEN | [Oo]ne-hot  # values such as 2013-now, run ids, SQL and a loanword
    | ^[\d/]+\ [\d:]+\ [A-Z]+\ mlflow.*  # MLflow's own log, since the tests type --verbose
    | <[^<>\n]*>  # the types in Typer's help
    | \S*\w[_./\\=]+\w\S*  # paths, addresses, dotted keys and identifiers
    """,
    re.VERBOSE,
)


@cache
def _keys():
    """A study's key as it is typed, with its colon and the start of its value."""
    keys = {key for block in json_schema()["$defs"].values() for key in block.get("properties", ())}
    return re.compile(rf"(?:^|(?<=[#{{(,:]\s)|(?<=[{{(])|(?<=\s\s)|(?<=- ))(?:{'|'.join(keys)}):(?: \S+)?")


def english_in(said, own=()):
    """Return the lines that have English words, each after those words. `own` are the user's names and citations."""
    for name in sorted(filter(None, own), key=len, reverse=True):
        said = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", "…", said) if name in said else said
    found = []
    for line in said.splitlines():
        words = re.findall(r"[^\W\d_]+", _keys().sub(" ", _TYPED.sub("…", line)).lower())
        if english := sorted(WORDS.intersection(words)):
            found.append(f"{english}: {line.strip()}")
    return list(dict.fromkeys(found))


def page_text(html):
    """Return what a reader sees or hears of a page, a line for each piece, without its code."""
    page = BeautifulSoup(html, "html.parser")
    for element in page.select("style, script, code, pre"):
        element.decompose()
    spoken = [element[name] for name in ("alt", "title", "aria-label") for element in page.select(f"[{name}]")]
    return "\n".join(" ".join(piece.split()) for piece in [*page.stripped_strings, *spoken])


def own_words(result):
    """Return what a run's study and data are called, which nobody translates: names, values and credits."""
    study = result.job.study
    words = {
        study.name,
        *(
            worded(each, "pt-BR")
            for source in study.sources().values()
            for each in (source.citation, source.licence)
            if each
        ),
    }
    for name in {"ingest/source", "prepare/table"}.intersection(result.tables()):
        table = result.table(name)
        words |= {*table, *table.select_dtypes(exclude=["number", "datetime", "datetimetz"]).head(5000).stack()}
    return {" ".join(word.split()) for word in words if isinstance(word, str)}
