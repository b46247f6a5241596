"""One call to discovery: the problems that it poses, their runs, and the record of how it went."""

import platform
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from itertools import product
from typing import Any

from causalbridge import __version__
from causalbridge.errors import QueryError
from causalbridge.formats.knowledge import Knowledge, as_knowledge
from causalbridge.graph.names import Name
from causalbridge.native.discovery.dataset import Dataset, listed
from causalbridge.native.discovery.problem import Problem
from causalbridge.native.discovery.result import Discovery, Sweep
from causalbridge.native.discovery.settings import METHODS, Settings, whole_number


class Study:
    """A method on one data set. A setting in `given` with several values asks for a sweep."""

    def __init__(
        self, data: Dataset, method: str, given: Mapping[str, Any], knowledge: Any
    ) -> None:
        values = {name: _values(name, value) for name, value in given.items() if value is not None}
        runs = [
            Settings(method, **dict(zip(values, each, strict=True)))
            for each in product(*values.values())
        ]
        self.method = runs[0].method
        read = METHODS[self.method].settings
        self.varied = tuple(name for name in values if name in read and _several(given[name]))
        self.unread = [name for name in values if name not in read and name != "seed"]
        if data.oracle is not None and "test" not in read:
            raise QueryError(
                f"{self.method} needs data, not a graph. Give a table, or use PC or FCI."
            )
        if data.intervened is not None and self.method != "gies":
            raise QueryError(f"{self.method} cannot use interventions. Use the method 'gies'.")
        self.knowledge = as_knowledge(knowledge)
        self.unknown: list[Name] = []
        matched = self.knowledge
        if matched:
            matched, self.unknown = matched.matched(data.names)
        self.problems = [Problem(data, settings, matched) for settings in runs]

    def run(
        self, solve: Callable[[Problem], Discovery], resamples: int, n_jobs: int | None
    ) -> Discovery:
        first = self.problems[0]
        if (resamples := whole_number("bootstrap", resamples)) and first.data.oracle is not None:
            raise QueryError("A graph has no rows to resample. Leave out the bootstrap.")
        if n_jobs is not None and (not isinstance(n_jobs, int) or not n_jobs):
            raise QueryError(f"n_jobs must be a number of workers, or -1 for all, not {n_jobs!r}.")
        record = _record(first.data, self.knowledge)
        if not self.varied and not resamples:
            return self._described(first, solve(first), record)
        from causalbridge.native.discovery import sensitivity

        problems = self.problems if self.varied else [first]
        solved = sensitivity.sweep(solve, problems, n_jobs) if self.varied else [solve(first)]
        runs = [self._described(*each, record) for each in zip(problems, solved, strict=True)]
        found = replace(runs[0], sweep=Sweep(tuple(runs), self.varied) if self.varied else None)
        if resamples:
            found = sensitivity.bootstrap(solve, first, found, resamples, n_jobs)
            drawn = {"bootstrap": resamples, "seed": first.settings.seed}
            found = replace(found, provenance={**found.provenance, **drawn})
        return found

    def _described(self, problem: Problem, found: Discovery, record: dict[str, Any]) -> Discovery:
        settings = problem.settings.used() | dict(found.settings)
        conflicts, notes = found.conflicts, found.notes
        if self.unknown:
            conflicts += (
                f"The knowledge names {listed(self.unknown)}, which the data lack, so what it "
                "says of them was not applied. If they are columns, rename them to match.",
            )
        if self.unread:
            notes += (f"{self.method} does not use {' or '.join(self.unread)}.",)
        versions = {**_versions(), **found.provenance.get("versions", {})}
        how: dict[str, Any] = {
            "method": self.method,
            "settings": settings,
            "backend": found.backend,
        }
        provenance = {**how, **record, **found.provenance, "versions": versions}
        required = {(a, "->", b) for a, b in problem.knowledge.required}
        edges = found.graph.edges
        learnt = {e: "discovered" for e in edges if e not in required} if required else "discovered"
        changes: dict[str, Any] = {"conflicts": conflicts, "notes": notes, "provenance": provenance}
        changes["graph"] = found.graph.with_origins(learnt)
        return Discovery(**vars(found) | how | changes)


def _several(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def _values(name: str, value: Any) -> list[Any]:
    if not _several(value):
        return [value]
    values = sorted(value, key=str) if isinstance(value, Set) else list(value)
    if not values:
        raise QueryError(f"{name} is an empty list. Give at least one value.")
    return values


def _record(data: Dataset, knowledge: Knowledge) -> dict[str, Any]:
    return {
        "knowledge": dict(vars(knowledge)) if knowledge else None,
        "rows": data.rows,
        "columns": len(data.names),
        "categorical": data.named(data.categorical),
        "digest": data.digest(),
    }


@cache
def _versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "scipy", "numba")}
    return {"causalbridge": __version__, "python": platform.python_version(), **libraries}
