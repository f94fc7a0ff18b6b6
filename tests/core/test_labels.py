"""Labels, units, digits and the user's language."""

import pytest

from igarape.core.errors import StudyError
from igarape.core.language import user_language
from igarape.core.text import Glossary, Text, cell, quantity, text
from igarape.storage.documents import from_json, to_json
from igarape.study.load import parse_study
from igarape.study.yaml_text import parse_yaml

LABELS = """
Load: Carga média (MW)
rent: {en: Rent (R$), pt-BR: Aluguel (R$)}
risk: {name: {pt-BR: Risco}, values: {0: safe, 1: {en: at risk, pt-BR: em risco}}}
wet: {values: {true: sim}}
"""


def study(**keys):
    return parse_study({"name": "a", "kind": "regression", "source": {"path": "a.csv"}, "target": "load", **keys})


@pytest.mark.parametrize(
    ("sentence", "english", "portuguese"),
    [
        (Text("{a}", {"a": ["load", "other"]}), "Carga média (MW), other", "Carga média (MW), other"),
        (Text("{a}: `exclude: [{b}]`, '{c}'", dict.fromkeys("abc", "risk")), *["Risco: `exclude: [risk]`, 'risk'"] * 2),
        (Text("The model's {a} isn't", {"a": "risk"}), *["The model's Risco isn't"] * 2),
        (quantity(1234.56, "load"), "1,235 MW", "1.235 MW"),
        (quantity(512.37, "rent", (380, 650)), "R$ 510", "R$ 510"),
        (quantity(0.8, None, (0.76, 0.84)), "0.80", "0,80"),
        (quantity(0.004, None, (-0.3, 0.3)), "0.0", "0,0"),
        (quantity(0.00123456, "risk"), "0.00123", "0,00123"),
        (quantity(7.2, None, (-900, 900)), "7.2", "7,2"),
        (cell("risk", "1"), "at risk", "em risco"),
        (cell("wet", "True"), "sim", "sim"),
        (cell("risk", "load"), "load", "load"),
    ],
)
def test_a_stored_sentence_is_said_with_the_studys_labels(sentence, english, portuguese):
    labelled, stored = study(labels=parse_yaml(LABELS, "labels")), from_json(Text, to_json(sentence))
    said = [stored.say(language, labelled.glossary(language)).replace("\xa0", " ") for language in ("en", "pt-BR")]
    assert said == [english, portuguese]


def test_a_generated_name_has_the_label_and_unit_of_its_amount():
    earlier = Text("{amount}, earlier", {"amount": "load"})
    glossary = Glossary({"load": "Load (MW)", "lag": earlier, "loop": Text("{amount}!", {"amount": "loop"})})
    assert text("{value}", value=["lag", "loop"]).say("en", glossary) == "Load (MW), earlier, loop!"
    assert (glossary.unit("lag"), glossary.unit("loop")) == ("MW", None)


def test_labels_and_wording_leave_the_model_as_it_is():
    worded = study(labels={"load": "Load"}, description={"en": "Why?", "pt-BR": "Por quê?"}, language="pt-BR")
    assert worded.described == "Por quê?" and worded.definition({}) == study().definition({})
    assert worded.resolved("train") == study().resolved("train") and parse_study(worded.published()) == worded


@pytest.mark.parametrize(
    ("variables", "language"),
    [
        ({"LANG": "pt_BR.UTF-8"}, "pt-BR"),
        ({"LANG": "pt_BR.UTF-8", "LC_ALL": "C"}, "en"),
        ({"LANG": "pt_BR.UTF-8", "IGARAPE_LANGUAGE": "en"}, "en"),
        ({"LANG": "en_US.UTF-8", "IGARAPE_LANGUAGE": "PT_br"}, "pt-BR"),
        ({}, "pt-BR"),
    ],
)
def test_the_language_is_the_users_or_else_the_computers(monkeypatch, variables, language):
    monkeypatch.setattr("locale.setlocale", lambda category: "Portuguese_Brazil.1252")
    for name in ("IGARAPE_LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, variables.get(name, ""))
    assert user_language() == study().language == language and study(language="en").language == "en"


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"seed": -1}, "seed: deve ser maior ou igual a 0, mas veio -1."),
        ({"seed": 1.5}, "seed: o esperado é um número inteiro, mas veio 1.5."),
        ({"sead": 1}, "'sead' não é uma chave válida aqui. Você quis dizer 'seed'?"),
        ({"schedule": "1 2 3 13 *"}, "valor inválido para mês: '13'"),
    ],
)
def test_a_mistyped_key_is_explained_in_either_language(keys, said):
    with pytest.raises(StudyError) as refusal:
        study(**keys)
    assert said in refusal.value.text.say("pt-BR") and said not in str(refusal.value)
