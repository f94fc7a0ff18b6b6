from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from igarape.storage.manifest import Manifest
from igarape.storage.outputs import StageStore
from tests.tables import to_bytes

MANIFEST = Manifest(
    "split", ["prepare/*"], {"prepare/table.parquet": "1"}, {"split": {"test": 0.2}}, {"igarape": "a"}, {"numpy": "2"}
)


@pytest.fixture
def store(tmp_path):
    return StageStore(str(tmp_path / "dados [2024]"))


def keep(store, manifest):
    with store.scratch(manifest.stage) as folder:
        (folder / "a.bin").write_bytes(b"rows")
        outputs = store.commit(manifest, folder)
    store.remember(manifest)
    return outputs


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"settings": {"split": {"test": 0.5}}}, "settings changed: split.test"),
        ({"inputs": {"prepare/table.parquet": "2"}}, "inputs changed: prepare/table.parquet"),
        ({"code": {"igarape": "a", "steps.py": "b"}}, "code changed: steps.py"),
        ({"libraries": {"numpy": "3"}}, "libraries changed: numpy"),
    ],
)
def test_any_change_gives_another_key_and_is_named(store, change, reason):
    outputs, changed = keep(store, MANIFEST), replace(MANIFEST, **change)
    assert store.find(MANIFEST) == outputs
    assert store.find(changed) is None
    assert str(changed.differences(store.last("split"))) == reason


@pytest.mark.parametrize("name", ["a.bin", "manifest.json"])
@pytest.mark.parametrize("content", [None, b"", b"rowz", b"[]", b"{}"])
def test_a_damaged_output_is_not_found(store, tmp_path, name, content):
    keep(store, MANIFEST)
    file = next(tmp_path.rglob(name))
    file.unlink() if content is None else file.write_bytes(content)
    assert store.find(MANIFEST) is None


def test_a_stage_that_fails_leaves_nothing(store, tmp_path):
    with pytest.raises(KeyboardInterrupt), store.scratch("split") as folder:
        (folder / "a.bin").write_bytes(b"ro")
        raise KeyboardInterrupt
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_pruning_keeps_the_latest_of_each_lane(store):
    newer, tried = replace(MANIFEST, inputs={}), replace(MANIFEST, settings={})
    keep(store, MANIFEST), keep(store, newer), keep(replace(store, lane="experiment"), tried)
    store.prune()
    assert [bool(store.find(manifest)) for manifest in (MANIFEST, newer, tried)] == [False, True, True]


def test_equal_tables_give_equal_bytes_however_they_were_pieced_together():
    whole = pd.DataFrame({"name": [f"n{n}" for n in range(300_000)], "x": np.arange(300_000.0)})
    assert to_bytes(pd.concat([whole[:1234].copy(), whole[1234:].copy()], ignore_index=True)) == to_bytes(whole)
