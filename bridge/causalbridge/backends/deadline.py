"""A worker's own clock. Stopping an overdue call from inside spares a kill and a restart."""

import _thread
import faulthandler
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from time import monotonic, process_time, sleep
from typing import TypeVar

T = TypeVar("T")

LOADING_SECONDS = 180.0  # DoWhy imports in 2 to 10 s, and far slower before its bytecode is cached.
_TICK_SECONDS, _TICKS_A_PULSE = 0.05, 5
_IDLE_SECONDS = 0.001  # A call that computes for less than this in a tick is waiting for something.
_MOST_STRETCH = 20


class Overdue(BaseException):
    """Raised inside a call whose time is up."""


class Deadline:
    """Watches the main thread from another, which wakes by itself and so costs a call nothing.

    A call is charged while it computes or blocks, and not while it imports or queues for a core.
    So a busy machine does not make a library seem to hang. `pulse` tells the host that all is well.
    """

    def __init__(self, pulse: Callable[[], None]) -> None:
        self.passed = False
        """Whether the last call ran out of time."""
        self.elapsed = 0.0
        """The CPU time of the last call; none if it imported something."""
        self.total = 0.0
        """The CPU time of all calls."""
        self._lock = threading.Lock()
        self._running = self._interruptible = False
        self._left = self._began = self._last_resort = 0.0
        self._reading = _read_clocks()
        signal.signal(signal.SIGINT, self._on_signal)
        threading.Thread(target=self._watch, args=[os.getppid(), pulse], daemon=True).start()

    def run(self, call: Callable[[], T], seconds: float) -> T:
        with self._lock:
            self._began, cpu, modules = self._reading = _read_clocks()
            self.passed, self._left = False, seconds
            self._running = self._interruptible = True
            self._arm()
        try:
            return call()
        finally:
            self._running = self._interruptible = False
            self.total += (elapsed := process_time() - cpu)
            self.elapsed = elapsed if len(sys.modules) == modules else 0.0

    def _arm(self) -> None:
        # A hang in C code stops every Python thread. If the host is gone too, only this ends it.
        if self._last_resort < self._reading[0] + self._left + 3:
            self._last_resort = self._reading[0] + self._left + 6
            faulthandler.dump_traceback_later(self._left + 6, exit=True)

    def _watch(self, host: int, pulse: Callable[[], None]) -> None:
        while os.getppid() == host:
            for _ in range(_TICKS_A_PULSE):
                sleep(_TICK_SECONDS)
                with self._lock:
                    if self._running and not self.passed:
                        self._charge()
                    elif not self._running and self._last_resort:
                        self._last_resort = 0.0
                        faulthandler.cancel_dump_traceback_later()
            if not (self._running and self.passed):
                pulse()
        os._exit(0)

    def _charge(self) -> None:
        before, self._reading = self._reading, _read_clocks()
        wall, cpu, imported = (now - then for now, then in zip(self._reading, before, strict=True))
        main = threading.main_thread().ident or 0
        frames = traceback.walk_stack(sys._current_frames()[main])
        loading = imported or any(frame.f_code.co_name == "_find_and_load" for frame, _ in frames)
        if not loading or monotonic() > self._began + LOADING_SECONDS:
            used = min(wall, _TICK_SECONDS if cpu < _IDLE_SECONDS else cpu)
            self._left -= max(used, wall / _MOST_STRETCH)
        if self._left > 0:
            self._arm()
            return
        self.passed = True
        if hasattr(signal, "pthread_kill"):  # This one also ends a wait on a lock.
            signal.pthread_kill(main, signal.SIGINT)
        else:
            _thread.interrupt_main()

    def _on_signal(self, *_: object) -> None:
        if self.passed and self._interruptible:
            self._interruptible = False
            raise Overdue


def _read_clocks() -> tuple[float, float, int]:
    return monotonic(), process_time(), len(sys.modules)
