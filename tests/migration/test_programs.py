"""Programs for the old libraries break now, and give their old answers after `migrate`."""

import json
import shutil
import warnings
from pathlib import Path

import pytest

import causalbridge as cb
from tests.migration.record import HERE, PROGRAMS, RECORD, printed

OLD = json.loads(RECORD.read_text(encoding="utf-8"))["printed"]
NO_SUCCESSOR = {"exhaustive_search"}  # It needs the deprecated search and scores.


@pytest.fixture(scope="module", params=["current", "next", "bridge"])
def migrated(request, tmp_path_factory):
    folder = shutil.copytree(HERE / "programs", tmp_path_factory.mktemp("migrated") / "programs")
    cb.migrate(folder, to=request.param, write=True)
    assert cb.migrate(folder, to=request.param).changed == []
    return folder, request.param


@pytest.fixture(autouse=True)
def _surveys(monkeypatch):
    monkeypatch.syspath_prepend(HERE / "programs")


def run(program):
    """What it prints, and the deprecations that it meets."""
    with warnings.catch_warnings(action="ignore"):
        import pgmpy.inference  # noqa: F401  pgmpy warns of its own imports, once.
    with warnings.catch_warnings(record=True, action="always") as caught:
        lines = printed(program)
    ours = [w for w in caught if w.filename == str(program) or "dowhy/gcm/util" in w.filename]
    return lines, [str(w.message) for w in ours if "deprecated" in str(w.message)]


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_it_fails_or_warns_or_differs_now(program):
    try:
        lines, deprecations = run(program)
    except (ImportError, TypeError, ValueError, AttributeError, NameError, AssertionError):
        return
    assert deprecations or lines != OLD[program.stem]


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_it_prints_its_old_answers_after_migration(program, migrated):
    folder, target = migrated
    lines, deprecations = run(folder / program.name)
    assert lines == OLD[program.stem]
    if target == "next":
        assert bool(deprecations) == (program.stem in NO_SUCCESSOR)


def test_code_of_unknown_age_is_listed_and_the_mend_restores_the_answer(tmp_path):
    program, mended = HERE / "programs" / "silent" / "pc_search.py", tmp_path / "mended.py"
    assert run(program)[0] != OLD[program.stem]
    result = cb.migrate(program)
    assert result.changed == []
    (mend,) = (n.message.partition(" pass ")[2][:-1] for n in result.notices if n.line == 6)
    mended.write_text(program.read_text().replace("0.05", f"0.05, {mend}"))
    assert run(mended)[0] == OLD[program.stem]


def test_working_code_keeps_its_answers(tmp_path):
    program = Path(shutil.copy(HERE / "working.py", tmp_path))
    before = run(program)[0]
    assert cb.migrate(program, write=True).changed
    assert run(program)[0] == before


@pytest.mark.parametrize(
    ("name", "line", "mend", "old", "new"),
    [
        (
            "latent_node",
            5,
            "model.latents |= {node}",
            ", latent=True)",
            '); graph.latents |= {"u"}',
        ),
        ("ges_penalty", 6, "lambda_value=1", "ges(data)", "ges(data, lambda_value=1)"),
    ],
)
def test_a_silent_change_is_listed_and_its_mend_restores_the_answer(
    name, line, mend, old, new, tmp_path
):
    program = HERE / "programs" / "silent" / f"{name}.py"
    assert run(program)[0] != OLD[name]
    result = cb.migrate(program)
    assert [(notice.line, mend in notice.message) for notice in result.notices] == [(line, True)]
    assert result.changed == []
    mended = tmp_path / program.name
    mended.write_text(program.read_text().replace(old, new))
    assert run(mended)[0] == OLD[name]
    assert cb.migrate(mended).notices == []
