"""Programs for the old libraries break now, and give their old answers after `migrate`."""

import json
import shutil
import warnings

import pytest

import causalbridge as cb
from tests.migration.record import HERE, PROGRAMS, RECORD, printed

OLD = json.loads(RECORD.read_text(encoding="utf-8"))["printed"]
NO_SUCCESSOR = {"exhaustive_search"}  # It needs the deprecated search and scores.


@pytest.fixture(scope="module", params=["current", "bridge"])
def migrated(request, tmp_path_factory):
    folder = shutil.copytree(HERE / "programs", tmp_path_factory.mktemp("migrated") / "programs")
    cb.migrate(folder, to=request.param, write=True)
    assert cb.migrate(folder, to=request.param).changed == []
    return folder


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
    lines, deprecations = run(migrated / program.name)
    assert lines == OLD[program.stem]
    assert bool(deprecations) == (program.stem in NO_SUCCESSOR)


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
