"""A worker's own clock. Stopping an overdue call from inside spares a kill and a restart."""

import _thread
import faulthandler
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf
from time import monotonic, sleep

LOADING_SECONDS = 180.0  # DoWhy imports in 2 to 10 s, and far slower before its bytecode is cached.
_TICK_SECONDS = 0.05


class Overdue(BaseException):
    """Raised inside a call whose time is up."""


class Deadline:
    """Watches the main thread from another, which wakes by itself and so costs a call nothing."""

    def __init__(self, on_extension: Callable[[], None]) -> None:
        self.passed = False
        """Whether the last call ran out of time."""
        self.elapsed = 0.0
        self._on_extension = on_extension
        self._lock = threading.Lock()
        self._due, self._began, self._seconds, self._last_resort = inf, 0.0, 0.0, 0.0
        self._modules = 0
        signal.signal(signal.SIGINT, self._on_signal)
        threading.Thread(target=self._watch, args=[os.getppid()], daemon=True).start()

    @contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        with self._lock:
            self.passed, self._began, self._seconds = False, monotonic(), seconds
            self._restart()
        try:
            yield
        finally:
            with self._lock:
                self._due, self.elapsed = inf, monotonic() - self._began

    def _restart(self) -> None:
        self._due, self._modules = monotonic() + self._seconds, len(sys.modules)
        # A hang in C code stops every Python thread. If the host is gone too, only this ends it.
        if self._last_resort < self._due + 3:
            self._last_resort = self._due + 6
            faulthandler.dump_traceback_later(self._seconds + 6, exit=True)

    def _watch(self, host: int) -> None:
        while os.getppid() == host:
            sleep(_TICK_SECONDS)
            with self._lock:
                if self._due == inf and self._last_resort:
                    self._last_resort = 0.0
                    faulthandler.cancel_dump_traceback_later()
                elif monotonic() > self._due and not self.passed:
                    self._extend_or_interrupt()
        os._exit(0)

    def _extend_or_interrupt(self) -> None:
        main = threading.main_thread().ident or 0
        frames = traceback.walk_stack(sys._current_frames()[main])
        importing = any(frame.f_code.co_name == "_find_and_load" for frame, _ in frames)
        has_imported = importing or len(sys.modules) > self._modules
        # Loading is not what is being timed, so a call that has been importing gets its time again.
        if has_imported and monotonic() < self._began + LOADING_SECONDS:
            self._restart()
            self._on_extension()
            return
        self.passed = True
        if hasattr(signal, "pthread_kill"):  # This one also ends a wait on a lock.
            signal.pthread_kill(main, signal.SIGINT)
        else:
            _thread.interrupt_main()

    def _on_signal(self, *_: object) -> None:
        if self.passed and self._due != inf:
            self._due = inf
            raise Overdue
