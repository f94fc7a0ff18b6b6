"""`--set a.b=VALUE`."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import partial
from typing import Any

from igarape.core.errors import StudyError
from igarape.core.text import text
from igarape.study.yaml_text import parse_yaml


def apply_overrides(
    document: dict[str, Any], overrides: Sequence[str], in_full: Callable[[dict[str, Any], str], Any] = dict.get
) -> dict[str, Any]:
    """Return a copy of `document` with each `KEY=VALUE` set. A number in the key is a position in a list, from 0.

    `in_full` gives one of a document's keys with its shorthands spelt out, such as `split: random`.

    >>> apply_overrides({"split": {"seed": 1}}, ["split.test=0.5", "source.separator=,"])
    {'split': {'seed': 1, 'test': 0.5}, 'source': {'separator': ','}}
    """
    changed = deepcopy(document)
    for override in overrides:
        key, equals, written = override.partition("=")
        if not equals or not key.strip():
            raise StudyError(
                text("--set {override}: expected KEY=VALUE, as in --set split.test=0.3", override=override)
            )
        # A lone mark such as , or | is a separator or a sign, though YAML gives it a meaning of its own.
        value = written if len(written) == 1 and not written.isalnum() else parse_yaml(written, f"--set {key}")
        top, *rest = key.strip().split(".")
        changed[top] = _with(changed.get(top), rest, value, override, partial(in_full, changed, top))
    return changed


def _with(block: Any, path: list[str], value: Any, override: str, in_full: Callable[[], Any]) -> Any:
    if not path:
        return value
    key, *rest = path

    def inner() -> Any:
        whole = in_full()
        parts = {str(at): part for at, part in enumerate(whole)} if isinstance(whole, list) else whole
        return parts.get(key) if isinstance(parts, dict) else None

    if isinstance(block, list):
        if not key.isdecimal() or int(key) >= len(block):
            raise StudyError(
                text(
                    "--set {override}: '{key}' is no position in a list of {n}. Count from 0.",
                    override=override,
                    key=key,
                    n=len(block),
                )
            )
        block[int(key)] = _with(block[int(key)], rest, value, override, inner)
        return block
    if not isinstance(block, dict) and block not in (None, key) and not isinstance(block := in_full(), dict):
        raise StudyError(
            text(
                "--set {override}: the study has one value where '{key}' would go, which would be lost. Set the whole "
                "block, between braces.",
                override=override,
                key=key,
            )
        )
    mapping = block if isinstance(block, dict) else {}
    return {**mapping, key: _with(mapping.get(key), rest, value, override, inner)}
