"""Whether each backend works here: not whether it imports, but whether it answers."""

from collections.abc import Sequence
from dataclasses import dataclass

from causalbridge.backends.registry import registry
from causalbridge.backends.worker import Worker
from causalbridge.crosscheck.known import KnownFault, known_faults
from causalbridge.crosscheck.rows import Row
from causalbridge.crosscheck.run import run
from causalbridge.graph.core import Graph
from causalbridge.queries.adjustment import AdjustmentSet
from causalbridge.queries.equivalence import Cpdag
from causalbridge.queries.separation import DSeparated

# So plain that no known fault touches them: a failure here is the environment's.
_GRAPH = Graph([("X", "M"), ("M", "Y")])
_PROBES = (DSeparated("X", "Y", "M"), AdjustmentSet("X", "Y"), Cpdag())


@dataclass(frozen=True)
class Checkup:
    backend: str
    version: str | None
    python: str | None
    """The interpreter, if it is not this one."""
    works: bool
    status: str
    """``works``, ``not_installed`` or ``broken``."""
    mend: str | None = None
    known_faults: list[KnownFault] | None = None
    """What the compatibility matrix found in this version; `None` if it is not in the matrix."""


def examine(workers: Sequence[Worker]) -> list[Checkup]:
    rows = list(run([(_GRAPH, probe) for probe in _PROBES], workers, seconds=20))
    checkups = [_checkup(worker, rows) for worker in workers]
    broken = registry().broken.items()
    return checkups + [Checkup(name, None, None, False, "broken", why) for name, why in broken]


def _checkup(worker: Worker, rows: list[Row]) -> Checkup:
    backend = worker.backend
    own = [r for r in rows if (r.backend, r.extra.get("python")) == (backend.name, worker.python)]
    status, mend = "works", None
    if missing := next((row for row in own if row.status == "not_installed"), None):
        status, mend = "not_installed", missing.detail
    elif failed := next((row for row in own if row.status in ("crashed", "timed_out")), None):
        status = "broken"
        mend = (
            f"{failed.call or 'Loading it'}: {failed.detail}. It may not suit the versions of "
            f'the packages beside it. Try: pip install --upgrade "{backend.requirement}"'
        )
    who = backend.name, worker.version
    return Checkup(*who, worker.python, status == "works", status, mend, known_faults(*who))
