"""Which of a library's things each expression may be."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import libcst as cst
from libcst.helpers import get_full_name_for_node

from causalbridge.migration.rewriting.flow import Flow
from causalbridge.migration.rewriting.rulebook import Rulebook
from causalbridge.migration.rewriting.tree import Import, imported, source


@dataclass(frozen=True)
class Thing:
    path: str
    factory: bool = False
    """It is the user's function or subclass, which gives instances of `path`."""
    overridden: frozenset[str] = frozenset()


Things = frozenset[Thing]
UNKNOWN = Thing("")
FOREIGN = Thing("", factory=True)
"""Surely not the library's: an instance of another class, or a method of the user's own."""
_UNKNOWN = frozenset({UNKNOWN})


class Meanings:
    """`elsewhere` gives the meaning of a path in the user's other modules.

    `shared` tells whether code that we cannot see uses a name of this one.
    """

    def __init__(
        self,
        flow: Flow,
        book: Rulebook,
        elsewhere: Callable[[str], Things | None],
        shared: Callable[[str], bool],
    ) -> None:
        self.flow, self.book, self.elsewhere, self.shared = flow, book, elsewhere, shared
        self._found: dict[cst.CSTNode, Things] = {}

    def of(self, node: cst.CSTNode) -> Things:
        if node not in self._found:
            self._found[node] = _UNKNOWN  # What a definition in terms of itself will see.
            self._found[node] = frozenset(self._work_out(node))
        return self._found[node]

    def paths(self, node: cst.CSTNode) -> set[str]:
        """What `node` may be, if it is surely the library's own."""
        things = self.of(node)
        return set() if any(t.factory or not t.path for t in things) else {t.path for t in things}

    def path(self, node: cst.CSTNode) -> str | None:
        paths = self.paths(node)
        return paths.pop() if len(paths) == 1 else None

    def export(self, name: str) -> Things:
        """What another module gets by importing `name`."""
        bindings = self.flow.bindings(name, self.flow.module)
        return frozenset(t for each in bindings for t in self._bound(name, each)) or _UNKNOWN

    def is_library(self, path: str) -> bool:
        return path.partition(".")[0] in self.book.packages

    def starred(self, name: cst.Name) -> list[str]:
        """The paths that ``import *`` may have given to `name`, with "" for another module's."""
        found: list[str] = []
        if self.flow.stars and not self.flow.reaching(name.value, name):
            for star in self.flow.stars:
                path = self.book.canonical(f"{source(star)}.{name.value}")
                if path in self.book.known:
                    found = [path]
                elif found and not self.is_library(path):
                    found.append("")
        return found

    def _work_out(self, node: cst.CSTNode) -> Iterable[Thing]:
        match node:
            case cst.Name(value="None"):
                return ()
            case cst.Name(value=name):
                bound = [t for b in self.flow.reaching(name, node) for t in self._bound(name, b)]
                return bound or [Thing(path) for path in self.starred(node)] or _UNKNOWN
            case cst.Attribute(value=owner, attr=cst.Name(value=name)):
                fields = self._fields.get((self._class_of_self(owner), name))
                if fields:
                    return [t for each in fields for t in (self.of(each) if each else _UNKNOWN)]
                return [self._member(thing, name) for thing in self.of(owner)]
            case cst.Call(func=cst.Name(value="super")):
                kind = self.flow.around(node, cst.ClassDef)
                return self._instances(self._bases(kind)) if kind else _UNKNOWN
            case cst.Call(func=callee):
                things = self.of(callee)
                constructs = (get_full_name_for_node(callee) or "").rpartition(".")[2][:1].isupper()
                return {FOREIGN} if constructs and things == _UNKNOWN else self._instances(things)
            case cst.IfExp(body=one, orelse=other):
                return self.of(one) | self.of(other)
            case cst.ClassDef(body=body):
                own = {each.name.value for each in body.body if isinstance(each, cst.FunctionDef)}
                bases = self._bases(node)
                return [
                    Thing(t.path, True, t.overridden | own) for t in bases if t.path
                ] or _UNKNOWN
            case cst.FunctionDef(decorators=[], asynchronous=None):
                return [
                    replace(t, path=t.path[:-2], factory=True) if t.path.endswith("()") else UNKNOWN
                    for each in self.flow.inside(node)
                    if type(each) is cst.Return and each.value and self.flow.frame(each) is node
                    for t in self.of(each.value)
                ] or _UNKNOWN
            case cst.Param():
                return self._parameter(node)
        return _UNKNOWN

    def _bound(self, name: str, binding: cst.CSTNode) -> Things:
        if isinstance(binding, Import):
            path = [path for _, local, path in imported(binding) if local == name][-1]
            if self.is_library(path):
                return frozenset({Thing(self.book.canonical(path))})
            return self.elsewhere(path) or _UNKNOWN
        if isinstance(binding, cst.Name):
            value = self.flow.assigned(binding)
            return self.of(value) if value else _UNKNOWN
        return self.of(binding)

    def _member(self, owner: Thing, name: str) -> Thing:
        if not owner.path or name in owner.overridden:
            return UNKNOWN if owner == UNKNOWN else FOREIGN
        path = f"{owner.path}.{name}"
        in_module = "(" not in path and owner.path not in self.book.known
        return Thing(self.book.canonical(path) if in_module else path)

    def _instances(self, callees: Iterable[Thing]) -> Iterator[Thing]:
        for each in callees:
            path = self.book.returns.get(f"{each.path}()")
            if path is None and each.path in self.book.known:
                path = f"{each.path}()"
            yield Thing(path, overridden=each.overridden) if path else UNKNOWN

    def _bases(self, kind: cst.ClassDef) -> Things:
        # The first base is the one whose methods are found first.
        return self.of(kind.bases[0].value) if kind.bases else _UNKNOWN

    def _parameter(self, parameter: cst.Param) -> Iterable[Thing]:
        function = self.flow.frame(parameter)
        if not isinstance(function, cst.FunctionDef) or parameter.star in ("*", "**"):
            return _UNKNOWN
        if kind := self._class_of_self(parameter.name):
            return self._instances(self.of(kind)) if self.of(kind) != _UNKNOWN else {FOREIGN}
        if parameter.annotation:
            return self._instances(self._types(parameter.annotation.annotation))
        name, found = function.name.value, set[Thing]()
        if self.shared(name) or self.flow.around(function, cst.ClassDef) or function.decorators:
            return _UNKNOWN
        positional = [*function.params.posonly_params, *function.params.params]
        for use in self.flow.reads.get(name, ()):
            call = self.flow.parent[use]
            if not isinstance(call, cst.Call) or any(arg.star for arg in call.args):
                return _UNKNOWN
            passed = {p.name.value: a for p, a in zip(positional, call.args, strict=False)}
            passed = {k: arg for k, arg in passed.items() if not arg.keyword}
            passed |= {arg.keyword.value: arg for arg in call.args if arg.keyword}
            argument = passed.get(parameter.name.value)
            value = argument.value if argument else parameter.default
            found |= self.of(value) if value else _UNKNOWN
        return found or _UNKNOWN

    def _types(self, annotation: cst.BaseExpression) -> Things:
        match annotation:
            case cst.BinaryOperation(left=one, operator=cst.BitOr(), right=other):
                return self._types(one) | self._types(other)
            case cst.Subscript(
                value=cst.Name(value="Optional") | cst.Attribute(attr=cst.Name(value="Optional")),
                slice=[cst.SubscriptElement(slice=cst.Index(value=inner))],
            ):
                return self._types(inner)
        return self.of(annotation)

    def _class_of_self(self, node: cst.CSTNode) -> cst.ClassDef | None:
        is_self = isinstance(node, cst.Name) and node.value == "self"
        return self.flow.around(node, cst.ClassDef) if is_self else None

    @cached_property
    def _fields(self) -> dict[tuple[cst.ClassDef | None, str], list[cst.BaseExpression | None]]:
        """The values that each class's methods assign to ``self.name``."""
        found: dict[tuple[cst.ClassDef | None, str], list[cst.BaseExpression | None]] = {}
        for node in self.flow.every(cst.Attribute):
            if not self.flow.is_read(node) and (kind := self._class_of_self(node.value)):
                found.setdefault((kind, node.attr.value), []).append(self.flow.assigned(node))
        return found
