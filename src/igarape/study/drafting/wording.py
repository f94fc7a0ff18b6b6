"""A drafted study as commented YAML."""

import json
import re
import textwrap
from typing import Any

from igarape.core.language import user_language
from igarape.core.shell import command_line
from igarape.core.text import Label, Text, text
from igarape.data.reading.read import Reading
from igarape.kinds import kinds
from igarape.study.drafting.choices import Draft

SCHEMA_FILE = "study.schema.json"
_PLAIN = re.compile(r"(?!(true|false|null|yes|no|on|off|y|n)$)([^\W\d]|\.\./)[\w./-]*", re.I)
_MOST_LISTED = 12


def write_out(draft: Draft, reading: Reading, file_name: str) -> str:
    keys = dict(draft.keys)
    source, checks = keys.pop("source"), keys.pop("checks")
    command = f"igarape run {command_line(file_name)}"
    other_language = "pt-BR" if user_language() == "en" else "en"
    blocks = [
        [
            f"# yaml-language-server: $schema={SCHEMA_FILE}",
            *_comment(text("Drafted from {n:row|rows}. Run it with: {command}", n=len(reading.table), command=command)),
            *_entries({name: keys.pop(name) for name in ("name", "kind")}, draft),
            _offer("description", text("The question that this study answers.")),
            _offer("language", other_language, text("the report's language; left out, the computer's")),
        ],
        _source(source, reading),
        [*_entries(keys, draft), *_suggestions(draft, reading)],
        [
            *_comment(text("Inferred from today's data, with wide margins. Tighten them to what you know must hold.")),
            *_comment(text("Remove 'on_fail: warn' from those that should stop a run.")),
            "checks:",
            *(f"  - {_flow(check)}" for check in checks),
        ],
        [_offer("schedule", '"0 6 * * *"', text("with `igarape up`, rerun every day at 06:00"))],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _source(source: dict[str, Any], reading: Reading) -> list[str]:
    lines = ["source:", *(f"  {key}: {_flow(value)}" for key, value in source.items())]
    credits = {"citation": text("Who published the data"), "licence": text("Its terms of use")}
    lines += [f"  {_offer(key, hint)}" for key, hint in credits.items() if key not in source]
    for title, said in ((text("How it was read:"), reading.decisions), (text("To look at:"), reading.findings)):
        if said:
            lines += _comment(title, "  ")
            lines += [line for sentence in said[:_MOST_LISTED] for line in _comment(f"- {sentence}", "  ")]
    return lines


def _entries(keys: dict[str, Any], draft: Draft) -> list[str]:
    return [
        line for key, value in keys.items() for line in (*_comment(draft.reasons.get(key, "")), *_entry(key, value))
    ]


def _entry(key: str, value: Any) -> list[str]:
    if key == "prepare" and isinstance(value, list) and value:
        return ["prepare:", *(f"  - {_flow(step)}" for step in value)]
    return [f"{key}: {_flow(value)}"]


def _suggestions(draft: Draft, reading: Reading) -> list[str]:
    fields = kinds()[draft.keys["kind"]].study.model_fields.keys() - draft.keys.keys()
    others = [name for name in reading.table if name not in (draft.keys.get("target"), draft.keys.get("time"))]
    lines = []
    if "horizon" in draft.keys:
        amounts = [name for name in others if reading.table[name].dtype.kind == "f" and "prepare" not in draft.keys]
        hints = {
            "holidays": ("BR", text("if the series follows them; BR-AM adds a state's")),
            "thresholds": ("[100]", text("for the chance of passing a value")),
            "incomplete": ("1", text("if the latest period is not yet fully reported")),
            "total": ("false" * ("group" in draft.keys), text("if the series do not add up, as temperatures do not")),
            "past": (_flow(amounts[:3]) * bool(amounts), text("other columns to learn from")),
        }
        lines += [_offer(key, value, why) for key, (value, why) in hints.items() if value and key in fields]
    if "features" in fields:
        why = text("Every usable column is a feature. Leave out those not yet known when you would predict.")
        lines += [*_comment(why), _offer("features", _flow(others[:_MOST_LISTED])), _offer("exclude", "[]")]
    if "positive" in fields and "target" in draft.keys and reading.table[draft.keys["target"]].nunique() == 2:
        rarer = reading.table[draft.keys["target"]].value_counts().index.tolist()[-1]
        lines.append(_offer("positive", _flow(rarer), text("the class that precision and recall are about")))
    if "labels" in fields and "target" in draft.keys:
        label = f"{{{_flow(draft.keys['target'])}: {text('Its name (unit)')}}}"
        lines.append(_offer("labels", label, text("what the report calls a column")))
    return lines


def _offer(key: str, value: Label, why: Text | None = None) -> str:
    """Return a key that is commented out, for the user to take up."""
    return f"# {key}: {value}" + (f"   # {why}" if why else "")


def _flow(value: Any) -> str:
    """Write a value on one line. Text that YAML could take for anything else goes between quotes."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, str) and _PLAIN.fullmatch(value):
        return value
    written = json.dumps(value, ensure_ascii=False, default=str)
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08x}" for letter in written)


def _comment(sentence: Label, indent: str = "") -> list[str]:
    plain = "".join(letter if letter.isprintable() else " " for letter in str(sentence))
    return textwrap.wrap(
        plain, 118, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}#   ", break_long_words=False
    )
