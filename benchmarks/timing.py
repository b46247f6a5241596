"""Time our call beside a peer's in one run, and report the ratio."""

import subprocess
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from threadpoolctl import threadpool_limits

HEADING = ["Job", "Size", "Ours", "Peer", "Ratio", "Target", "Note"]


class Result(NamedTuple):
    """One line of the benchmark table. Times are seconds for one call."""

    job: str
    size: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    target: float | None = None  # The least ratio, theirs over ours, that we aim for.
    note: str = ""

    def __str__(self) -> str:
        times = self.theirs / self.ours if self.theirs else None
        ratio = f"{times:,.{2 if times < 2 else 1 if times < 100 else 0}f}x" if times else ""
        target = f"{self.target:.3g}x" if self.target else ""
        if times and self.target and times < self.target:
            target += " **missed**"
        peer = f"{self.peer} {duration(self.theirs)}" if self.theirs else self.peer
        cells = [self.job, self.size, duration(self.ours), peer, ratio, target, self.note]
        return "| " + " | ".join(cells) + " |"


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "us")
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def cpu_seconds(call: Callable[[], object], warm_up: float = 0.7, measure: float = 0.5) -> float:
    """The least CPU time of `call` on one thread, once warm."""
    with threadpool_limits(1):
        _repeat(call, warm_up, at_least=1)
        return min(_repeat(call, measure, at_least=2))


def once(call: Callable[[], object]) -> float:
    """The CPU time of a single `call` on one thread, for peers that take many seconds."""
    with threadpool_limits(1):
        return _repeat(call, 0, at_least=1)[0]


def _repeat(call: Callable[[], object], seconds: float, at_least: int) -> list[float]:
    times: list[float] = []
    total = 0.0
    while len(times) < at_least or total < seconds:
        began = time.process_time()
        call()
        times.append(time.process_time() - began)
        total += times[-1]
    return times


def wall_seconds(*commands: Sequence[object], runs: int = 5) -> list[float]:
    """The least time on the clock of each whole process. They take turns, as a machine drifts."""

    def run(command: Sequence[object]) -> float:
        began = time.perf_counter()
        subprocess.run([*map(str, command)], check=True, capture_output=True)
        return time.perf_counter() - began

    rounds = [list(map(run, commands)) for _ in range(runs)]
    return list(map(min, zip(*rounds, strict=True)))
