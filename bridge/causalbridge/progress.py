"""A progress bar for long work. It appears on a terminal, after two seconds, on stderr."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

_shown = ContextVar("shown", default=True)


def progress(steps: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    """Yield `steps`, showing how far along they are."""
    watched = (sys.stderr and sys.stderr.isatty()) or "ipykernel" in sys.modules
    if not (watched and _shown.get()):
        return steps
    from tqdm import tqdm

    bar: Iterable[T] = tqdm(steps, desc=label, total=total, delay=2, leave=False)
    return bar


@contextmanager
def showing_progress(shown: bool) -> Iterator[None]:
    """Allow or hide the bars inside the block."""
    token = _shown.set(shown)
    try:
        yield
    finally:
        _shown.reset(token)
