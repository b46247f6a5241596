"""The report of an audit: each line of a program at which a library's answer will not do."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from causalbridge.backends.registry import NATIVE
from causalbridge.crosscheck.rows import Row
from causalbridge.report.checks import OUTCOMES, library
from causalbridge.report.text import clipped, count, inert

_FINDINGS = ("wrong", "incomplete", "differs")


@dataclass(repr=False)
class Audit:
    """A row for each answer that a program got from a library, in the order of its calls."""

    rows: list[Row] = field(default_factory=list)
    status: int | None = None
    """The program's exit status, if it ran in a process of its own."""

    @property
    def failures(self) -> list[Row]:
        """The rows in which a library was wrong."""
        return [row for row in self.rows if row.failed]

    def to_dict(self) -> dict[str, Any]:
        rows = [{"right": None} | row.to_dict() | {"query": row.query or None} for row in self.rows]
        return {"summary": self.summary(), "exit_status": self.status, "rows": rows}

    def summary(self) -> str:
        tally = Counter(row.verdict for row in self.rows)
        if not tally:
            return "The program made no call that audit knows."
        words = {"unchecked": "not checked", "differs": "differing"}
        parts = [f"{tally[v]:,} {words.get(v, v)}" for v in OUTCOMES if tally[v]]  # type: ignore[index]
        return f"{count(len(self.rows), 'answer')}: {', '.join(parts)}."

    def text(self) -> str:
        blocks = [
            *(_finding(rows) for v in _FINDINGS for rows in self._alike(v)),
            [_unchecked(rows) for rows in self._alike("unchecked") if rows[0].backend != NATIVE],
            [self.summary()],
        ]
        if self.status:
            blocks[-1].append(f"It ended with status {self.status}, so it may have made no more.")
        return inert("\n\n".join("\n".join(block) for block in blocks if block))

    def _alike(self, verdict: str) -> Iterable[list[Row]]:
        """A loop's findings share one entry."""
        alike = defaultdict(list)
        for row in self.rows:
            if row.verdict == verdict:
                alike[place(row), row.call, row.query].append(row)
        return alike.values()

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __repr__(self) -> str:
        return self.text()


def place(row: Row) -> str:
    cell = f" cell {row.extra['cell']}" if "cell" in row.extra else ""
    return f"{row.extra['file']}{cell}:{row.extra['line']}"


def _finding(rows: list[Row]) -> list[str]:
    row = rows[0]
    no_graph = row.answer is None and "no valid graph" in (row.witness or "")
    said = "no valid graph" if no_graph else row.question.describe(row.answer)
    return [
        f"{place(row)}: {row.verdict.upper()}  {library(row)}  {row.call}{_others(rows)}",
        f"    asked:  {clipped(str(row.question))}",
        f"    said:   {clipped(said)}",
        f"    {'native' if row.verdict == 'differs' else 'right'}:".ljust(12)
        + clipped(row.extra["right"]),
        f"    why:    {clipped(row.witness or '', 400)}",
    ]


def _unchecked(rows: list[Row]) -> str:
    row = rows[0]
    return f"{place(row)}: not checked  {row.call}{_others(rows)}: {clipped(row.detail or '')}"


def _others(rows: list[Row]) -> str:
    return f" (and {len(rows) - 1:,} more here)" if rows[1:] else ""
