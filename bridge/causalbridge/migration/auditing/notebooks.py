"""Run a notebook's cells as Jupyter would, with the few magics on which results depend."""

import ast
import builtins
import json
import linecache
import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path
from textwrap import dedent
from types import CodeType
from typing import Any

CELL = "#cell"
"""Between a notebook's path and the number of a cell, in the file name of the cell's code."""

_MAGIC = re.compile(
    r"""(?P<before>\s*(?:[\w.,\ ]+=\s*)?)
    (?: %time(?:it)?\ +(?:-[nr]\ *\d+\ +)*(?P<code>[^-].*) | (?P<magic>[%!?].*|[\w.]+\?+\s*) )""",
    re.VERBOSE,
)
_UNMARKED = re.compile(r"^(?=(pip|conda|cd|ls|pwd) )")  # IPython takes these without their sign.
_AROUND_PYTHON = re.compile(r"%%(time|timeit|capture|prun)\b.*")
_HARMLESS = ("matplotlib", "load_ext", "reload_ext", "autoreload", "config")


def run_notebook(notebook: bytes, file: str, names: dict[str, Any]) -> None:
    os.chdir(Path(file).parent)
    os.environ.setdefault("MPLBACKEND", "agg")  # A window would wait to be closed.
    vars(builtins).setdefault("display", lambda *shown, **_: print(*shown, sep="\n"))
    # Not a builtin, or the libraries would take this for IPython.
    names["get_ipython"] = lambda: Shell(names)
    _run_cells(notebook, file, names)


def _run_cells(notebook: bytes, file: str, names: dict[str, Any]) -> None:
    for number, cell in enumerate(json.loads(notebook)["cells"], 1):
        if cell["cell_type"] == "code":
            try:
                _run_cell("".join(cell["source"]), f"{file}{CELL}{number}", names)
            except Exception:
                if "raises-exception" not in cell.get("metadata", {}).get("tags", ()):
                    raise


class Shell:
    """Stands for IPython's. What it does not run, it names on stderr."""

    def __init__(self, names: dict[str, Any]) -> None:
        self.user_ns = names

    def run_line_magic(self, name: str, line: str) -> None:
        line = re.sub(r"\$\{?(\w+)\}?|\{(\w+)\}", self._value, line.strip())
        if name == "cd" and not line.startswith("-"):
            os.chdir(Path(line.strip("'\"") or "~").expanduser())
        elif name == "env" and (setting := re.fullmatch(r"(\w+)(?: *= *| +)(.*)", line)):
            os.environ[setting[1]] = setting[2]
        elif name == "run" and not line.startswith("-"):
            self._run(*shlex.split(line))
        elif name not in _HARMLESS:
            _skip(f"%{name} {line}")

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        _run_cell(f"%%{name} {line}\n{cell}", sys._getframe(1).f_code.co_filename, self.user_ns)

    def system(self, command: str) -> None:
        _skip(f"!{command}")  # It may well install other versions than those under audit.

    def getoutput(self, command: str) -> list[str] | None:
        if re.search(r"[${]|\binstall\b", command):  # IPython would fill in Python's values.
            self.system(command)
            return None
        return subprocess.getoutput(command).splitlines()

    def _value(self, mention: re.Match[str]) -> str:
        return str(self.user_ns.get(mention[1] or mention[2], mention[0]))

    def _run(self, file: str, *arguments: str) -> None:
        path = Path(file if Path(file).is_file() else f"{file}.py").absolute()
        argv, sys.argv = sys.argv, [file, *arguments]
        try:
            if path.suffix == ".ipynb":
                _run_cells(path.read_bytes(), str(path), self.user_ns)
            else:
                made = runpy.run_path(str(path), run_name="__main__")
                self.user_ns |= {key: made[key] for key in made if not key.startswith("__")}
        finally:
            sys.argv = argv


def _run_cell(text: str, name: str, names: dict[str, Any]) -> None:
    linecache.cache.setdefault(name, (len(text), None, text.splitlines(keepends=True), name))
    if text.lstrip().startswith("%%"):
        if not (wrapper := _AROUND_PYTHON.match(text.lstrip())):
            _skip(text.strip().splitlines()[0], name)
            return
        text = text.replace(wrapper[0], "", 1)
    if awaiting := eval(_compiled(dedent(text) if text[:1] == " " else text, name), names):
        import asyncio

        asyncio.run(awaiting)


def _compiled(text: str, name: str) -> CodeType:
    """Only a line at which Python stumbles is a magic, so text in a string is safe."""
    lines = text.split("\n")
    while True:
        try:
            return compile("\n".join(lines), name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, True)  # type: ignore[no-any-return]
        except SyntaxError as error:
            at = min(error.lineno or 1, len(lines)) - 1
            lines[at] = _UNMARKED.sub("%", lines[at])
            if not _MAGIC.fullmatch(lines[at]):
                raise
        for following in range(at + 1, len(lines)):
            if lines[at].endswith("\\"):
                lines[at], lines[following] = lines[at][:-1] + lines[following], ""
        lines[at] = _MAGIC.sub(_as_python, lines[at], 1)


def _as_python(found: re.Match[str]) -> str:
    before, magic = found["before"], found["magic"]
    if found["code"]:
        return before + found["code"]
    if magic.startswith("%"):
        return f"{before}get_ipython().run_line_magic{magic[1:].partition(' ')[::2]!r}"
    if magic.startswith("!"):
        return f"{before}get_ipython().{'getoutput' if '=' in before else 'system'}({magic[1:]!r})"
    return f"{before}None"  # It asks for help.


def _skip(magic: str, name: str | None = None) -> None:
    frame = sys._getframe()
    while frame.f_back and frame.f_globals is globals():
        frame = frame.f_back
    print(f"causalbridge: not run, in {name or frame.f_code.co_filename}: {magic}", file=sys.stderr)
