"""Inside an audited process: run a script or a notebook, as Python or Jupyter would."""

import builtins
import json
import linecache
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from importlib.abc import SourceLoader
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

from causalbridge.backends import wire
from causalbridge.migration.auditing.recording import Recorder

CELL = "#cell"
"""Between a notebook's path and the number of a cell, in the file name of the cell's code."""

_MAGIC = re.compile(r"(?P<indent>\s*)(?P<magic>%time(it)? +(?P<code>[^-].*)|[%!?].*|[\w.]+\?+)")
_HARMLESS = re.compile(r"%%(time|timeit|capture)\b|%(matplotlib|load_ext|autoreload|config)\b")


def main() -> None:
    setup = json.loads(Path(sys.argv[1]).read_bytes())
    # It is never closed, as the program's threads and exit handlers may call the libraries too.
    recorder = Recorder(wire.decode(setup["backends"]))
    recorder.journals.append(Path(setup["journal"]).open("ab", buffering=0))  # noqa: SIM115
    _run(Path(setup["program"]), sys.argv[2:], setup["sources"])


def _run(path: Path, arguments: Sequence[str], sources: Mapping[str, str]) -> None:
    """`sources` maps the real paths of the program or its modules to files to run instead."""
    main = sys.modules["__main__"] = ModuleType("__main__")
    sys.argv = [str(path), *arguments]
    sys.path.insert(0, str(path.resolve().parent))
    if sources:
        sys.meta_path.insert(0, _Substitutes(sources))
    source = Path(sources.get(str(path.resolve()), path)).read_bytes()
    file = str(path.absolute())
    vars(main).update(__builtins__=builtins, __annotations__={})
    try:
        if path.suffix.lower() == ".ipynb":
            os.chdir(path.absolute().parent)
            vars(builtins).setdefault("display", print)
            for code in _cells(source, file):
                exec(code, vars(main))
        else:
            vars(main).update(
                __file__=file, __cached__=None, __loader__=SourceFileLoader("__main__", file)
            )
            exec(compile(source, file, "exec", dont_inherit=True), vars(main))
    except (Exception, KeyboardInterrupt) as error:
        at = error.__traceback__
        while at and at.tb_frame.f_globals is globals():
            at = at.tb_next
        sys.excepthook(type(error), error.with_traceback(at), at)
        sys.exit(130 if isinstance(error, KeyboardInterrupt) else 1)


def _cells(notebook: bytes, file: str) -> Iterator[CodeType]:
    for number, cell in enumerate(json.loads(notebook)["cells"], 1):
        if cell["cell_type"] == "code":
            name, text = f"{file}{CELL}{number}", "".join(cell["source"])
            linecache.cache[name] = (len(text), None, text.splitlines(keepends=True), name)
            yield _without_magics(text.split("\n"), name)


def _without_magics(lines: list[str], name: str) -> CodeType:
    """Only a line at which Python stumbles is a magic, so text in a string is safe."""
    while True:
        try:
            return compile("\n".join(lines), name, "exec", dont_inherit=True)
        except SyntaxError as error:
            at = min(error.lineno or 1, len(lines)) - 1
            if not (magic := _MAGIC.fullmatch(lines[at])):
                raise
        if not (magic["code"] or _HARMLESS.match(magic["magic"])):
            print(f"causalbridge: not run, in {name}: {magic['magic']}", file=sys.stderr)
            if magic["magic"].startswith("%%"):
                lines = [""] * len(lines)
        lines[at] = magic["indent"] + (magic["code"] or "pass")


class _Substitutes(SourceLoader):
    """Imports a module from its substitute, with no bytecode cached under the original's name."""

    def __init__(self, sources: Mapping[str, str]) -> None:
        self._sources, self._files = sources, dict[str, str]()

    def find_spec(self, name: str, path: Sequence[str] | None, *_: object) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        if not (spec and spec.origin and os.path.realpath(spec.origin) in self._sources):
            return None
        spec.loader, self._files[name] = self, spec.origin
        return spec

    def get_filename(self, name: str) -> str:
        return self._files[name]

    def get_data(self, path: str) -> bytes:
        return Path(self._sources.get(os.path.realpath(path), path)).read_bytes()
