"""The faults that the compatibility matrix measured in each version. No verdict rests on them."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

KNOWN_FAULTS = "known_faults.json"


@dataclass(frozen=True)
class KnownFault:
    """One way in which a call fails: how often on random cases, and in its smallest case."""

    query: str
    call: str
    outcome: str
    rate: float
    graph: str
    question: str
    evidence: str


def known_faults(backend: str, version: str | None) -> list[KnownFault] | None:
    """The faults of this very version; `None` if it was not measured."""
    found = _measured().get(backend, {}).get(version)
    return None if found is None else [KnownFault(**each) for each in found]


@cache
def _measured() -> Any:
    return json.loads(files(__package__).joinpath(KNOWN_FAULTS).read_text(encoding="utf-8"))
