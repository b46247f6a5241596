"""What a fuzzing run found, and a count of every case."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from causalbridge.crosscheck.fuzzing.faults import FAULTS, Finding
from causalbridge.crosscheck.fuzzing.lanes import Lane
from causalbridge.crosscheck.rows import Row
from causalbridge.formats.disk import write_text
from causalbridge.formats.files import render
from causalbridge.report.checks import environment_name, library
from causalbridge.report.scripts import script
from causalbridge.report.text import clipped, count, inert, table


@dataclass(frozen=True, repr=False)
class Findings:
    """One of `rows` for each distinct fault; and for each call, in `calls`, how its cases went."""

    rows: Sequence[Row]
    calls: Sequence[dict[str, Any]]
    backends: Sequence[dict[str, Any]]
    seed: int

    @classmethod
    def of(cls, lanes: Sequence[Lane], out: Path | None) -> Findings:
        """Merge the lanes of each library, and write each finding's script into `out`."""
        libraries: dict[tuple[str, str | None], list[Lane]] = defaultdict(list)
        for lane in lanes:
            libraries[lane.backend.name, lane.python].append(lane)
        rows = [row for group in libraries.values() for row in _rows(group, out)]
        calls = [call for group in libraries.values() for call in _calls(group)]
        return cls(rows, calls, list(map(_totals, libraries.values())), lanes[0].seed)

    def to_dict(self) -> dict[str, Any]:
        rows = [row.to_dict() for row in self.rows]
        return {"seed": self.seed, "backends": self.backends, "calls": self.calls, "rows": rows}

    def __repr__(self) -> str:
        by_call: dict[tuple[str, str, str], list[Row]] = defaultdict(list)
        for row in self.rows:
            by_call[row.outcome, library(row), row.call or ""].append(row)
        lines = []
        for (outcome, who, call), rows in by_call.items():
            cases = sum(row.extra.get("cases", 0) for row in rows)
            size = f"  ({count(cases, 'case')}, {count(len(rows), 'kind')})" if call else ""
            lines += [
                f"{outcome.upper()}  {who}  {call}{size}",
                f"    {clipped(rows[0].witness or rows[0].detail or '', 110)}",
            ]
        totals = [
            [
                _name(each),
                f"{each['tried']:,} tried",
                f"{each['skipped']:,} skipped",
                f"{each['failed']:,} failed",
            ]
            for each in self.backends
        ]
        scripts = [Path(row.extra["script"]) for row in self.rows if row.extra.get("script")]
        found = count(sum(row.call is not None for row in self.rows), "finding")
        where = f", each with a script in {scripts[0].parent}" if scripts else ""
        return inert("\n".join([*lines, "", *table(totals, ""), f"{found}{where}."]).lstrip("\n"))


def _who(lanes: list[Lane]) -> dict[str, Any]:
    lane = lanes[0]
    elsewhere = {"python": lane.python} if lane.python else {}
    return {"backend": lane.backend.name, "version": lane.version} | elsewhere


def _name(who: dict[str, Any]) -> str:
    where = f" ({environment_name(who['python'])})" if "python" in who else ""
    return f"{who['backend']} {who['version'] or ''}".rstrip() + where


def _rows(lanes: list[Lane], out: Path | None) -> list[Row]:
    if failure := lanes[0].failure:
        return [replace(failure, extra=_who(lanes))]
    duplicates = sum((lane.duplicates for lane in lanes), Counter())
    rows = []
    for kind in sorted(duplicates, key=lambda kind: (FAULTS.index(kind[2]), kind)):
        found = [lane.findings[kind] for lane in lanes if kind in lane.findings]
        if not found:  # Interrupted while it was being shrunk.
            continue
        best = min(found, key=lambda finding: finding.case.size)
        extra = {
            "graph": render(best.case.graph, "dagitty", allow_loss=True),
            "script": out and str(_write_script(lanes[0], best, kind, out)),
            "cases": duplicates[kind],
            "depends_on": sorted({change for each in found for change in each.depends_on}),
        }
        rows.append(replace(best.row, extra=extra | _who(lanes)))
    return rows


def _write_script(lane: Lane, finding: Finding, kind: tuple[str, ...], out: Path) -> Path:
    marks = {"<->": "bidirected", "o->": "half", "o-o": "circles", "->": "arrow", "--": "line"}
    words = " ".join([_name(_who([lane])), *kind])
    spelt = re.sub("|".join(marks), lambda found: marks[found[0]], words)
    path = out / f"{re.sub(r'[^a-z0-9]+', '_', spelt.lower()).strip('_')[:180]}.py"
    write_text(path, script(lane.backend, finding))
    return path


def _calls(lanes: list[Lane]) -> list[dict[str, Any]]:
    return [
        _who(lanes)
        | {"query": query, "call": call}
        | {
            "outcomes": dict(
                sum((lane.progress[query, call].outcomes for lane in lanes), Counter())
            )
        }
        for query, call in lanes[0].calls
    ]


def _totals(lanes: list[Lane]) -> dict[str, Any]:
    tallies = (each.outcomes for lane in lanes for each in list(lane.progress.values()))
    outcomes = sum(tallies, Counter())
    return _who(lanes) | {
        "tried": outcomes.total(),
        "skipped": outcomes["skipped"] + outcomes["unsupported"],
        "failed": sum(outcomes[fault] for fault in FAULTS),
        "own_seconds": sum(lane.own_seconds for lane in lanes),
        "library_seconds": sum(lane.library_seconds for lane in lanes),
    }
