"""A module's structure: what holds each node, and in which order the nodes come.

LibCST's visitors rebuild every node that they pass, white space included, so we walk by hand.
"""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from functools import cache, cached_property
from typing import TypeVar, get_args

import libcst as cst
from libcst import metadata
from libcst.helpers import get_full_name_for_node

N = TypeVar("N", bound=cst.CSTNode)
ImportFrom = cst.ImportFrom | cst.LazyImportFrom
Import = cst.Import | cst.LazyImport | ImportFrom
_BLOCKS = cst.Module, cst.IndentedBlock
_LAYOUT = "whitespace", "lines", "header", "footer", "comma", "lpar", "rpar", "bracket", "dot"
_LAST = "body", "handlers", "orelse", "finalbody"


@cache
def _parts(kind: type[cst.CSTNode]) -> list[str]:
    """The fields that can hold code, last first."""
    names = [f.name for f in fields(kind) if not any(word in f.name for word in _LAYOUT)]
    return [] if issubclass(kind, Import) else sorted(names, key=_LAST.__contains__)[::-1]


def walk(root: cst.CSTNode) -> Iterator[tuple[cst.CSTNode, str, cst.CSTNode]]:
    """Each node below `root` in order, after its parent and field. Imports are not entered."""
    pending = [(root, "", root)]
    while pending:
        _, field, node = step = pending.pop()
        if field:
            yield step
        for name in _parts(type(node)):
            value = getattr(node, name)
            if isinstance(value, list | tuple):
                pending += [(node, name, each) for each in reversed(value)]
            elif value is not None and isinstance(value, cst.CSTNode):
                pending.append((node, name, value))


def imported(statement: Import) -> Iterator[tuple[cst.ImportAlias, str, str]]:
    """Each name that `statement` imports, with the local name and the path that it binds."""
    for alias in () if isinstance(statement.names, cst.ImportStar) else statement.names:
        name, local = alias.evaluated_name, alias.evaluated_alias
        if isinstance(statement, ImportFrom):
            yield alias, local or name, f"{source(statement)}.{name}"
        else:
            top = name.partition(".")[0]
            yield alias, local or top, name if local else top


def source(statement: ImportFrom) -> str:
    module = statement.module and get_full_name_for_node(statement.module)
    return "." * len(statement.relative) + (module or "")


def is_lazy(statement: cst.CSTNode) -> bool:
    return isinstance(statement, cst.LazyImport | cst.LazyImportFrom)


class Tree:
    def __init__(self, module: cst.Module) -> None:
        self.module = module
        self.parent: dict[cst.CSTNode, cst.CSTNode] = {}
        self.field: dict[cst.CSTNode, str] = {}
        """The attribute of its parent that holds each node."""
        for above, field, node in walk(module):
            self.parent[node], self.field[node] = above, field
        self._nodes = [module, *self.parent]
        self.start = {node: number for number, node in enumerate(self._nodes)}
        self.end: dict[cst.CSTNode, int] = {module: len(self._nodes)}
        for node, above in reversed(self.parent.items()):
            self.end.setdefault(above, self.end.setdefault(node, self.start[node] + 1))

    def every(self, *kinds: type[N]) -> list[N]:
        return [node for node in self._nodes if type(node) in kinds]  # type: ignore[misc]

    @cached_property
    def imports(self) -> list[Import]:
        return self.every(*get_args(Import))

    @cached_property
    def _wrapper(self) -> metadata.MetadataWrapper:
        return metadata.MetadataWrapper(self.module, unsafe_skip_copy=True)

    def line(self, node: cst.CSTNode) -> int:
        return self._wrapper.resolve(metadata.PositionProvider)[node].start.line

    def code(self, node: cst.CSTNode) -> str:
        return self.module.code_for_node(node)

    def holds(self, outer: cst.CSTNode, inner: cst.CSTNode) -> bool:
        return self.start[outer] <= self.start[inner] < self.end[outer]

    def inside(self, node: cst.CSTNode) -> list[cst.CSTNode]:
        return self._nodes[self.start[node] : self.end[node]]

    def ancestors(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        while node in self.parent:
            node = self.parent[node]
            yield node

    def with_ancestors(self, nodes: Iterable[cst.CSTNode]) -> set[cst.CSTNode]:
        found: set[cst.CSTNode] = {self.module}
        for node in nodes:
            while node not in found:
                found.add(node)
                node = self.parent[node]
        return found

    def around(self, node: cst.CSTNode, *kinds: type[N]) -> N | None:
        return next((each for each in self.ancestors(node) if type(each) in kinds), None)  # type: ignore[return-value]

    def frame(self, node: cst.CSTNode) -> cst.CSTNode | None:
        """The function whose call runs `node`."""
        return self._frames.get(node)

    @cached_property
    def _frames(self) -> dict[cst.CSTNode, cst.CSTNode | None]:
        found: dict[cst.CSTNode, cst.CSTNode | None] = {}
        for node, above in self.parent.items():
            found[node] = (
                above if type(above) in (cst.FunctionDef, cst.Lambda) else found.get(above)
            )
        return found

    def statement(self, node: cst.CSTNode) -> cst.CSTNode:
        """The line or compound statement that holds `node`."""
        return next(n for n in (node, *self.ancestors(node)) if isinstance(self.parent[n], _BLOCKS))
