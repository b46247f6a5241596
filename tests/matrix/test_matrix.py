"""The committed matrix is what the installed libraries do, and every table follows from it."""

import json
import re

import pytest

import causalbridge as cb
from causalbridge.backends import wire
from causalbridge.backends.registry import registry
from causalbridge.backends.worker import shared_worker
from causalbridge.cli import main
from causalbridge.crosscheck.known import known_faults
from causalbridge.crosscheck.rows import library_row
from compat_matrix import tables
from compat_matrix.building import PINS, PYTHONS
from compat_matrix.measuring import first_lane, outcomes
from compat_matrix.probes import LIBRARIES, probe

CURRENT = tables.read("current")
STALE = "The matrix has drifted. Run: python -m compat_matrix"


@pytest.mark.parametrize("library", LIBRARIES)
def test_the_current_column_has_not_drifted(library):
    lane, calls = first_lane(library, None, shrinks=False), CURRENT["calls"][library]
    assert lane.version == CURRENT["versions"][library]
    committed = {(call["query"], call["call"]): call["first"] for call in calls}
    assert {call: outcomes(lane, call) for call in lane.calls} == committed, STALE

    backend = registry().backend(library)
    handlers = {(each.query.name, each.call): each for each in backend.handlers()}
    for call in calls:
        for outcome, smallest in call["smallest"].items():
            case = wire.decode(json.loads(smallest["case"]))
            handler = handlers[call["query"], call["call"]]
            seconds = 0.3 if outcome == "timed out" else 60
            row = library_row(shared_worker(backend), handler, *case, seconds)
            assert row.outcome == outcome, f"{handler.call} on {smallest['graph']}. {STALE}"


@pytest.mark.filterwarnings("ignore")
def test_conversions_and_the_drop_in_have_not_drifted():
    assert probe() == {key: CURRENT[key] for key in ("conversions", "drop-in")}, STALE


def test_no_cell_is_typed_in():
    for path, text in tables.generated().items():
        assert path.read_text(encoding="utf-8") == text, "Run: python -m compat_matrix --only"


@pytest.mark.parametrize("name", PYTHONS)
def test_results_come_from_the_pins(name):
    lines = (PINS / f"{name}.txt").read_text(encoding="utf-8").split()
    assert all(re.fullmatch(r"[\w-]+==[\w.+]+", line) for line in lines)
    pins = dict(line.split("==") for line in lines) | {"Python": PYTHONS[name]}
    assert tables.read(name)["versions"].items() <= pins.items()


def test_doctor_lists_the_faults_of_the_installed_version(capsys):
    main(["doctor", "--backend", "pgmpy"])
    assert re.search(r"of pgmpy 1.1.2.*\n  wrong .*is_adjustment_set", capsys.readouterr().out)
    main(["doctor", "--backend", "pgmpy", "--all"])
    assert "WRONG  CausalInference.is_valid_adjustment_set, in " in capsys.readouterr().out
    assert known_faults("pgmpy", "0.0.1") is None


def test_check_names_known_faults_and_still_judges_by_running():
    report = cb.crosscheck("X <- Z -> Y", cb.IsAdjustmentSet("X", "Y", "Z"), backends="pgmpy")
    assert {row.verdict for row in report.rows} == {"right"}
    assert "known to fail elsewhere: 3 calls of pgmpy 1.1.2" in report.text()
    assert {f["query"] for f in report.to_dict()["known_faults"]["pgmpy 1.1.2"]} == {
        "is_adjustment_set"
    }
