"""The report of a cross-check, for a terminal, a notebook and a program."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from html import escape
from itertools import chain
from pathlib import Path
from typing import Any

from causalbridge.backends.descriptors import AnyQuery
from causalbridge.backends.registry import NATIVE
from causalbridge.crosscheck.battery import Effect
from causalbridge.crosscheck.known import KnownFault, known_faults
from causalbridge.crosscheck.rows import TOO_SLOW, Row
from causalbridge.graph.core import Graph
from causalbridge.progress import progress
from causalbridge.queries.base import plain
from causalbridge.report.headline import headline
from causalbridge.report.text import clipped, count, inert, table

OUTCOMES = ("wrong", "crashed", "timed out", "incomplete", "differs", "unchecked", "right")
"""What can come of a call that was made, worst first."""

_FINDINGS_SHOWN = 6


def library(row: Row) -> str:
    """Its name and version, and its environment's name if that is not this one."""
    name = f"{row.backend} {row.version}" if row.version else row.backend
    return f"{name} ({environment_name(python)})" if (python := row.extra.get("python")) else name


def environment_name(python: str) -> str:
    path = Path(python).absolute()
    return path.parents[1].name if path.parent.name in ("bin", "Scripts") else path.name


def evidence(row: Row) -> str:
    """What the call said and why that will not do; or why it said nothing."""
    if row.status != "answered":
        return row.detail or ""
    invalid = row.answer is None and row.verdict == "wrong"
    said = [] if invalid else [f"said {clipped(row.question.describe(row.answer), 100)}"]
    return clipped("; but ".join([*said, *filter(None, [row.witness])]), 320)


@dataclass(frozen=True, repr=False)
class Report:
    """The `rows` of a cross-check. It prints briefly, and `text(full=True)` prints them all."""

    graph: Graph | None = None
    effect: Effect | None = None
    guessed: bool = False
    """Whether the effect was chosen for want of a named one."""
    rows: Sequence[Row] = ()

    def filled(self, rows: Iterable[Row], questions: Sequence[AnyQuery]) -> Report:
        """This report with `rows`, in an order that does not depend on which finished first.

        On Ctrl-C, the interruption carries the report so far as its `report`.
        """
        place = {id(question): k for k, question in enumerate(questions)}
        done: list[Row] = []

        def so_far() -> Report:
            return replace(self, rows=sorted(done, key=lambda r: (place[id(r.question)], _who(r))))

        try:
            for row in progress(rows, "calls"):
                done.append(row)  # noqa: PERF402
        except KeyboardInterrupt as interruption:
            vars(interruption)["report"] = so_far()
            raise
        return so_far()

    @property
    def failures(self) -> list[Row]:
        """The rows in which a library was wrong, crashed or timed out."""
        return [row for row in self.rows if row.failed]

    def summary(self) -> list[str]:
        """The native engine's answer, in words."""
        if self.graph is None or self.effect is None:
            native = (row for row in self.rows if row.backend == NATIVE)
            return [f"{row.question}: {row.question.describe(row.answer)}" for row in native]
        lines = headline(self.graph, self.effect)
        if self.guessed:
            lines.append(
                "  The graph marks no effect, so this one was picked. Name yours as x and y."
            )
        return lines

    def to_dict(self) -> dict[str, Any]:
        x, y = plain(self.effect) or (None, None)
        head = {"summary": self.summary(), "x": x, "y": y, "graph": plain(self.graph)}
        known = {"known_faults": plain(self.known_faults())}
        return head | {"rows": [row.to_dict() for row in self.rows]} | known

    def known_faults(self) -> dict[str, list[KnownFault]]:
        """For each library, the faults that the compatibility matrix knows in the calls made."""
        made = {(r.backend, r.version, r.query, r.call) for r in self.rows if r.outcome in OUTCOMES}
        return {
            f"{backend} {version}": found
            for backend, version in sorted({call[:2] for call in made}, key=str)
            if (known := known_faults(backend, version))
            and (found := [f for f in known if (backend, version, f.query, f.call) in made])
        }

    def text(self, full: bool = False) -> str:
        findings = list(self._findings(full))
        shown = findings if full else findings[:_FINDINGS_SHOWN]
        blocks = [
            [clipped(line, 400) for line in self.summary()],
            list(chain(*shown)),
            self._tally() + self._unseen(),
        ]
        if not full and (hidden := len(findings) - len(shown)):
            blocks[1].append(f"... and {hidden} more. --all, or text(full=True), shows every row.")
        return inert("\n\n".join("\n".join(block) for block in blocks if block))

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        def html_table(rows: Iterable[Row]) -> str:
            cells = (
                [r.outcome, library(r), r.call or "", clipped(str(r.question)), evidence(r)]
                for r in rows
            )
            heading = ["Verdict", "Library", "Call", "Question", "Evidence"]
            lines = (
                "".join(f'<{tag} style="text-align:left">{escape(c)}</{tag}>' for c in line)
                for tag, line in [("th", heading), *(("td", line) for line in cells)]
            )
            return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"

        first, *rest = map(escape, self.summary() or [""])
        faults = self._faults()
        return (
            f"<p><b>{first}</b>{''.join(f'<br>{line}' for line in rest)}</p>"
            f"{html_table(faults) if faults else ''}"
            f"<pre>{escape(chr(10).join(self._tally()))}</pre>"
            f"<details><summary>All {count(len(self.rows), 'row')}</summary>"
            f"{html_table(self.rows)}</details>"
        )

    def _faults(self) -> list[Row]:
        faults = [row for row in self.rows if row.outcome in OUTCOMES[:-1]]
        return sorted(faults, key=lambda row: OUTCOMES.index(row.outcome))

    def _findings(self, full: bool) -> Iterator[list[str]]:
        """A few lines for each finding. Calls that fail alike share one, and each shows once."""
        if full:
            for row in self.rows:
                heading = f"{row.outcome.upper()}  {library(row)}  {row.call or ''}".rstrip()
                note = [f"    ({row.detail})"] if row.detail and row.status == "answered" else []
                yield [heading, f"    {clipped(str(row.question))}: {evidence(row)}", *note]
            return
        alike: dict[tuple[str, str, str], list[Row]] = defaultdict(list)
        for row in self._faults():
            alike[row.outcome, library(row), evidence(row)].append(row)
        told: set[tuple[str, str, str | None]] = set()
        for (what, who, why), rows in alike.items():
            calls = list(dict.fromkeys(r.call for r in rows if (what, who, r.call) not in told))
            told.update((what, who, call) for call in calls)
            if calls:
                others = f" and {count(len(calls) - 1, 'other call')}" if calls[1:] else ""
                question = next(row.question for row in rows if row.call == calls[0])
                yield [
                    f"{what.upper()}  {who}  {calls[0] or ''}{others}".rstrip(),
                    f"    {clipped(str(question), 100)}",
                    f"    {why}",
                ]

    def _unseen(self) -> list[str]:
        """One line on the calls that did well here, and are known to fail on other graphs."""
        failed = {(f"{row.backend} {row.version}", row.call) for row in self._faults()}
        unseen = Counter(
            name
            for name, faults in self.known_faults().items()
            for call in {fault.call for fault in faults}
            if (name, call) not in failed
        )
        parts = ", ".join(f"{count(number, 'call')} of {name}" for name, number in unseen.items())
        return [f"Right here, but known to fail elsewhere: {parts}. See doctor."] if parts else []

    def _tally(self) -> list[str]:
        by_library: dict[str, list[Row]] = defaultdict(list)
        for row in sorted(self.rows, key=_who):
            if row.backend != NATIVE:
                by_library[library(row)].append(row)
        return table(([name, _score(rows)] for name, rows in by_library.items()), indent="")


def _score(rows: list[Row]) -> str:
    if rows[0].status == "not_installed":
        return f"not installed. {rows[0].detail}"
    tally = Counter(row.outcome for row in rows)
    parts = [f"{tally[word]} {word}" for word in ("right", *OUTCOMES[:-1]) if tally[word]]
    if slow := [row for row in rows if row.detail == TOO_SLOW]:
        parts.append(f"{len(slow)} skipped as slow")
    taken = {id(row.question) for row in rows if row.status != "unsupported"}
    taken.update(id(row.question) for row in slow)
    if lacking := len({id(row.question) for row in rows} - taken):
        parts.append(f"{count(lacking, 'question')} left to the native engine")
    return ", ".join(parts)


def _who(row: Row) -> tuple[bool, str, str]:
    return row.backend != NATIVE, row.backend, str(row.extra.get("python", ""))
