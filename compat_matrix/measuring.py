"""One environment's column of the matrix. Every environment gets the same cases."""

import json
import math
import subprocess
from typing import Any

from causalbridge.backends import interpreters, wire
from causalbridge.backends.registry import registry
from causalbridge.backends.worker import shared_worker
from causalbridge.crosscheck.fuzzing.faults import FAULTS, Finding
from causalbridge.crosscheck.fuzzing.lanes import Call, Lane
from causalbridge.report.checks import evidence

SEED, GRAPHS = 0, 400
FIRST_GRAPHS = 80
"""The outcomes on so many are kept apart, for the test that looks for drift."""


def probed(python: str) -> dict[str, Any]:
    printed = subprocess.check_output(
        interpreters.command("compat_matrix.probes:main", python, ["compat_matrix"]),
        env=interpreters.environment(python) | {"MPLBACKEND": "Agg", "PYTHONHASHSEED": "0"},
    )
    return json.loads(printed)  # type: ignore[no-any-return]


def first_lane(library: str, python: str | None, shrinks: bool = True) -> Lane:
    """A lane that has tried the first graphs on each of the library's calls."""
    backend = registry().backend(library)
    calls = [(each.query.name, each.call) for each in backend.handlers() if each.query.can_draw()]
    # With no budget for loading, it keeps to one hash seed.
    lane = Lane(backend, python, 0, SEED, calls, FIRST_GRAPHS, shrinks).start(budget=0)
    if lane.failure:
        raise RuntimeError(f"{library} does not load in {python}: {lane.failure.detail}")
    return lane.advance(math.inf, set())


def outcomes(lane: Lane, call: Call) -> dict[str, int]:
    return dict(sorted(lane.progress[call].outcomes.items()))


def measured(library: str, python: str) -> list[dict[str, Any]]:
    """For each call, how its cases went, and the smallest case of each sort of fault."""
    lane = first_lane(library, python)
    first = {call: outcomes(lane, call) for call in lane.calls}
    lane.quota = GRAPHS
    lane.advance(math.inf, set())
    shared_worker(lane.backend, python).close()
    return [
        {"query": call[0], "call": call[1], "outcomes": outcomes(lane, call), "first": first[call]}
        | {"smallest": _smallest(lane, call)}
        for call in lane.calls
    ]


def _smallest(lane: Lane, call: Call) -> dict[str, Any]:
    found = {
        outcome: [
            each for kind, each in sorted(lane.findings.items()) if kind[:3] == (*call, outcome)
        ]
        for outcome in FAULTS
    }
    return {
        outcome: _shown(min(findings, key=lambda each: each.case.size))
        for outcome, findings in found.items()
        if findings
    }


def _shown(finding: Finding) -> dict[str, str]:
    case = finding.case
    return {
        "graph": repr(case.graph).partition(": ")[2].removesuffix(">"),
        "question": str(case.query),
        "evidence": evidence(finding.row),
        "case": json.dumps(wire.encode([case.subject, case.query])),
    }
