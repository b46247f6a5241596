"""A progress bar for long work. It appears on a terminal, after two seconds, on stderr."""

import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def progress(steps: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    """Yield `steps`, showing how far along they are."""
    if not (sys.stderr and sys.stderr.isatty()) and "ipykernel" not in sys.modules:
        return steps
    from tqdm import tqdm

    bar: Iterable[T] = tqdm(steps, desc=label, total=total, delay=2, leave=False)
    return bar
