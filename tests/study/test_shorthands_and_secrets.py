"""What `--set` keeps, and what messages and stored studies do with secrets."""

import json

import pytest

from igarape.core.errors import StudyError
from igarape.storage.workspace import Workspace
from igarape.study.load import load_study, parse_study, stored_study

STUDY = {"name": "s", "kind": "regression", "source": {"path": "a.csv"}, "target": "y"}


def test_a_key_that_is_set_inside_a_shorthand_keeps_its_value(tmp_path):
    (file := tmp_path / "s.yaml").write_text(json.dumps(STUDY | {"split": "random", "validation": 3}))
    study = load_study(file, Workspace(tmp_path), ["split.test=0.3", "validation.method=kfold"]).study
    assert (study.split.method, study.split.test, study.validation.folds) == ("random", 0.3, 3)
    study = load_study(file, Workspace(tmp_path), ["validation=10", "validation.method=kfold"]).study
    assert study.validation.folds == 10
    with pytest.raises(StudyError, match="would be lost"):
        load_study(file, Workspace(tmp_path), ["target.name=x"])


@pytest.mark.parametrize("name", ["accessKey", "clientSecret", "authkey", "chave"])
def test_a_secret_is_refused_in_a_study_and_a_model_that_holds_one_still_opens(name):
    document = STUDY | {"source": {"url": f"https://example.org/a.csv?{name}=hunter2&uf=AM"}}
    with pytest.raises(StudyError, match="looks like a secret"):
        parse_study(document)
    assert stored_study(json.dumps(document), "s").source.url.endswith("=${IGARAPE_TOKEN}&uf=AM")


@pytest.mark.parametrize("shape", [lambda url: [url], lambda url: {url: None}, lambda url: {"failure": [url]}])
def test_a_misplaced_webhook_is_not_repeated(shape):
    with pytest.raises(StudyError, match="give an address") as refusal:
        parse_study(STUDY | {"notify": shape("https://example.org/hunter2")})
    assert "hunter2" not in str(refusal.value)
