"""Compare what a program was told in its old environment with what its rewrite is told here."""

import subprocess
import tempfile
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from math import isclose
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple, TypeAlias

from causalbridge.backends.registry import NATIVE
from causalbridge.crosscheck.rows import Row
from causalbridge.migration.auditing.judging import rows_of
from causalbridge.migration.auditing.launching import Launch
from causalbridge.migration.rewriting.outcome import FileMigration

Outcome: TypeAlias = Literal["same", "mended", "changed", "only before", "only after"]

_ROUNDING = 1e-6


class Run(NamedTuple):
    status: int | None
    output: str
    errors: str
    rows: list[Row]


class Pair(NamedTuple):
    """One question, as each run asked it."""

    before: Row | None
    after: Row | None

    @property
    def outcome(self) -> Outcome:
        before, after = self
        if before is None or after is None:
            return "only after" if before is None else "only before"
        if _same(before.answer, after.answer):
            return "same"
        # Two right answers may still be about two graphs, as when a latent mark is lost.
        sound = after.verdict == "right" or after.backend == NATIVE
        return "mended" if sound and before.verdict in ("wrong", "incomplete") else "changed"


@dataclass(frozen=True)
class Verification:
    program: Path
    before: Run
    after: Run

    @cached_property
    def pairs(self) -> list[Pair]:
        """A rewrite may change a call's name, so answers are paired by question and by order."""
        old, new = ([row for row in run.rows if row.query] for run in (self.before, self.after))
        paired = _take_pairs(old, new, lambda row: (_asked(row), row.call))
        paired += _take_pairs(old, new, _asked)
        return paired + [Pair(row, None) for row in old] + [Pair(None, row) for row in new]

    @property
    def passed(self) -> bool:
        """Whether both ran to the end, and no answer changed or went missing.

        With no answer to compare, the printed output has to be the same.
        """
        outcomes = {pair.outcome for pair in self.pairs}
        if self.before.status or self.after.status or outcomes & {"changed", "only before"}:
            return False
        return self.before.output == self.after.output or bool(outcomes - {"only after"})


def programs_among(files: Iterable[FileMigration], named: Collection[Path]) -> list[Path]:
    """The files that were named; and of those in folders, the changed ones outside packages."""
    return [
        file.path
        for file in files
        if file.path in named or (file.changed and not file.path.with_name("__init__.py").exists())
    ]


def verify(program: Path, rewritten: Mapping[Path, bytes], python: str) -> Verification:
    """Run `program` here with the `rewritten` files standing in, and as it is in `python`."""
    with _prepared(program, python, {}) as old, _prepared(program, None, rewritten) as new:
        after = new()  # First, so that the files which the program leaves are the original's.
        return Verification(program, old(), after)


@contextmanager
def _prepared(
    program: Path, python: str | None, sources: Mapping[Path, bytes]
) -> Iterator[Callable[[], Run]]:
    """A run that has yet to start. A bad interpreter is refused here."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        module = _module_name(program)
        launch = Launch(
            module or program,
            python=python,
            sources=sources,
            variables={"PYTHONHASHSEED": "0"},  # A set that is printed comes out in one order.
            as_module=bool(module),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
        )

        def run() -> Run:
            rows = list(rows_of(launch))
            return Run(launch.status, _text(output), _text(errors), rows)

        yield run


def _module_name(program: Path) -> str | None:
    """The name for ``python -m``, if `program` lies in a package of the working folder."""
    file, here = program.resolve(), Path.cwd().resolve()
    if file.suffix != ".py" or not file.is_relative_to(here):
        return None
    relative = file.relative_to(here).with_suffix("")
    packages = relative.parents[:-1]
    is_member = packages and all((each / "__init__.py").exists() for each in packages)
    return ".".join(relative.parts) if is_member else None


def _text(stream: IO[bytes]) -> str:
    stream.seek(0)
    return stream.read().decode(errors="replace")


def _asked(row: Row) -> Hashable:
    options = row.question.options()
    asked = {k: v for k, v in row.to_dict()["arguments"].items() if k not in options}
    return row.extra["file"], row.query, repr(asked)


def _take_pairs(before: list[Row], after: list[Row], key: Callable[[Row], Hashable]) -> list[Pair]:
    """Pair the rows that share a key, and leave the others in their lists."""
    waiting: dict[Hashable, deque[Row]] = defaultdict(deque)
    for row in after:
        waiting[key(row)].append(row)
    pairs = [Pair(row, queue.popleft()) for row in before if (queue := waiting[key(row)])]
    taken = {id(row) for pair in pairs for row in pair}
    for rows in (before, after):
        rows[:] = [row for row in rows if id(row) not in taken]
    return pairs


def _same(before: Any, after: Any) -> bool:
    if isinstance(before, float) and isinstance(after, float):
        return isclose(before, after, rel_tol=_ROUNDING, abs_tol=_ROUNDING**2)
    if isinstance(before, list) and isinstance(after, list):
        return set(before) == set(after)
    return bool(_content(before) == _content(after))


def _content(answer: Any) -> Any:
    """A formula or a discovered graph, without how it was found."""
    if hasattr(answer, "arrows"):
        return set(answer.arrows), answer.latents
    return getattr(answer, "formula", getattr(answer, "graph", answer))
