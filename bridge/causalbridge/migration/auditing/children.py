"""Carry an audit into the workers that a program starts afresh, which inherit no taps."""

import json
import sys
from functools import cache
from typing import Any, NamedTuple

from causalbridge.backends import interpreters

SPAWNERS = {"multiprocessing.spawn", "multiprocess.spawn", "joblib.externals.loky.backend.spawn"}
"""Each has a `get_preparation_data`, whose result is the first thing that a worker unpickles."""

MAIN = "__audited_main__"
"""The name under which a worker imports the substitute of the script."""

_START = """
import runpy
try:
    runpy.run_path(boot)["load"](borrowing)(setup)
except Exception:  # The worker may be another Python, and must run all the same.
    pass
"""


class Bequest(NamedTuple):
    """Unpickling it starts the audit, also in an environment that lacks causalbridge."""

    setup: dict[str, Any]

    def __reduce__(self) -> tuple[Any, ...]:
        boot, borrowing = self.setup["boot"]
        return exec, (_START, {"boot": boot, "borrowing": borrowing, "setup": self.setup})


def is_starting() -> bool:
    """Whether this is a worker that imports the script, and so repeats the calls at its top."""
    process = sys.modules.get("multiprocessing.process")
    return process is not None and hasattr(process.current_process(), "_inheriting")


@cache
def booting() -> tuple[str, dict[str, Any]]:
    """The file that a worker runs to borrow our packages, and where they are."""
    *_, boot, borrowing = interpreters.command(f"{__package__}.programs:listen")
    return boot, json.loads(borrowing) | {"path": None}
