"""The host's side of `boot`: how to start one of our functions in this or another environment."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from causalbridge.errors import BackendError

_ALWAYS_BORROWED = ("causalbridge", "lazy_loader", "pluggy")
_PROBE = "import sys; print('.'.join(map(str, sys.version_info[:2])))"
_OLDEST = (3, 11)


def command(entry: str, python: str | None = None, borrow: Iterable[str] = ()) -> list[str]:
    """The command that calls the ``"module:function"`` `entry`, which may read ``sys.argv``.

    With `python` it runs there, borrowing causalbridge, its plugins and the packages in `borrow`.
    """
    points = entry_points(group="causalbridge")
    modules = (*_ALWAYS_BORROWED, *borrow, *(point.module for point in points))
    setup = {
        "entry": entry,
        "path": None if python else list(map(str, sys.path)),
        "borrow": _folders(name.partition(".")[0] for name in modules),
        "plugins": [f"{point.name} = {point.value}" for point in points],
    }
    program = interpreter(python) if python else sys.executable
    # -I would ignore PYTHONHASHSEED.
    return [program, "-P", "-s", str(Path(__file__).with_name("boot.py")), json.dumps(setup)]


def environment(python: str | None) -> dict[str, str]:
    """The variables for `command`. The host's own search path would mix two environments."""
    dropped = ("PYTHONPATH", "PYTHONHOME") if python else ()
    return {key: value for key, value in os.environ.items() if key not in dropped}


@cache
def interpreter(python: str) -> str:
    """The program that `python` names: an interpreter, or the folder of its environment."""
    path = Path(python).expanduser()
    places = [path / "bin/python", path / "Scripts/python.exe", path / "python.exe", path]
    program = next(filter(None, map(shutil.which, map(str, places))), None)
    mend = "Give the path of a Python interpreter, or of its environment."
    if program is None:
        raise BackendError(f"{python} is not a program. {mend}")
    try:
        said = subprocess.check_output(
            [program, "-E", "-S", "-c", _PROBE],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=60,
        )
        major, minor = map(int, said.split(b"."))
    except (OSError, ValueError, subprocess.SubprocessError):
        raise BackendError(f"{python} does not run as Python. {mend}") from None
    if (major, minor) < _OLDEST:
        raise BackendError(
            f"{python} is Python {major}.{minor}, and the adapters need 3.11 or later. "
            "Install the same versions of the libraries under a newer Python."
        )
    return str(Path(program).absolute())


def _folders(packages: Iterable[str]) -> dict[str, str]:
    specs = filter(None, map(find_spec, packages))
    return {
        spec.name: str(
            Path(next(iter(spec.submodule_search_locations or [spec.origin or ""]))).parent
        )
        for spec in specs
    }
