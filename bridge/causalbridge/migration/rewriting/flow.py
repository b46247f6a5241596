"""A module's structure: what holds each node, and which bindings can reach each use of a name."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import TypeVar

import libcst as cst
from libcst import metadata

N = TypeVar("N", bound=cst.CSTNode)
Import = cst.Import | cst.ImportFrom
_BLOCKS = cst.Module, cst.IndentedBlock


class Flow(cst.CSTVisitor):
    def __init__(self, module: cst.Module) -> None:
        self.module = module
        self._wrapper = metadata.MetadataWrapper(module, unsafe_skip_copy=True)
        self._scopes = self._wrapper.resolve(metadata.ScopeProvider)
        self._contexts = self._wrapper.resolve(metadata.ExpressionContextProvider)
        self.parent: dict[cst.CSTNode, cst.CSTNode] = {}
        self.start: dict[cst.CSTNode, int] = {}
        self.end: dict[cst.CSTNode, int] = {}
        self.reads: dict[str, list[cst.Name]] = defaultdict(list)
        self.writes: set[str] = set()
        """The names that are bound, deleted or declared other than by an import."""
        self.deleted: set[str] = set()
        self._open: list[cst.CSTNode] = []
        module.visit(self)
        self._nodes = list(self.start)

    def on_visit(self, node: cst.CSTNode) -> bool:
        if self._open:
            self.parent[node] = self._open[-1]
        self.start[node] = len(self.start)
        self._open.append(node)
        if isinstance(node, cst.Name):
            above = self.parent[node]
            if node not in (getattr(above, "attr", None), getattr(above, "keyword", None)):
                if self.is_read(node) and not isinstance(above, cst.NameItem):
                    self.reads[node.value].append(node)
                else:
                    self.writes.add(node.value)
                if self._contexts.get(node) is metadata.ExpressionContext.DEL:
                    self.deleted.add(node.value)
        return not isinstance(node, Import)

    def on_leave(self, original_node: cst.CSTNode) -> None:
        self.end[self._open.pop()] = len(self.start)

    def is_read(self, node: cst.CSTNode) -> bool:
        return self._contexts.get(node) is metadata.ExpressionContext.LOAD

    def every(self, kind: type[N]) -> list[N]:
        return [node for node in self.start if isinstance(node, kind)]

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

    def around(self, node: cst.CSTNode, *kinds: type[N]) -> N | None:
        return next((each for each in self.ancestors(node) if isinstance(each, kinds)), None)

    def frame(self, node: cst.CSTNode) -> cst.CSTNode | None:
        """The function whose call runs `node`."""
        kinds: tuple[type[cst.CSTNode], ...] = cst.FunctionDef, cst.Lambda
        return self.around(node, *kinds)

    def statement(self, node: cst.CSTNode) -> cst.CSTNode:
        """The line or compound statement that holds `node`."""
        return next(n for n in (node, *self.ancestors(node)) if isinstance(self.parent[n], _BLOCKS))

    @cached_property
    def stars(self) -> list[cst.ImportFrom]:
        return [n for n in self.every(cst.ImportFrom) if isinstance(n.names, cst.ImportStar)]

    def bindings(self, name: str, at: cst.CSTNode) -> list[cst.CSTNode]:
        """All that binds `name` in the scope where `at` finds it."""
        scope = self._scopes.get(at)
        found = scope[name] if scope else ()
        nodes = {each.node for each in found if isinstance(each, metadata.Assignment)}
        return sorted(nodes & self.start.keys(), key=self.start.__getitem__)

    def reaching(self, name: str, use: cst.CSTNode) -> list[cst.CSTNode]:
        """The bindings whose value `name` may have at `use`."""
        frame, found = self.frame(use), self.bindings(name, use)
        # A comprehension's targets come later in the text than their uses.
        local = [b for b in found if self.frame(b) is frame and not self.around(b, cst.CompFor)]
        before = [each for each in local if self._done(each) <= self.start[use]]
        last = next((each for each in reversed(before) if self.precedes(each, use)), None)
        live = set(before[before.index(last) :] if last else before)
        for loop in self.ancestors(use):
            if isinstance(loop, cst.For | cst.While) and not (last and self.holds(loop, last)):
                live.update(each for each in local if self.holds(loop, each))
        stale = set(local) - live
        return [each for each in found if each not in stale]

    def precedes(self, binding: cst.CSTNode, use: cst.CSTNode) -> bool:
        """Whether `binding` has always run by the time that `use` does."""
        owner = self._owner(binding)
        if isinstance(owner, cst.BaseSmallStatement):
            owner = self.parent[owner]
        if isinstance(owner, cst.SimpleStatementLine | cst.FunctionDef | cst.ClassDef):
            owner = self.parent[owner]
        return self._done(binding) <= self.start[use] and self.holds(owner, use)

    def _owner(self, binding: cst.CSTNode) -> cst.CSTNode:
        if not isinstance(binding, cst.Name):
            return binding
        kinds = cst.BaseSmallStatement, cst.BaseCompoundStatement, cst.NamedExpr, cst.ExceptHandler
        return next(each for each in self.ancestors(binding) if isinstance(each, kinds))

    def _done(self, binding: cst.CSTNode) -> int:
        owner = self._owner(binding)
        plain = isinstance(owner, cst.Assign | cst.AnnAssign | cst.AugAssign)
        return self.end[owner if plain else binding]

    def assigned(self, target: cst.CSTNode) -> cst.BaseExpression | None:
        """The expression that is assigned to `target`, whole."""
        above = self.parent[target]
        if isinstance(above, cst.AssignTarget):
            above = self.parent[above]
        return above.value if isinstance(above, cst.Assign | cst.AnnAssign) else None

    def is_stable(self, expression: cst.CSTNode, later: cst.CSTNode) -> bool:
        """Whether `expression` can be evaluated at `later` instead, to the same value."""
        inside = self.inside(expression)
        effects = cst.Call | cst.NamedExpr | cst.Await | cst.Yield
        if self.frame(expression) is not self.frame(later):
            return False
        names = [n for n in inside if isinstance(n, cst.Name) and n in self.reads.get(n.value, ())]
        loops = (n for n in self.ancestors(later) if isinstance(n, cst.For | cst.While))
        until = max(
            [self.start[later], *(self.end[n] for n in loops if not self.holds(n, expression))]
        )
        return not any(isinstance(node, effects) for node in inside) and all(
            self.reaching(name.value, name) == self.reaching(name.value, later)
            and not any(
                self.end[expression] <= self.start[use] < until and self._alters(use)
                for use in self.reads[name.value]
            )
            for name in names
        )

    def _alters(self, node: cst.CSTNode) -> bool:
        while isinstance(above := self.parent[node], cst.Attribute | cst.Subscript):
            node = above
        if isinstance(above, cst.Call):
            return any(arg.keyword and arg.keyword.value == "inplace" for arg in above.args)
        return not self.is_read(node)
