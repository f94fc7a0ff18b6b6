import os

import pytest

from igarape.core.errors import StudyError
from igarape.storage.workspace import Workspace
from igarape.study.load import load_study, parse_study
from igarape.study.reserved import unreserved

RESERVED = ["CON", "nul", "Com1", "LPT9", "aux.x", "prn .a.b", "rio.", "rio ", "con.", "index.html"]


def load(folder, name):
    study = f'kind: regression\nname: "{name}"\ntarget: y\nsource: {{path: a.csv}}\n'
    (folder / "s.yaml").write_text(study, "utf-8")
    return load_study(folder / "s.yaml", Workspace(folder)).study


@pytest.mark.parametrize("name", RESERVED)
def test_a_reserved_name_is_refused_with_one_that_works(tmp_path, name):
    with pytest.raises(StudyError, match=rf"s\.yaml, line 2: name: .* 'name: {unreserved(name)}'"):
        load(tmp_path, name)
    assert load(tmp_path, unreserved(name)).name == unreserved(name)


@pytest.mark.parametrize("name", ["contas", "com10", "aux-x", "x.aux", "con 1", "null"])
def test_a_name_that_only_looks_reserved_is_taken(tmp_path, name):
    assert load(tmp_path, name).name == name


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such folders")
@pytest.mark.parametrize("name", ["aux", "rio."])
def test_a_study_that_has_run_under_a_reserved_name_still_opens(tmp_path, name):
    (tmp_path / "mlruns" / name).mkdir(parents=True)
    assert parse_study(load(tmp_path, name).published()).name == name
