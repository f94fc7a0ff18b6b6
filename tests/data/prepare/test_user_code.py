import sys

import pandas as pd
import pytest

from igarape.core.errors import DataError, StudyError
from igarape.data.prepare.user_code import collect
from tests.data.prepare.tables import cells, said

TABLE = pd.DataFrame({"x": [3, 1, 2], "g": ["a", "a", "b"]}, index=[10, 11, 12])


@pytest.fixture
def run(prepare):
    def run(body, step="own.py:step", **options):
        code = {"own.py": f"import pandas as pd\ndef step(table, **given):\n    {body}\n"}
        return prepare(TABLE, f"- python: {step}", code=code, **options)

    return run


def test_siblings_are_collected_and_run_from_their_text(prepare, steps, tmp_path):
    files = {
        "code/own.py": "import json, units.metric\nfrom helpers import Box\n"
        "def step(table):\n    from . import late\n"
        "    return table.assign(y=table.x * Box().factor * units.metric.KILO + late.ONE)\n",
        "code/helpers.py": "from dataclasses import dataclass\n@dataclass\nclass Box:\n    factor: 'int' = 2\n",
        "code/late.py": "ONE = 1\n",
        "code/units/__init__.py": "",
        "code/units/metric.py": "KILO = 1000  # três zeros\n",
    }
    for name, content in (files | {"code/unused.py": ""}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content, "utf-8")
    written = r"- python: .\code\own.py:step"
    code = collect([file for step in steps(written) for file in step.action.code_files()], tmp_path)
    assert code == files
    assert cells(prepare(TABLE, written, code=code).table["y"]) == [6001, 2001, 4001]
    assert cells(prepare(TABLE, written, code=code | {"code/late.py": "ONE = 5"}).table["y"])[0] == 6005
    assert "helpers" not in sys.modules


def test_a_missing_or_broken_file_is_named(steps, tmp_path):
    with pytest.raises(StudyError, match=r"Cannot read .*own\.py"):
        collect(["own.py"], tmp_path)
    (tmp_path / "own.py").write_text("x = 1\ndef step(:\n")
    with pytest.raises(StudyError, match=r"own\.py, line 2"):
        collect(["own.py"], tmp_path)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return table['nope']", r"own\.py, line 3: KeyError: 'nope'"),
        ("raise SystemExit(1)", r"own\.py, line 3: SystemExit"),
        ("table['y'] = 1", "must return a DataFrame, but returned NoneType"),
        ("return pd.concat([table, table], axis=1)", "more than one column named 'x'"),
    ],
)
def test_failures_give_the_file_and_line(run, body, message):
    with pytest.raises(DataError, match=message):
        run(body)


def test_a_mistyped_function_gets_the_nearest(run):
    with pytest.raises(DataError, match="Did you mean 'step'"):
        run("pass", "own.py:stpe")


def test_rows_keep_their_names_and_order_and_drops_are_counted(run):
    prepared = run(
        "return table[table.x >= given['least']].sort_values('x')", "{function: own.py:step, arguments: {least: 2}}"
    )
    assert (list(prepared.table.index), prepared.aligned) == ([10, 12], True)
    assert "Dropped 1 row of 3" in said(prepared)


def test_renumbered_rows_are_not_taken_for_the_input(prepare):
    code = {"own.py": "def step(table): return table.sort_values('x').reset_index(drop=True)"}
    assert not prepare({"x": [2, 1]}, "- python: own.py:step", code=code).aligned


def test_a_grouped_result_keeps_its_keys(run):
    assert run("return table.groupby('g').sum()").table.to_dict("list") == {"g": ["a", "b"], "x": [4, 2]}


def test_results_get_plain_types(run):
    table = run("return table.assign(c=pd.cut(table.x, [1, 9]), n=table.x.astype('Int8').mask(table.x > 2))").table
    assert (cells(table["c"]), cells(table["n"])) == (["(1, 9]", None, "(1, 9]"], [None, 1, 2])


def test_predict_skips_a_function_that_needs_the_target(run):
    assert run("return table[table.y > 0]", "{function: own.py:step, needs: y}", predicting=True).table.equals(TABLE)
    with pytest.raises(DataError, match="under `needs`"):
        run("return table[table.y > 0]", predicting=True)


def test_a_renamed_column_that_a_function_misses_is_named_as_the_file_would_spell_it(prepare):
    code = {"own.py": "def step(table): return table[table['area'] > 0]"}
    with pytest.raises(DataError, match="The file has no column 'Área'"):
        prepare(TABLE, "- rename: {Área: area}\n- python: own.py:step", code=code, predicting=True)
