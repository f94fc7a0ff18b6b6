import json
import os
from dataclasses import fields, is_dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
import skops.io

from igarape.core.errors import IgarapeError
from igarape.lifecycle.model import open_stored
from igarape.storage.codec import CLASSES, FORMAT, dumps, loads
from tests.ml.supervised.studies import simulated, train


def test_a_foreign_function_is_refused_even_inside_a_trusted_partial():
    with pytest.raises(IgarapeError, match="basename"):
        loads(dumps(partial(os.path.basename)))


def test_skops_sees_no_class_of_ours():
    trained = train(simulated("regression"), "regression", models="linear")
    data = dumps(trained.fit.predictor)
    assert not [name for name in skops.io.get_untrusted_types(data=data) if "igarape" in name]
    assert b"igarape." not in ZipFile(BytesIO(data)).read("schema.json")
    assert loads(data).predict(trained.test).table.equals(trained.predict(trained.test))


def test_packed_values_and_trees_come_back_as_they_were():
    values = {"a": [1, 1.0, True, None, "é", float("inf"), 2**70], (1, "b"): ({"dict": [], "tuple": ()}, [()]), 3: -0.0}
    assert repr(loads(dumps([values, np.arange(2)]))) == repr([values, np.arange(2)])
    trained = train(
        simulated("classification").assign(y=lambda rows: rows.index % 3),
        "classification",
        models={"boosting": {"max_iter": 40}},
    )
    data = dumps(trained.fit.predictor)
    assert len(ZipFile(BytesIO(data)).namelist()) < 100
    assert loads(data).predict(trained.test).table.equals(trained.predict(trained.test))


def test_a_newer_format_is_refused_before_anything_in_it_is_read():
    with ZipFile(buffer := BytesIO(), "w") as archive:
        archive.comment = b"%d" % (FORMAT + 1)
    with pytest.raises(IgarapeError, match="newer Igarapé"):
        loads(buffer.getvalue())


def test_an_unmarked_class_cannot_be_stored():
    with pytest.raises(TypeError, match="Mark it"):
        dumps({"error": IgarapeError()})


def test_no_tag_or_attribute_of_the_format_changes_unnoticed():
    """A new attribute with a default only needs adding to the file. Any other change needs a migration."""
    open_stored(dumps(None))
    found = {tag: [each.name for each in fields(cls)] if is_dataclass(cls) else None for tag, cls in CLASSES.items()}
    assert found == json.loads(Path(__file__).with_name(f"format-{FORMAT}.json").read_text("utf-8"))
