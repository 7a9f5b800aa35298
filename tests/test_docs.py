"""The manual's examples run, and its other command lines use only options that exist."""

import importlib
import re
import shlex
import shutil
from operator import attrgetter
from pathlib import Path

import pytest
import typer

import marsight
from marsight.cli.commands import app
from tests import fakes

PROJECT = Path(__file__).parent.parent
PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if {"sh", "python"} & dict(blocks(page)).keys()], ids=lambda p: p.name
)
def test_a_pages_examples_run(page, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    files = fakes.mission(Path("images"))
    shutil.copytree("images", "sol_1399"), shutil.copy(files[0], "frame.png")
    fakes.pds3(Path("frame.IMG"), fakes.ground(), attached=True), fakes.ai4mars(Path("data/ai4mars"))
    for kind, name in enumerate(("vein", "plain")):
        fakes.save(Path("examples", name, "1.png"), fakes.pattern(kind, 0))
    names = {"marsight": marsight, "camera": [fakes.ground()], **dict(zip("abc", files, strict=False))}
    for language, text in blocks(page):
        if language == "python":
            exec(text, names)
        for line in text.splitlines() if language == "sh" else ():
            program, *arguments = shlex.split(line, comments=True)
            done = command(*arguments)
            assert (program, done.code) == ("marsight", 0), done.err


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_option_and_link_exists(page):
    text = re.sub(r"\n +\[", " [", page.read_text())
    for line in re.findall(r"(?:^|`)marsight ([a-z]+\b[^`\n#]*)(?=`)", text) + [
        line for _, block in blocks(page) for line in re.findall(r"^marsight ([^#\n]*)", block, re.MULTILINE)
    ]:
        found = typer.main.get_command(app)
        for word in line.split():
            found = found.commands[word] if hasattr(found, "commands") else found
        assert set(re.findall(r"--[a-z0-9-]+", line)) <= {name for option in found.params for name in option.opts}, line
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}, anchor


def test_the_functions_of_the_data_sets_page_are_where_it_says():
    rows = re.findall(r"^\| `(\w+\.\w+)` \| (`.*)", (PROJECT / "docs" / "datasets.md").read_text(), re.MULTILINE)
    named = [(module, name) for module, names in rows for name in re.findall(r"`(.*?)`", names)]
    assert len(named) >= 10
    for module, name in named:
        assert callable(attrgetter(name)(importlib.import_module(f"marsight.{module}")))
