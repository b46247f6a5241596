"""Inside an audited process: run a script or a notebook, as Python or Jupyter would."""

import builtins
import json
import os
import runpy
import sys
from collections.abc import Mapping, Sequence
from importlib.abc import SourceLoader
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from causalbridge.backends import wire
from causalbridge.migration.auditing.children import MAIN
from causalbridge.migration.auditing.journal import Journal
from causalbridge.migration.auditing.recording import Recorder


def listen(setup: dict[str, Any]) -> None:
    """Start to record, in the program's process or in a worker of its."""
    # It is never closed, as the program's threads and exit handlers may call the libraries too.
    recorder = Recorder(wire.decode(setup["backends"]), setup)
    recorder.journals += [Journal(Path(each)) for each in setup["journals"]]
    if setup["sources"]:
        sys.meta_path.insert(0, _Substitutes(setup["sources"], setup.get("script")))


def main() -> None:
    setup = json.loads(Path(sys.argv[1]).read_bytes())
    listen(setup)
    # A script starts with `__annotations__` before Python 3.14, and `__cached__` before 3.15.
    blanks = {"__builtins__": builtins, "__annotations__": {}, "__cached__": None}
    ours, sys.modules["__main__"] = vars(sys.modules["__main__"]), ModuleType("__main__")
    vars(sys.modules["__main__"]).update({name: blanks[name] for name in blanks if name in ours})
    sys.argv = [setup["program"], *sys.argv[2:]]
    try:
        if setup["as_module"]:
            sys.path.insert(0, str(Path.cwd()))
            runpy._run_module_as_main(setup["program"])  # type: ignore[attr-defined]  # As -m does.
        else:
            _run(setup["program"], setup["sources"])
    except (Exception, KeyboardInterrupt) as error:
        at = error.__traceback__
        while at and at.tb_frame.f_globals.get("__package__") == __package__:
            at = at.tb_next
        sys.excepthook(type(error), error.with_traceback(at), at)
        sys.exit(130 if isinstance(error, KeyboardInterrupt) else 1)


def _run(program: str, sources: Mapping[str, str]) -> None:
    """`sources` maps the real paths of the program or its modules to files to run instead."""
    path, names = Path(program).resolve(), vars(sys.modules["__main__"])
    sys.path.insert(0, str(path.parent))
    source = Path(sources.get(str(path), path)).read_bytes()
    file = os.path.join(Path.cwd(), program)  # noqa: PTH118  Python does not tidy it.
    if program.lower().endswith(".ipynb"):
        from causalbridge.migration.auditing.notebooks import run_notebook

        sys.path.insert(0, "")
        run_notebook(source, file, names)
    else:
        names.update(__file__=file, __loader__=SourceFileLoader("__main__", file))
        exec(compile(source, file, "exec", dont_inherit=True), names)


class _Substitutes(SourceLoader):
    """Imports a module from its substitute, with no bytecode cached under the original's name."""

    def __init__(self, sources: Mapping[str, str], script: str | None) -> None:
        self._sources, self._script, self._files = sources, script, dict[str, str]()

    def find_spec(self, name: str, path: Sequence[str] | None, *_: object) -> ModuleSpec | None:
        if name == MAIN and self._script:
            self._files[name] = self._script
            return spec_from_file_location(name, self._script, loader=self)
        spec = PathFinder.find_spec(name, path)
        if not (spec and spec.origin and os.path.realpath(spec.origin) in self._sources):
            return None
        spec.loader, self._files[name] = self, spec.origin
        return spec

    def get_filename(self, name: str) -> str:
        return self._files[name]

    def get_data(self, path: str) -> bytes:
        return Path(self._sources.get(os.path.realpath(path), path)).read_bytes()
