"""The names of a module that are used where we cannot rename them."""

import ast
import os
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import libcst as cst

from causalbridge.migration.rewriting.flow import Flow
from causalbridge.migration.rewriting.installed import parse
from causalbridge.migration.rewriting.sources import UNREADABLE, Notebook


class Importers:
    def __init__(self, files: Mapping[Path, bytes], libraries: Collection[str]) -> None:
        self._files, self._libraries = files, libraries
        self._takings: dict[Path, dict[str, set[str]]] = {}

    def taken_from(self, module: str) -> set[str]:
        """The names that the files may take from a module of this name."""
        others = self._by_word.get(os.fsencode(module), ())
        for other in others:
            if other not in self._takings:
                self._takings[other] = _takings(other, self._files[other], self._libraries)
        return {name for other in others for name in self._takings[other][module]}

    @cached_property
    def _by_word(self) -> dict[bytes, list[Path]]:
        """The files that have each word in a line that imports."""
        found = defaultdict(list)
        for file, data in self._files.items():
            # Two searches, as each is fast only if it starts with a fixed word.
            lines = re.findall(rb"import +(?:\([^)]*|.*)", data)
            lines += re.findall(rb"from [\w.]+ +import", data)
            for word in set(re.findall(rb"\w+", b" ".join(lines))):
                found[word].append(file)
        return found


def _takings(file: Path, data: bytes, libraries: Collection[str]) -> dict[str, set[str]]:
    """The names that `file` takes from each module, by the last part of the module's name."""
    try:
        nodes = list(ast.walk(parse(Notebook(data).code if file.suffix == ".ipynb" else data)))
    except UNREADABLE:  # It may be sound in a later Python, and take anything.
        return defaultdict(lambda: {"*"})
    taken, modules = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for node in nodes:
        if isinstance(node, ast.alias) and node.asname:
            modules[node.asname].add(node.name.rpartition(".")[2])
        elif isinstance(node, ast.ImportFrom):
            parts = (node.module or "").split(".")
            if node.level or parts[0] not in libraries:
                taken[parts[-1]].update(alias.name for alias in node.names)
    for node in nodes:
        match node:
            case ast.Attribute(ast.Name(owner) | ast.Attribute(_, owner), name):
                for module in (owner, *modules[owner]):
                    taken[module].add(name)
    return taken


def named_in_text(flow: Flow, masked: Sequence[str]) -> set[str]:
    """The words in magics, quoted annotations and ``__all__``."""
    exports = [*flow.bindings("__all__", flow.module), *flow.reads.get("__all__", ())]
    holders = [*flow.every(cst.Annotation), *map(flow.statement, exports)]
    strings = (n for each in holders for n in flow.inside(each) if isinstance(n, cst.SimpleString))
    return set(re.findall(r"\w+", " ".join([*masked, *(each.value for each in strings)])))
