"""Opening models of version 1, in which skops stored our objects under their classes' paths."""

import json
import re
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import numpy as np

_SCHEMA = "schema.json"


def from_version_1(data: bytes, mark: str) -> bytes:
    """Return the archive with each object of ours as a tuple of the mark, a tag and its attributes.

    The tag is the name that the class had then, in lower case with hyphens: `QTable` gives `q-table`.
    """

    def tagged(node: dict[str, Any]) -> dict[str, Any]:
        if node.get("__loader__") != "ObjectNode" or not str(node.get("__module__")).startswith("igarape."):
            return node
        tag = re.sub("(?<!^)(?=[A-Z])", "-", node["__class__"]).lower()
        texts = [_builtin("str", "JsonNode", json.dumps(each)) | {"is_json": True} for each in (mark, tag)]
        return node | _builtin("tuple", "TupleNode", [*texts, node["content"]])

    buffer = BytesIO()
    with ZipFile(BytesIO(data)) as old, ZipFile(buffer, "w") as new:
        for name in old.namelist():
            new.writestr(
                name, json.dumps(json.loads(old.read(name), object_hook=tagged)) if name == _SCHEMA else old.read(name)
            )
    return buffer.getvalue()


def upgraded(tag: str, state: dict[str, Any], mark: str) -> dict[str, Any]:
    """Return an object's attributes of version 1 as they are now. Those that were added since have defaults."""
    state = dict(state)
    if tag == "study-model":
        del state["format"], state["kind"]
        state |= {"schema_json": state.pop("settled_json"), "lookup_tables": state.pop("sides")}
    if tag == "regressor" and (margin := state.pop("margin")) is not None:  # one width for all rows
        state["interval"] = mark, "interval", {"quantiles": np.array([[-margin], [margin]])}
    return state


def _builtin(name: str, loader: str, content: Any) -> dict[str, Any]:
    return {"__class__": name, "__module__": "builtins", "__loader__": loader, "content": content}
