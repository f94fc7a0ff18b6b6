"""Every sentence of ours has a Portuguese translation with the same values."""

import ast
import re
from string import Formatter

from igarape.core.text import translations
from tests.paths import ROOT

TEMPLATE_POSITION = {"text": 0, "alert": 1, "warning": 1, "note": 1}
OUTSIDE = [*(ROOT / "tasks").glob("*.py"), *(ROOT / "flows").glob("*.py")]
IN_PAGE = re.compile(r'\b_\(\s*"([^"]+)"')


def templates():
    source = ROOT / "src" / "igarape"
    for file in [*source.rglob("*.py"), *OUTSIDE]:
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) in TEMPLATE_POSITION:
                template = node.args[TEMPLATE_POSITION[node.func.id]]
                if isinstance(template, ast.Constant):
                    yield template.value
                else:
                    assert getattr(template, "id", None) == "template", f"{file}:{node.lineno} is not a literal"
    for page in source.rglob("*.html"):
        yield from IN_PAGE.findall(page.read_text("utf-8"))


def fields(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


def test_every_sentence_is_translated():
    assert sorted(set(templates()) - translations("pt-BR").keys()) == []


def test_no_translation_is_left_over():
    assert sorted(translations("pt-BR").keys() - set(templates())) == []


def test_translations_show_the_same_values():
    assert [english for english, other in translations("pt-BR").items() if fields(english) != fields(other)] == []


def test_every_sentence_is_given_its_values():
    for file in [*(ROOT / "src").rglob("*.py"), *OUTSIDE]:
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) in TEMPLATE_POSITION:
                template, given = node.args[TEMPLATE_POSITION[node.func.id]], {each.arg for each in node.keywords}
                if isinstance(template, ast.Constant) and given and None not in given:
                    assert fields(template.value) <= given, f"{file}:{node.lineno}"
