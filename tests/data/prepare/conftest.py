import pandas as pd
import pytest

from igarape.data.prepare.apply import apply_steps
from igarape.data.prepare.settings import Step
from igarape.study.yaml_text import parse_yaml


@pytest.fixture(scope="session")
def steps():
    return lambda written: [Step.model_validate(step) for step in parse_yaml(written, "steps")]


@pytest.fixture(scope="session")
def prepare(steps):
    """Apply steps written as YAML, and see to it that the caller's table is left as it was."""

    def run(table, written, **options):
        table = pd.DataFrame(table)
        untouched = table.copy()
        prepared = apply_steps(table, steps(written), **{"lookup_tables": {}, "code": {}, **options})
        pd.testing.assert_frame_equal(table, untouched)
        assert {str(dtype).partition("[")[0] for dtype in prepared.table.dtypes} <= TYPES
        return prepared

    return run


TYPES = {"float64", "int64", "bool", "str", "datetime64"}
