"""Divisions by zero and other results that are no number."""

import json

import numpy as np
import pandas as pd
import pytest

from igarape.study.yaml_text import parse_yaml
from tests.paths import CASES

ROWS = {"a": [0, 3, 3], "b": [0, 0, 4]}


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("CASE WHEN a / b > 0.5 THEN 1 ELSE 0 END", [None, None, 1]),
        ("least(a / b, 1)", [None, None, 0.75]),
        ("coalesce(a / b, 0)", [0, 0, 0.75]),
        ("a / b IS NULL", [1, 1, 0]),
        ("a // b", [None, None, 0]),
        ("coalesce(a % b, -1)", [-1, -1, 3]),
        ("sqrt(b - 3) > 0", [None, None, 1]),
        ("if(ln(b) < 9, 1, 0)", [None, None, 1]),
        ("(b - 3) ** 0.5 > 0", [None, None, 1]),
        ("cast(if(b = 0, 'nan', '2') AS double) > 1", [None, None, 1]),
        ("1 / (1 / (1 / (1 / b)))", [None, None, 4]),
    ],
)
def test_it_is_unknown_where_it_arises(prepare, expression, expected):
    prepared = prepare(ROWS, f'- derive: {{y: "{expression}"}}')
    np.testing.assert_array_equal(prepared.table["y"], np.array(expected, float))
    assert [finding.code for finding in prepared.findings] == ["not-finite"]
    assert "in 2 rows" in str(prepared.findings[0])


@pytest.mark.parametrize(
    "expression", ["CASE WHEN b > 0 THEN a / b END", "if(b = 0, 0, a // b)", "b > 0 AND a / b > 0", "a / nullif(b, 0)"]
)
def test_a_guarded_division_has_no_finding(prepare, expression):
    assert prepare(ROWS, f'- derive: {{y: "{expression}"}}').findings == []


def test_a_filter_does_not_keep_it(prepare):
    prepared = prepare(ROWS, "- filter: a / b > 0.5")
    assert prepared.table.index.tolist() == [2]
    assert prepared.findings[0].code == "not-finite"


def test_zero_over_zero_case(prepare):

    folder = CASES / "zero-over-zero"
    steps = parse_yaml((folder / "study.yaml").read_text("utf-8"), "study")["prepare"]
    prepared = prepare(pd.read_csv(folder / "tests.csv"), json.dumps(steps))
    untested = prepared.table.query("tests == 0")
    assert len(untested) == 12 and untested[["level", "capped"]].isna().all(axis=None)
    assert (untested["filled"] == 0).all()
    assert ["in 12 rows" in str(finding) for finding in prepared.findings] == [True] * 3
