"""Someone who reads only Portuguese meets no English, and a program meets no Portuguese."""

import json
import os
import re
import subprocess
import sys
from functools import partial
from pathlib import Path
from unittest.mock import patch

import pytest
from typer.main import get_command

import igarape
from igarape.cli.main import app
from igarape.core.text import translations
from igarape.kinds import kinds
from igarape.pipeline.failures import in_plain_words
from igarape.pipeline.job import Services
from igarape.study.load import load_study
from tests.end_to_end.tables import line, rows_to_predict
from tests.english import english_in, own_words, page_text

pytestmark = pytest.mark.usefixtures("no_figures")
EVERY_HELP = """
from igarape.cli.main import app
from typer.main import get_command
for name in ["", *get_command(app).commands]:
    app([*name.split(), "--help"], prog_name="igarape", standalone_mode=False)
"""
STUDY = "kind: regression\nsource: {path: dados.csv}\ntarget: y\nmodels: [linear]\nlanguage: pt-BR\n"
in_english = partial(patch.dict, os.environ, IGARAPE_LANGUAGE="en")


@pytest.fixture(autouse=True)
def portuguese(monkeypatch):
    monkeypatch.setenv("IGARAPE_LANGUAGE", "pt-BR")


@pytest.fixture
def aluna(user):
    line(80).to_csv(user.root / "dados.csv", index=False)
    (user.root / "estudo.yaml").write_text(STUDY)
    return user


def without_values(template):
    return re.sub(r"\{\w+:([^{}|]*)\|([^{}]*)\}", r"\2", re.sub(r"\{\w+(![rs])?(:[^{}|]*)?\}", "…", template))


def test_the_detector_catches_english_and_passes_what_is_typed():
    for english in ("Wrote a.csv", "Erro: it failed", "3 rows", "  model  metric", "O campeão's loss is 3", "Usage: x"):
        assert english_in(english), english
    typed = "Digite igarape run --from train em data/the.csv, com 'the first' ou `all`.\n  model: linear  # ou não"
    assert english_in(typed) == [] and english_in("De: The Book of All", own=["The Book of All"]) == []
    sentences = [each for each in map(without_values, translations("pt-BR")) if len(re.findall(r"\w+", each)) > 4]
    assert sum(bool(english_in(each)) for each in sentences) > 0.98 * len(sentences)


def test_no_translation_keeps_english_words():
    found = english_in("\n".join(map(without_values, translations("pt-BR").values())))
    assert not found, "\n".join(found)


def test_the_help_of_every_command():
    """In a process of its own, since help is worded when the command loads. It follows the computer's language."""
    environment = os.environ | {"IGARAPE_LANGUAGE": "", "LC_ALL": "pt_BR.UTF-8", "PYTHONUTF8": "1"}
    said = subprocess.check_output([sys.executable, "-c", EVERY_HELP], env=environment, encoding="utf-8")
    commands = get_command(app).commands
    assert said.count("Uso: igarape") == len(commands) + 1
    found = english_in(re.sub(rf"(?m)^  ({'|'.join(commands)}) ", "", said))
    assert not found, "\n".join(found)


def test_the_commonest_errors(aluna):
    """Each is a command, the lines that replace or join those of the study, and a word that the message must have."""
    (aluna.root / "vazio.csv").write_text("")
    (aluna.root / "quebrado.xlsx").write_bytes(b"PK\x03\x04" + bytes(40))
    (aluna.root / "torto.yaml").write_text("kind: regression\n  target: [y\n")
    run = "run estudo.yaml --to features"
    mistakes = [
        ("rnu", "", "'run'"),
        ("run", "", "--help"),
        ("run estudo.yaml --form train", "", "--from"),
        ("run estudo.yaml --to treino", "", "'train'"),
        ("predict estudo.yaml --top dez", "", "--top"),
        ("predict estudo.yaml sumiu.csv", "", "sumiu.csv"),
        ("run sumiu.yaml", "", "sumiu.yaml"),
        ("run torto.yaml", "", "torto.yaml"),
        (run, "kind: regresion", "'regression'"),
        (run, "targett: y", "'target'"),
        (run, "target:", "target"),
        (run, "models: [linaer]", "'linear'"),
        (run, "split: {test: 20%}", "test"),
        (run, "schedule: {cron: 99 6 * * *}", "99"),
        (f"{run} --set split.test", "", "split.test"),
        (run, "source: {path: sumiu.csv}", "sumiu.csv"),
        (run, "target: yy", "'yy'"),
        (run, "checks: [{column: x, max: -1000}]", "dados.csv"),
        (run, "prepare: [{filter: z > 1}]", "z"),
        ("read vazio.csv", "", "vazio.csv"),
        ("read quebrado.xlsx", "", "quebrado.xlsx"),
        ("read dados.csv -o dados.csv", "", "dados.csv"),
        ("read dados.csv -o dados.doc", "", "dados.doc"),
        ("new dados.csv --target yy -o novo.yaml", "", "'yy'"),
        ("new dados.csv --target y -o estudo.yaml", "", "--force"),
        ("init dados.csv/pasta", "", "dados.csv"),
        ("predict estudo.yaml dados.csv", "", "igarape run"),
        ("promote estudo.yaml", "", "igarape run"),
        ("table estudo.yaml nada", "", "estudo"),
    ]
    found = []
    for command, edit, word in mistakes:
        kept = [each for each in STUDY.splitlines() if each.partition(":")[0] != edit.partition(":")[0]]
        (aluna.root / "estudo.yaml").write_text("\n".join([*kept, edit]))
        said = aluna.types(*command.split())
        assert said.status and word in said.err, (command, edit, said.text)
        # The usage line and the arguments' names were worded when this process loaded the command.
        found += english_in(re.sub("^Uso: .*", "", said.err), own=[str(aluna.root)])
    assert not found, "\n".join(found)


def test_the_operating_systems_errors(tmp_path):
    with pytest.raises(IsADirectoryError) as raised:
        tmp_path.read_bytes()
    for error in (raised.value, MemoryError(), OSError(28, "No space left on device")):
        assert english_in(str(in_plain_words(error))) == []


def test_reading_exploring_and_drafting(aluna):
    rows = line(80).assign(dia=[f"{1 + n % 28:02}/{1 + n // 28:02}/2024" for n in range(80)], cor=["azul", "Azul"] * 40)
    rows.to_csv(aluna.root / "casas.csv", index=False, sep=";", decimal=",")
    commands = ["init .", "read casas.csv -o lido.csv", "explore casas.csv", "new casas.csv --target y -o casas.yaml"]
    said = [aluna.types(*command.split()) for command in commands]
    assert [each.status for each in said] == [0] * len(commands)
    comments = re.findall("#.*", (aluna.root / "casas.yaml").read_text("utf-8"))
    assert len(comments) > 5
    found = english_in("\n".join([*(each.text for each in said), *comments]), own=[str(aluna.root)])
    assert not found, "\n".join(found)
    document = aluna.types("read", "casas.csv", "--json").out
    with in_english():
        assert aluna.types("read", "casas.csv", "--json").out == document


def test_a_studys_life_from_its_first_run_to_cleaning(aluna):
    progress = []
    with patch("igarape.pipeline.job.Services", lambda _: Services(progress.append)):
        said = [aluna.types("run", "estudo.yaml")]
    line(100).to_csv(aluna.root / "dados.csv", index=False)
    (aluna.root / "novos.csv").write_text("id,x,zone\n1,1000000,leste\n2,,leste\n")
    commands = ["status", "run", "status", "table", "predict novos.csv", "promote 1"]
    said += [aluna.types(name, "estudo.yaml", *rest) for name, *rest in map(str.split, commands)]
    notes = aluna.predicts("novos.csv", "--explain", study="estudo.yaml")["note"]
    assert [each.status for each in said] == [0] * len(said) and progress and all(notes)

    def documents():
        commands = ["status estudo.yaml", "predict estudo.yaml novos.csv", "run estudo.yaml --set targett=y"]
        return [json.loads(aluna.types(*command.split(), "--json").out) for command in commands]

    ours, result = documents(), aluna.runs(study="estudo.yaml")
    with in_english():
        assert (documents(), aluna.runs(study="estudo.yaml")) == (ours, result)
    assert set(result["stages"].values()) == {"reused"} and all(map(english_in, result["changes"]))
    said += [aluna.types("replay", result["run_id"]), aluna.types("clean"), aluna.types("down")]
    shown = "\n".join([*(each.text for each in said), *map(str, progress), *notes])
    shown = re.sub(r".* prediction +lower +upper +note", "", shown)  # the output file's own header
    found = english_in(shown, own=[str(aluna.root)])
    assert not found, "\n".join(found)


def test_the_demo_and_each_kinds_result_and_report(demo):
    """The models are those trained in English. Evaluated again, each also faces its champion, which is itself."""
    user, before = demo
    said = user.types("demo", "--json")
    assert said.status == 0, said.text
    found = english_in(said.err, own=before)
    for after in json.loads(said.out):
        name, report = after["study"], Path(after["report"]).read_text("utf-8")
        assert (after["stages"]["train"], after["metrics"]) == ("reused", before[name]["metrics"]), name
        assert after["comparison"] == "undecided" and "cannot" not in " ".join(after["changes"]), name
        assert after["findings"] == before[name]["findings"] and 'lang="pt-BR"' in report, name
        found += english_in(user.types("run", name).text + page_text(report), own_words(igarape.run(name)))
    assert {load_study(name, user.workspace).study.kind for name in before} == kinds().keys()
    assert not found, "\n".join(dict.fromkeys(found))


def test_the_notes_and_findings_of_each_kinds_predictions(demo):
    """A number far outside those of training, and a gap, bring the notes out. Steps and agents would refuse them."""
    found, noted = [], set()
    for result in map(igarape.run, demo[1]):
        study, rows = result.job.study, rows_to_predict(result)
        for name in rows.select_dtypes("number") if study.sources() and not study.prepare else ():
            rows[name] = [rows[name].max() * 1000.0, float("nan"), *rows[name].tolist()[2:]]
        predicted = igarape.predict(study.name, rows)
        notes = set(predicted["note"].dropna()) - {""}
        noted |= {study.kind} if notes else set()
        found += english_in("\n".join([*notes, *predicted.attrs["findings"]]), own_words(result))
    assert noted >= {"regression", "classification", "clustering"}
    assert not found, "\n".join(found)
