import subprocess
import sys

import jsonschema
import pytest

from igarape.core.errors import StudyError
from igarape.storage.workspace import Workspace
from igarape.study.load import bundled_studies, json_schema, load_study, parse_study
from igarape.study.overrides import apply_overrides
from igarape.study.yaml_text import parse_yaml

GOOD = "kind: regression\nsource:\n  path: preços.csv\ntarget: preço\nsplit:\n  method: random\n"


@pytest.fixture
def load(tmp_path):
    def load(content, *overrides):
        file = tmp_path / "rent.yaml"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_study(file, Workspace(tmp_path), overrides).study

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_study_reads_the_same_however_it_was_saved(load, encoding, line_end):
    assert load(GOOD.replace("\n", line_end).encode(encoding)) == load(GOOD)
    assert load(GOOD.replace(" ", "\xa0").encode(encoding)) == load(GOOD)
    assert (load(GOOD).name, load(GOOD).target) == ("rent", "preço")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GOOD + "  tset: 0.2\n", "rent.yaml, line 7: split: 'tset' is not a key here. Did you mean 'test'?"),
        (GOOD.replace("target", "Target"), "line 4: 'Target' is not a key here. Did you mean 'target'?"),
        (
            GOOD.replace("random", "rnadom"),
            "line 6: split.method: 'rnadom' is not a choice here. Did you mean 'random'",
        ),
        (
            GOOD.replace("regression", "regresion"),
            "line 1: kind: there is no kind 'regresion'. Did you mean 'regression'",
        ),
        (GOOD.replace("kind", "knid"), "line 1: 'knid' is not a key here. Did you mean 'kind'?"),
        (GOOD + "  test: 0,2\n", "line 7: split.test: expected a number written with a point"),
        (GOOD.replace("target: preço\n", ""), "target: this key is needed"),
        (GOOD + "target: y\n", "line 7: this is not valid YAML: found duplicate key"),
        (GOOD.replace("  path", "\tpath"), "Indent with spaces"),
        (GOOD.replace("preços.csv", '"C:\\Users\\x.csv"'), "Write a Windows path with /"),
        (GOOD + "name: ../outside\n", "line 7: name:"),
        (GOOD + "description: !!python/object/apply:os.getcwd []\n", "line 7: this is not valid YAML"),
        ("", "a study is a block of keys"),
        ("a: " + "[" * 5000, "nested over 32 deep"),
        ("a: &a [*a]", "over 200,000 values"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9)), "200,000 values"),
        ("#" * 1_000_001, "the limit for a study"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_is_named_with_its_line_and_remedy(load, content, message):
    with pytest.raises(StudyError) as refusal:
        load(content)
    assert message in str(refusal.value)


def test_a_mistake_in_an_override_names_the_override(load):
    with pytest.raises(StudyError, match=r"--set split\.test=2: split\.test: should be less than 1"):
        load(GOOD, "split.test=2")


def test_yaml_keeps_codes_and_words_as_typed():
    assert parse_yaml("[001, 0, -3, no, NA, 2010_1, 1e-4]", "") == ["001", 0, -3, "no", "NA", "2010_1", 1e-4]


def test_overrides_reach_into_blocks_and_lists():
    changed = apply_overrides({"models": ["a", "b"]}, ["models.1=c", "split.test=0.5", "source.separator=|"])
    assert changed == {"models": ["a", "c"], "split": {"test": 0.5}, "source": {"separator": "|"}}


def test_wording_is_no_edit_of_the_model(load):
    assert load(GOOD + "description: Rents\nlanguage: pt-BR\n").definition({}) == load(GOOD).definition({})
    assert load(GOOD + "models: [tree]\n").definition({}) != load(GOOD).definition({})


@pytest.fixture(scope="module")
def schema():
    jsonschema.Draft202012Validator.check_schema(json_schema())
    return jsonschema.Draft202012Validator(json_schema())


@pytest.mark.parametrize("path", bundled_studies().values(), ids=bundled_studies())
def test_a_bundled_study_fits_the_schema_and_survives_being_logged(path, tmp_path, schema):
    study = load_study(path, Workspace(tmp_path)).study
    assert study.name == path.stem
    assert parse_study(study.published()).published() == study.published()
    schema.validate(parse_yaml(path.read_text("utf-8"), path.name))


def test_the_schema_refuses_an_unknown_key(schema):
    with pytest.raises(jsonschema.ValidationError):
        schema.validate({**parse_yaml(GOOD, ""), "tarjet": "y"})


@pytest.mark.parametrize("arguments", [["--help"], ["run", "bad.yaml"], ["predict", "bad.yaml", "bad.yaml"]])
def test_help_and_a_mistyped_study_need_no_heavy_import(tmp_path, arguments):
    (tmp_path / "bad.yaml").write_text(GOOD + "modles: [linear]\n", "utf-8")
    command = [sys.executable, "-X", "importtime", "-m", "igarape", *arguments]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert not imported & {"numpy", "pandas", "pyarrow", "sklearn", "prefect", "mlflow", "great_expectations"}
    assert ran.returncode == (0 if arguments == ["--help"] else 1)
    assert "Traceback" not in ran.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["bad.yaml"]
