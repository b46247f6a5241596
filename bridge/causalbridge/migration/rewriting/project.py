"""Follow names between the files, and give each one's outcome."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import libcst as cst

from causalbridge.errors import FormatError
from causalbridge.migration.rewriting.flow import Flow
from causalbridge.migration.rewriting.installed import is_installed, parse
from causalbridge.migration.rewriting.meanings import Meanings, Things
from causalbridge.migration.rewriting.outcome import FileMigration, Notice
from causalbridge.migration.rewriting.outsiders import Importers, named_in_text
from causalbridge.migration.rewriting.rewriter import rewrite
from causalbridge.migration.rewriting.rulebook import Rulebook
from causalbridge.migration.rewriting.rules import Rules
from causalbridge.migration.rewriting.sources import BEYOND_LIBCST, UNREADABLE, Notebook, Script

MAX_CODE = 2_000_000


class Project:
    def __init__(self, files: Sequence[Path], libraries: Sequence[Rules], to: str) -> None:
        self.data: dict[Path, bytes] = {}
        self.failures: dict[Path, str] = {}
        for file in files:
            try:
                self.data[file] = file.read_bytes()
            except OSError as error:
                self.failures[file] = f"it cannot be read ({error.strerror})"
        libraries = [r for r in libraries if any(_has(d, r.package) for d in self.data.values())]
        self.absent = [rules.package for rules in libraries if not is_installed(rules.package)]
        self.book = Rulebook([r for r in libraries if r.package not in self.absent], to)
        self._importers = Importers(self.data, self.book.packages)
        self._opened: dict[Path, tuple[Script | Notebook, Meanings]] = {}

    def migrate(self, file: Path) -> FileMigration:
        data = self.data.get(file, b"")
        untouched = FileMigration(file, data, data, skipped=self.failures.get(file))
        absent = [
            Notice(file, 1, f"{name} is not installed, so its calls were left. Install it.")
            for name in self.absent
            if _has(data, name)
        ]
        if not (self._names_a_library(data) or self._shows_a_sign(data)):
            return FileMigration(file, data, data, absent, skipped=untouched.skipped)
        try:
            source, meanings = self._open(file)
            code, remarks = rewrite(meanings)
            del self._opened[file]  # Trees are large, and few are asked for again.
            cells = source.split(code)
            new = source.encode(cells)
            if new != data:
                _check(meanings.flow.module, source.code, code)
        except UNREADABLE as error:
            return FileMigration(file, data, data, skipped=_cause(error))
        notices = [
            Notice(file, 1, "This cell has a syntax error, so it was left. Mend it.", cell)
            for cell in source.unread
        ]
        for at, text in remarks:
            cell, line = source.locate(at)
            notices.append(Notice(file, line, text, cell))
        changes = {n: (old, cells[n]) for n, old in source.cells.items() if old != cells[n]}
        return FileMigration(file, data, new, absent + notices, changes)

    def _names_a_library(self, data: bytes) -> bool:
        return any(_has(data, package) for package in self.book.packages)

    def _shows_a_sign(self, data: bytes) -> bool:
        return any(
            _has(data, sign)
            for method, rules in self.book.telltale.items()
            if f".{method}(".encode() in data
            for rule in rules
            for sign in rule.signs
        )

    def _open(self, file: Path) -> tuple[Script | Notebook, Meanings]:
        if file not in self._opened:
            source = (Notebook if file.suffix == ".ipynb" else Script)(self.data[file])
            if len(source.code) > MAX_CODE:
                raise FormatError(f"it has over {MAX_CODE // 10**6} MB of code. Split it")
            newline = {"default_newline": "\n"} if isinstance(source, Notebook) else {}
            module = cst.parse_module(source.code, cst.PartialParserConfig(**newline))  # type: ignore[arg-type]
            flow = Flow(module)
            shared = named_in_text(flow, source.masked)
            if file.suffix == ".py":
                shared |= self._importers.taken_from(_module(file).name)
            is_dynamic = not flow.reads.keys().isdisjoint({"eval", "exec", "globals"})
            everything = "*" in shared or file.name == "__init__.py" or is_dynamic
            shared |= {"*"} if shared else set()  # Any of them may come from an `import *`.
            self._opened[file] = (
                source,
                Meanings(
                    flow,
                    self.book,
                    lambda path: self._elsewhere(file, path),
                    lambda name: everything or name in shared,
                ),
            )
        return self._opened[file]

    @cached_property
    def _modules(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for file in self.data:
            if file.suffix == ".py":
                found[_module(file).name].append(file)
        return found

    def _elsewhere(self, file: Path, path: str) -> Things | None:
        """The meaning of a name that `file` imports from another file of the project."""
        dotted, _, name = path.rpartition(".")
        parts, level = [p for p in dotted.split(".") if p], len(dotted) - len(dotted.lstrip("."))
        near = Path(file.resolve().parent, *[".."] * (level - 1), *parts).resolve()
        namesakes = self._modules.get(near.name, []) if dotted else []
        found = [each for each in namesakes if _module(each) == near]
        if not found and not level:
            found = [each for each in namesakes if [*_module(each).parts[-len(parts) :]] == parts]
        if len(found) != 1:
            return None
        other = found[0]
        relays = other.name == "__init__.py"
        if not (relays or self._names_a_library(self.data[other])):
            return None
        try:
            return self._open(other)[1].export(name)
        except UNREADABLE:
            return None


def _has(data: bytes, word: str) -> bool:
    # In a notebook's JSON, the `n` of a line break can come just before the word.
    return word.encode() in data and bool(re.search(rb"(?:\b|\\n)%s\b" % word.encode(), data))


def _module(file: Path) -> Path:
    file = file.resolve()
    return file.parent if file.name == "__init__.py" else file.with_suffix("")


def _check(module: cst.Module, old: str, new: str) -> None:
    if module.code != old:
        raise FormatError("its layout would not be kept. Run a formatter on it first")
    try:
        parse(new)
    except SyntaxError as error:
        raise FormatError(
            f"the rewrite would not compile ({error.msg}). Update it by hand"
        ) from None


def _cause(error: BaseException) -> str:
    if isinstance(error, FormatError):
        return str(error)
    if isinstance(error, SyntaxError):
        where = f" at line {error.lineno}" if error.lineno else ""
        return f"it has a syntax error{where} ({error.msg}). Mend that first"
    if isinstance(error, BEYOND_LIBCST):
        return f"LibCST cannot parse it ({str(error).splitlines()[0]}). Update it by hand"
    if isinstance(error, RecursionError | MemoryError):
        return "it is nested too deeply. Split its longest expression"
    return f"it cannot be read ({str(error).splitlines()[0]}). Mend that first"
