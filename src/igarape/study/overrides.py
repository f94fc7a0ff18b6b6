"""`--set a.b=VALUE`."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from igarape.core.errors import StudyError
from igarape.core.text import text
from igarape.study.yaml_text import parse_yaml


def apply_overrides(document: dict[str, Any], overrides: Sequence[str]) -> dict[str, Any]:
    """Return a copy of `document` with each `KEY=VALUE` set. A number in the key is a position in a list, from 0.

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
        changed = _with(changed, key.strip().split("."), value, override)
    return changed


def _with(block: Any, path: list[str], value: Any, override: str) -> Any:
    if not path:
        return value
    key, *rest = path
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
        block[int(key)] = _with(block[int(key)], rest, value, override)
        return block
    mapping = block if isinstance(block, dict) else {}
    return {**mapping, key: _with(mapping.get(key), rest, value, override)}
