"""The examples in the README and the docs run, and print what they show."""

import doctest
import inspect
import pkgutil
import re
import shlex
import shutil

import pytest

import causalbridge as cb
from benchmarks import surface
from causalbridge.cli import commands, main
from tests import reference
from tests.support.corpus import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for language, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "console":
            check_commands(block, capsys)
        elif ">>>" in block:
            example = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            failures = []
            runner.run(example, out=failures.append, clear_globs=False)
            assert not failures, "".join(failures)
            names = example.globs
        else:
            exec(compile(block, page.name, "exec"), names)


def check_commands(block, capsys):
    """Run each `$ causalbridge ...`. The lines below it must be among those that it prints."""
    for command, shown in re.findall(
        r"^\$ causalbridge (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE
    ):
        capsys.readouterr()
        status = main(shlex.split(command, comments=True))
        printed = " ".join("".join(capsys.readouterr()).split())
        assert status != 2 or shown.startswith("causalbridge:"), printed
        for part in re.split(r"\n|\.\.\.", shown):
            assert " ".join(part.split()) in printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", reference.PAGES)
def test_the_reference_is_current(page):
    on_disk = (reference.DOCS / page).read_text(encoding="utf-8")
    assert on_disk == reference.written(page), "Run: python -m tests.reference"


def test_every_page_is_listed_in_the_readme():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []


def test_every_public_function_and_command_has_a_benchmark():
    functions = {name for name in cb.__all__ if inspect.isfunction(getattr(cb, name))}
    timed = {job.name for job in surface.jobs(surface.FUNCTIONS)}
    assert functions - timed <= surface.ELSEWHERE
    timed = {job.name for job in surface.jobs(surface.COMMANDS)}
    assert {each.name for each in pkgutil.iter_modules(commands.__path__)} - timed == {
        "doctor",
        "fuzz",
    }
