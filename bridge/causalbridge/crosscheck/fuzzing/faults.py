"""What counts as a fault, and when two cases show the same one."""

import re
from dataclasses import dataclass
from typing import TypeAlias

from causalbridge.crosscheck.fuzzing.cases import Case
from causalbridge.crosscheck.rows import Row
from causalbridge.graph.core import Graph

FAULTS = ("wrong", "incomplete", "crashed", "timed out")

Signature: TypeAlias = tuple[str, str, str, str]
"""A query, a call, an outcome, and the gist of the evidence. Duplicates share one."""


@dataclass(frozen=True)
class Finding:
    """One fault, in its smallest case."""

    case: Case
    row: Row
    depends_on: tuple[str, ...] = ()
    """The harmless changes that were seen to make it come or go."""


def signature(case: Case, row: Row) -> Signature:
    """What is left of a row without its names and numbers."""
    text = "" if row.status == "timed_out" else row.witness or row.detail or ""
    for name in case.graph.nodes:
        if len(str(name)) > 2:
            text = text.replace(str(name), "").replace(str(name).replace('"', r"\""), "")
    if isinstance(row.answer, Graph):  # Which marks were confused says which rule is at fault.
        gist = re.findall(r"no edge|<->|o->|o-o|o--|->|--", text)
    else:
        gist = re.findall(r"\b[A-Za-z][a-z]{2,}[A-Za-z]*\b", re.split(r": \S+ <?-", text)[0])[:3]
    return row.query, row.call or "", row.outcome, " ".join(gist)
