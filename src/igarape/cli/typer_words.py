"""Typer's own words, in help and in usage errors, in the user's language.

Typer writes most of them without gettext. So what it wrote is matched against the sentences below, and one that
matches none stays in English.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import StringIO
from typing import Any

import typer
from typer._click.exceptions import UsageError
from typer._click.formatting import HelpFormatter
from typer.core import TyperCommand, TyperGroup

from igarape.core.language import user_language
from igarape.core.text import Label, text

# The first that matches is used. A value called `part` is itself looked up.
_SENTENCES = (
    text("Arguments"),
    text("Options"),
    text("Commands"),
    text("{part}  [required]"),
    text("{part}  [default: {value}]"),
    text("Show this message and exit."),
    text("Install completion for the current shell."),
    text("Show completion for the current shell, to copy it or customize the installation."),
    text("Try '{command}' for help."),
    text("Error: {part}"),
    text("Missing command."),
    text("Missing argument {name}."),
    text("No such command {name}. Did you mean {close}?"),
    text("No such command {name}."),
    text("No such option: {name} (Possible options: {close})"),
    text("No such option: {name}"),
    text("Option {name} requires an argument."),
    text("Option {name} does not take a value."),
    text("Got unexpected extra argument(s) ({arguments})"),
    text("Invalid value for {name}: {part}"),
    text("Value error, {value} is not one of {choices}."),
    text("Input should be a valid integer, unable to parse string as an integer"),
    text("Input should be greater than or equal to {least}"),
    text("Input should be less than or equal to {most}"),
    text("file '{path}' does not exist."),
    text("file '{path}' is a directory."),
    text("file '{path}' is not readable."),
    text("dir '{path}' does not exist."),
    text("dir '{path}' is a file."),
    text("dir '{path}' is not readable."),
    text("path '{path}' is not readable."),
)


def translated(said: str) -> Label:
    """Return the sentence that Typer wrote as `Text`, or as it is if it is none of those known.

    >>> translated("Error: No such option: --form").say("pt-BR")
    'Erro: Não existe a opção --form'
    """
    for template in (sentence.template for sentence in _SENTENCES):
        pattern = re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.*?)", re.escape(template))
        if found := re.fullmatch(pattern, said):
            values = {name: translated(each) if name == "part" else each for name, each in found.groupdict().items()}
            return text(template, **values)
    return said


class _Formatter(HelpFormatter):
    def write_usage(self, prog: str, args: str = "", prefix: str | None = None) -> None:
        super().write_usage(prog, args, prefix or f"{text('Usage:')} ")

    def write_heading(self, heading: str) -> None:
        super().write_heading(str(translated(heading)))

    def write_dl(self, rows: Iterable[tuple[str, str]], *arguments: Any, **options: Any) -> None:
        super().write_dl([(term, str(translated(meaning))) for term, meaning in rows], *arguments, **options)


class _Context(typer.Context):
    def make_formatter(self) -> HelpFormatter:
        if user_language() == "en":
            return super().make_formatter()
        return _Formatter(width=self.terminal_width, max_width=self.max_content_width)


class Command(TyperCommand):
    """A subcommand whose help follows the user's language."""

    context_class = _Context


class Group(TyperGroup):
    """The command itself. The usage errors of its subcommands also pass through it."""

    context_class = _Context

    def make_context(self, *arguments: Any, **options: Any) -> Any:
        with _translating_usage_errors():
            return super().make_context(*arguments, **options)

    def invoke(self, ctx: Any) -> Any:
        with _translating_usage_errors():
            return super().invoke(ctx)


@contextmanager
def _translating_usage_errors() -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        if user_language() == "en":
            raise
        error.show(shown := StringIO())
        for line in shown.getvalue().splitlines():
            typer.echo(str(translated(line)), err=True)
        raise typer.Exit(error.exit_code) from error
