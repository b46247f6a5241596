"""Take Ctrl-C, or a request to terminate, in another way for a while."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def on_interruption(handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    """Python lets only the main thread do this. A signal that is being ignored stays so."""
    is_main = threading.current_thread() is threading.main_thread()
    usual = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    taken = [n for n, was in usual.items() if is_main and was not in (None, signal.SIG_IGN)]
    try:
        for number in taken:
            signal.signal(number, handler)
        yield
    finally:
        for number in taken:
            signal.signal(number, usual[number])
