"""Fingerprints that tell whether something changed. They guard against accidents, not forgery, and so can be fast."""

import hashlib
import json
from pathlib import Path
from typing import Any

from xxhash import xxh3_128


def digest_of_stream(stream: Any) -> str:
    return hashlib.file_digest(stream, xxh3_128).hexdigest()


def digest_of_file(path: Path) -> str:
    with path.open("rb") as stream:
        return digest_of_stream(stream)


def digest_of_value(value: Any) -> str:
    """The order of keys counts, as it does in a study's `features`."""
    return xxh3_128(json.dumps(value).encode()).hexdigest()
