"""The manual's studies are valid, its commands and Python run, and it leaves out no key, command or option."""

import json
import re
import shlex

import pytest
from typer.main import get_command

from igarape.cli.main import app
from igarape.core.errors import StudyError
from igarape.kinds import kinds
from igarape.study.load import json_schema, parse_study
from igarape.study.yaml_text import parse_yaml
from tests.end_to_end.tables import line
from tests.paths import PUBLIC_DATA, ROOT, needs_public_data

PAGES = {page.name: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
SERVERS = ("up", "down", "ui", "serve")  # their arguments are checked here, and `tests/runtime` runs them
LEAST = {
    "time": "t",
    "horizon": 1,
    "source": {"path": "a.csv"},
    "target": "y",
    "user": "u",
    "item": "i",
    "environment": "prisoners_dilemma",
}


def content(name):
    return PAGES[name].read_text("utf-8")


def blocks(name, language="\\w+"):
    return re.findall(f"^```({language})\n(.*?)^```", content(name), re.DOTALL | re.MULTILINE)


def problem_of(keys, kind):
    needed = {
        name: value
        for name, value in LEAST.items()
        if getattr(kind.study.model_fields.get(name), "is_required", bool)()
    }
    try:
        parse_study({"name": "a", "kind": kind.name, **needed, **keys})
    except StudyError as error:
        return str(error)
    return None


@pytest.mark.parametrize("name", PAGES)
def test_each_yaml_block_is_a_study_or_part_of_one(name):
    for _, block in blocks(name, "yaml"):
        keys = parse_yaml(block, name)
        problems = [problem_of(keys, kind) for kind in kinds().values() if keys.get("kind", kind.name) == kind.name]
        assert None in problems, (block, problems)


@pytest.mark.parametrize("name", PAGES)
def test_each_link_leads_somewhere(name):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", content(name)):
        file = PAGES[name].parent / (target or name)
        assert file.exists(), target
        headings = re.findall("^#+ (.*)", file.read_text("utf-8"), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], (
            anchor
        )


def follow(user, name):
    """Do as the page says: save the studies that open with their path, and type the commands."""
    for language, block in blocks(name):
        if language == "yaml" and (path := re.match(r"# (\S+\.yaml)\n", block)):
            (user.root / path[1]).write_text(block, "utf-8")
        for command in block.splitlines() if language == "sh" else ():
            program, *arguments = shlex.split(command, comments=True)
            if program == "igarape":
                said = user.types(*arguments, *["--help"] * (arguments[0] in SERVERS))
                assert said.status == 0, (command, said.text)


@pytest.mark.parametrize(
    ("name", "file", "target"), [("README.md", "homes.csv", "rent"), ("inicio-rapido.md", "imoveis.csv", "aluguel")]
)
def test_a_quick_start_works(user, name, file, target):
    line(120).rename(columns={"y": target}).to_csv(user.root / file, index=False, sep=";", decimal=",")
    follow(user, name)
    assert list(user.root.glob("*.xlsx"))


@needs_public_data
@pytest.mark.parametrize(("page", "study"), [("tutorial.md", "heat"), ("tutorial-pt.md", "calor")])
def test_the_tutorial_works(user, page, study):
    (user.root / "inmet").mkdir()
    for year in (2018, 2019, 2020):
        file = next(PUBLIC_DATA.glob(f"inmet/*_A101_*-{year}_A_*"))
        (user.root / "inmet" / file.name).symlink_to(file)
    follow(user, page)
    assert list(user.root.glob("*.xlsx")) and user.champion(study) == 1


def test_the_python_examples_run(user, capsys):
    for _, block in blocks("python.md", "python"):
        exec(block, {})
    assert int(capsys.readouterr().out.split()[-1]) == pytest.approx(569 * 0.3, abs=25)


def test_the_tables_and_the_saved_suite_are_reached_as_described(user, capsys):
    follow(user, "runs.md")
    follow(user, "tools.md")
    exec(blocks("tools.md", "python")[0][1], {})
    assert (user.root / "test.xlsx").exists() and capsys.readouterr().out.split()[-1] == "True"


def test_every_command_and_option_is_described():
    manual = "".join(map(content, PAGES))
    for name, command in get_command(app).commands.items():
        assert f"igarape {name}" in content("commands.md")
        assert [
            each.opts
            for each in command.params
            if each.opts[0][0] == "-" and not any(option in manual for option in each.opts)
        ] == []


def test_every_key_is_described_and_the_published_schema_is_current():
    schema, manual = json_schema(), "".join(map(content, PAGES))
    keys = {key for block in schema["$defs"].values() for key in block.get("properties", ())}
    assert sorted(key for key in keys if not re.search(rf"`(\w+\.)*{key}\b|\b{key}:", manual)) == []
    assert json.loads((ROOT / "docs" / "study.schema.json").read_text("utf-8")) == schema
