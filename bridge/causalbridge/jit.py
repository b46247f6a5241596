"""Hot loops, written once: interpreted until the work repays loading numba, then compiled.

A kernel and the plain functions that it calls by name stay in the subset of Python that numba
compiles. ``CAUSALBRIDGE_JIT=always`` or ``never`` overrides the choice.
"""

import os
import sys
import threading
import zlib
from collections.abc import Callable
from pathlib import Path
from time import thread_time
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")

# Seconds of interpreting that cost about as much as loading numba, and one more cached kernel.
_FIRST_LOAD, _NEXT_LOAD = 0.4, 0.02
_STEPS_A_SECOND = 5e6

_lock = threading.RLock()
_registered: set[FunctionType] = set()


class Kernel(Generic[P, R]):
    """A hot loop. Call ``kernel.run(...)``, or ``kernel.sized(steps)(...)`` if one call is long."""

    _spent_by_all = 0.0  # One load of numba serves every kernel.

    def __init__(self, function: Callable[P, R], *, lean: bool = False) -> None:
        self.function = function
        self.run: Callable[P, R] = self._interpret
        self._lean = lean
        self._spent = self._foreseen = 0.0

    def sized(self, steps: float) -> Callable[P, R]:
        """The kernel, for a call that will take about `steps` turns of its inner loop."""
        self._foreseen = steps / _STEPS_A_SECOND
        return self.run

    def _interpret(self, *args: P.args, **kwargs: P.kwargs) -> R:
        mode = os.environ.get("CAUSALBRIDGE_JIT")
        foreseen, self._foreseen = self._foreseen, 0.0
        repays = self._spent + foreseen > _NEXT_LOAD and (
            "numba" in sys.modules or Kernel._spent_by_all + foreseen > _FIRST_LOAD
        )
        if mode == "always" or (repays and mode != "never"):
            with _lock:
                if self.run == self._interpret:
                    self.run = _compile(self.function, args, self._lean)
            return self.run(*args, **kwargs)
        began = thread_time()  # Not the clock: a busy machine slows the loading just as much.
        result = self.function(*args, **kwargs)
        self._spent += (seconds := thread_time() - began)
        Kernel._spent_by_all += seconds
        return result


def kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """Mark a hot loop over numpy arrays."""
    return Kernel(function)


def lean_kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """Mark a hot loop that allocates nothing and always gets the same types, by position.

    It skips numba's reference counts and type dispatch, which would outweigh a short search.
    """
    return Kernel(function, lean=True)


def _compile(function: Any, args: tuple[Any, ...], lean: bool) -> Any:
    if "numba" not in sys.modules:
        # Ctrl-C reaches only the main thread. Half imported, numba would stay broken for good.
        loading = threading.Thread(target=__import__, args=["numba"])
        loading.start()
        loading.join()
    import numba
    from numba.extending import register_jitable

    helpers = _helpers(function)
    for helper in helpers:
        if helper not in _registered:
            register_jitable(helper)
            _registered.add(helper)
    # numba's cache watches only the kernel's own file, so the name vouches for its helpers' files.
    files = sorted({Path(helper.__code__.co_filename) for helper in helpers})
    digest = zlib.crc32(b"".join(file.read_bytes() for file in files))
    function.__qualname__ = f"{function.__name__}_{digest:08x}"

    options = {"_nrt": False} if lean else {"nogil": True}
    try:
        compiled = numba.njit(function, cache=True, **options)
    except RuntimeError:  # A read-only install, with nowhere to cache.
        compiled = numba.njit(function, **options)
    return compiled.compile(tuple(map(numba.typeof, args))) if lean else compiled


def _helpers(function: FunctionType) -> list[FunctionType]:
    """The plain functions that `function` calls by name, directly or through one another."""
    found = [function]
    for caller in found:
        for name in caller.__code__.co_names:
            callee = caller.__globals__.get(name)
            ours = isinstance(callee, FunctionType) and callee.__module__.startswith(__package__)
            if ours and callee not in found:
                found.append(callee)  # type: ignore[arg-type]
    return found[1:]
