"""The examples in docstrings run."""

import doctest
from importlib import import_module

import pytest

from tests.paths import ROOT

WITH_EXAMPLES = [
    ".".join(file.relative_to(ROOT / "src").with_suffix("").parts).removesuffix(".__init__")
    for file in sorted((ROOT / "src").rglob("*.py"))
    if ">>> " in file.read_text("utf-8")
]


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_the_examples_hold(module):
    result = doctest.testmod(import_module(module))
    assert result.attempted and not result.failed
