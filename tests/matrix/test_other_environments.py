"""`--python`: a library in an environment that holds nothing of ours."""

import subprocess
import sys
import venv

import pytest

import causalbridge as cb
from causalbridge.backends import interpreters
from causalbridge.plugin import Backend

HANDLERS = """
import sys
from causalbridge.backends.registry import registry
from causalbridge.plugin import handles, needs
from causalbridge.queries.separation import DSeparated

def main():
    print(sys.argv[1], *registry().backends)

@handles(DSeparated, "kept")
def kept(graph, query):
    return needs("toy:separated")(query.answer(graph))

@handles(DSeparated, "added")
def added(graph, query):
    return needs("toy:added")(query.answer(graph))

@handles(DSeparated, "new keyword")
def new_keyword(graph, query):
    return needs("toy:separated")(query.answer(graph), fast=True)

@handles(DSeparated, "mended")
def mended(graph, query):
    return needs("toy:mended")(query.answer(graph))
"""
NEW = "def separated(truth, fast=False): return truth\nadded = mended = separated"
OLD = "def separated(truth): return not truth\ndef mended(truth): return len(truth)"
TOY = Backend("toy", "toy", "toy", ("toy",), "toy_handlers")


def install(folder, version, source):
    (folder / "toy.py").write_text(source)
    (info := folder / f"toy-{version}.dist-info").mkdir()
    (info / "METADATA").write_text(f"Name: toy\nVersion: {version}\n")


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    """A bare environment with toy 1, beside this one with toy 2."""
    there, here = tmp_path_factory.mktemp("envs") / "old", tmp_path_factory.mktemp("host")
    venv.create(there, symlinks=sys.platform != "win32")
    install(next(there.rglob("site-packages")), 1, OLD)
    install(here, 2, NEW)
    (here / "toy_handlers.py").write_text(HANDLERS)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(here)
        patch.setenv("PYTHONPATH", str(here))
        yield there


def test_two_versions_stand_side_by_side(old):
    report = cb.crosscheck("X -> Y", cb.DSeparated("X", "Y"), backends=[TOY], python=old)
    rows = {(row.version, row.call): row for row in report.rows if row.backend == "toy"}
    assert {key: row.outcome for key, row in rows.items()} == {
        **{("2", call): "right" for call in ("kept", "added", "new keyword", "mended")},
        ("1", "kept"): "wrong",
        ("1", "added"): "unsupported",
        ("1", "new keyword"): "unsupported",
        ("1", "mended"): "crashed",  # A TypeError too, but the library's own.
    }
    assert "the adapter does not fit this version" in rows["1", "new keyword"].detail
    assert "WRONG  toy 1 (old)  kept" in report.text()


def test_fuzz_and_doctor_take_another_environment(old):
    found = cb.fuzz(cases=8, backends=[TOY], python=[old])
    assert {(r.version, r.call) for r in found.rows} == {("1", "kept"), ("1", "mended")}
    health = cb.doctor([TOY], python=old)
    assert [each.status for each in health.backends] == ["works", "broken"]
    assert "toy 1 is not in the compatibility matrix" in health.text()
    assert [path.name for path in old.rglob("*causalbridge*")] == []


def test_any_function_starts_there_and_sees_the_plugins(old):
    command = interpreters.command("toy_handlers:main", str(old), borrow=["toy_handlers"])
    printed = subprocess.check_output([*command, "word"], env=interpreters.environment(str(old)))
    assert {b"word", b"pgmpy", b"dowhy", b"causal-learn"} <= set(printed.split())


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are shell scripts")
@pytest.mark.parametrize(
    ("program", "message"),
    [(None, "is not a program"), ("echo hello", "does not run as Python"), ("echo 3.9", "3.11 or")],
)
def test_a_bad_interpreter_is_named(tmp_path, program, message):
    path = tmp_path / "python"
    if program:
        path.write_text(f"#!/bin/sh\n{program}\n")
        path.chmod(0o700)
    with pytest.raises(cb.BackendError, match=message):
        cb.doctor(python=path)
