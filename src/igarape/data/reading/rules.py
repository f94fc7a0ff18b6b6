"""What is known of each column before its cells are read: from the settings, and from training."""

from dataclasses import replace

from igarape.core.errors import DataError, nearest
from igarape.core.names import find_column
from igarape.core.text import text
from igarape.data.reading.raw_table import ColumnFormat, Request
from igarape.data.reading.stacking import Spellings


def start_rules(spellings: Spellings, request: Request, file: str) -> dict[str, ColumnFormat]:
    """Return a rule for each column that is to be read."""
    settings = request.settings
    by_spelling = {spelling: name for name, headers in spellings.items() for spelling in headers}

    def named(name: str, key: str) -> str | None:
        found = find_column(name, spellings) or find_column(name, by_spelling)
        if found is None and not request.predicting:
            raise DataError(
                text(
                    "{file}: '{key}' names a column '{name}', which is not there. {hint}",
                    file=file,
                    key=key,
                    name=name,
                    hint=nearest(name, spellings),
                )
            )
        return found if found in spellings else by_spelling.get(found or "")

    rules = {name: _common_rule(name, headers, request) for name, headers in spellings.items()}
    for name, marks in settings.missing.items() if isinstance(settings.missing, dict) else ():
        if column := named(name, "missing"):
            rules[column] = replace(rules[column], missing=[*rules[column].missing, *marks], guess_missing=False)
    for name, kind in settings.types.items() if request.insists("types") else ():
        if column := named(name, "types"):
            rules[column].type, rules[column].format = ("date", kind) if "%" in kind else (kind, None)
    if not settings.columns:
        return rules
    chosen = {named(name, "columns") for name in (*settings.columns, *settings.above, settings.file_column) if name}
    return {name: rule for name, rule in rules.items() if name in chosen}


def _common_rule(name: str, headers: list[str], request: Request) -> ColumnFormat:
    """Start from what training settled, if anything, and apply the settings that are about every column."""
    settings = request.settings
    rule = replace(request.rules.get(name, ColumnFormat()), aliases=[header for header in headers if header != name])
    if request.insists("decimal", "thousands"):
        rule.decimal = settings.decimal_mark
    if request.insists("day_first"):
        rule.day_first = settings.day_first
    if request.insists("zero"):
        rule.zero = settings.zero
    if request.insists("missing") and isinstance(settings.missing, list):
        rule.missing = [*rule.missing, *settings.missing]
        rule.guess_missing &= request.predicting
    return rule
