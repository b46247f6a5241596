"""Which bindings can reach each use of a name."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import libcst as cst

from causalbridge.migration.rewriting.tree import Import, Tree, imported

Nodes = list[cst.CSTNode]
LABELS = "attr", "keyword"
"""The fields in which a name is no variable."""
_BINDERS = "target", "name", "rest"
_DEFINITIONS = cst.FunctionDef, cst.ClassDef, cst.Param
_COMPREHENSIONS = cst.ListComp, cst.SetComp, cst.DictComp, cst.StarredDictComp, cst.GeneratorExp
_SCOPES = cst.FunctionDef, cst.Lambda, cst.ClassDef
_UNPACKINGS = cst.Tuple, cst.List, cst.Element, cst.StarredElement


class Flow(Tree):
    def __init__(self, module: cst.Module) -> None:
        super().__init__(module)
        self.reads: dict[str, list[cst.Name]] = defaultdict(list)
        self.writes: set[str] = set()
        """The names that are bound, deleted or declared other than by an import."""
        self.deleted: set[str] = set()
        self._declared: dict[tuple[cst.CSTNode, str], cst.CSTNode] = {}
        self._bound: dict[tuple[cst.CSTNode, str], Nodes] = defaultdict(list)
        self._sorted: dict[object, tuple[Nodes, list[int], Nodes]] = {}
        self._spans: dict[cst.CSTNode, tuple[int, int]] = {}
        bindings: list[tuple[str, cst.CSTNode]] = []
        for node in self.every(cst.Name):
            if self.field[node] in LABELS:
                continue
            name, above = node.value, self.parent[node]
            if self.is_read(node):
                self.reads[name].append(node)
                continue
            self.writes.add(name)
            if isinstance(above, cst.NameItem):
                self._declared[next(self._scopes(node)), name] = self.parent[above]
            elif self.around(node, cst.Del):
                self.deleted.add(name)
            else:
                bindings.append((name, above if type(above) in _DEFINITIONS else node))
        bindings += [(local, each) for each in self.imports for _, local, _ in imported(each)]
        # Outer scopes first, as `nonlocal` looks for its variable there.
        for name, binding in sorted(bindings, key=lambda each: len([*self._scopes(each[1])])):
            self._bound[self._home(name, binding, binds=True), name].append(binding)

    def is_read(self, node: cst.CSTNode) -> bool:
        """Whether a name, attribute or subscript is evaluated."""
        if self.field[node] in LABELS or type(self.parent[node]) is cst.MatchKeywordElement:
            return False
        while type(self.parent[node]) in _UNPACKINGS:
            node = self.parent[node]
        return self.field[node] not in _BINDERS

    def _scopes(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        """The scopes in which Python looks for a name at `node`, innermost first."""
        outside, escapes, innermost = False, False, True
        while node is not self.module:
            field, node = self.field[node], self.parent[node]
            kind = type(node)
            if kind is cst.Param or kind is cst.CompFor:  # Defaults, and a first iterable.
                outside = field != "name" if kind is cst.Param else field == "iter"
            elif kind is cst.NamedExpr:
                escapes = escapes or field == "target"
            elif kind in _SCOPES or kind in _COMPREHENSIONS:
                within = field in ("params", "body") if kind in _SCOPES else not escapes
                if within and not outside:
                    if innermost or kind is not cst.ClassDef:
                        yield node
                    innermost = False
                outside = False
        yield node

    def _home(self, name: str, at: cst.CSTNode, binds: bool = False) -> cst.CSTNode:
        """The scope whose variable `name` is at `at`."""
        for scope in self._scopes(at):
            declaration = self._declared.get((scope, name))
            if isinstance(declaration, cst.Global):
                break
            if not declaration and (binds or (scope, name) in self._bound):
                return scope
            binds = False
        return self.module

    @cached_property
    def stars(self) -> list[cst.ImportFrom]:
        return [n for n in self.every(cst.ImportFrom) if isinstance(n.names, cst.ImportStar)]

    def bindings(self, name: str, at: cst.CSTNode) -> list[cst.CSTNode]:
        """All that binds `name` in the scope where `at` finds it."""
        return self._bound.get((self._home(name, at), name), [])

    def reaching(self, name: str, use: cst.CSTNode) -> list[cst.CSTNode]:
        """The bindings whose value `name` may have at `use`."""
        local, times, others = self._in_order(name, use)
        stop = bisect_right(times, self.start[use])
        last = next((k for k in reversed(range(stop)) if self.precedes(local[k], use)), None)
        live = {*others, *local[last:stop]}
        for loop in self.ancestors(use):
            repeats = type(loop) in (cst.For, cst.While)
            if repeats and (last is None or not self.holds(loop, local[last])):
                live.update(local[stop : bisect_right(times, self.end[loop])])
        return sorted(live, key=self.start.__getitem__)

    def _in_order(self, name: str, use: cst.CSTNode) -> tuple[Nodes, list[int], Nodes]:
        """The bindings that run in order with `use`, when each is done, and the others."""
        frame = self.frame(use)
        key = self._home(name, use), name, frame
        if key not in self._sorted:
            found = self.bindings(name, use)
            # A comprehension's targets come later in the text than their uses.
            local = [b for b in found if self.frame(b) is frame and not self.around(b, cst.CompFor)]
            local.sort(key=self._done)
            self._sorted[key] = local, [*map(self._done, local)], [*{*found}.difference(local)]
        return self._sorted[key]

    def precedes(self, binding: cst.CSTNode, use: cst.CSTNode) -> bool:
        """Whether `binding` has always run by the time that `use` does."""
        if binding not in self._spans:
            self._spans[binding] = self._done(binding), self.end[self._block(binding)]
        done, end = self._spans[binding]
        return done <= self.start[use] < end

    def imports_before(self, use: cst.CSTNode) -> list[Import]:
        """The imports that have always run by the time that `use` does."""
        near = (each for block in self.ancestors(use) for each in self._imports_in.get(block, ()))
        return sorted((n for n in near if self.precedes(n, use)), key=self.start.__getitem__)

    @cached_property
    def _imports_in(self) -> dict[cst.CSTNode, list[Import]]:
        found = defaultdict(list)
        for each in self.imports:
            found[self._block(each)].append(each)
        return found

    def _block(self, binding: cst.CSTNode) -> cst.CSTNode:
        """What holds the code that cannot run without `binding`."""
        owner = self._owner(binding)
        if isinstance(owner, cst.BaseSmallStatement):
            owner = self.parent[owner]
        if isinstance(owner, cst.SimpleStatementLine | cst.FunctionDef | cst.ClassDef):
            owner = self.parent[owner]
        return owner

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
        names = [n for n in inside if isinstance(n, cst.Name) and self.is_read(n)]
        loops = (n for n in self.ancestors(later) if isinstance(n, cst.For | cst.While))
        until = max(
            [self.start[later], *(self.end[n] for n in loops if not self.holds(n, expression))]
        )
        return not any(isinstance(node, effects) for node in inside) and all(
            self.reaching(name.value, name) == self.reaching(name.value, later)
            and not any(map(self._alters, self._reads(name.value, self.end[expression], until)))
            for name in names
        )

    def _reads(self, name: str, start: int, stop: int) -> list[cst.Name]:
        reads = self.reads[name]
        first, last = (bisect_left(reads, at, key=self.start.__getitem__) for at in (start, stop))
        return reads[first:last]

    def _alters(self, node: cst.CSTNode) -> bool:
        while isinstance(above := self.parent[node], cst.Attribute | cst.Subscript):
            node = above
        if isinstance(above, cst.Call):
            return any(arg.keyword and arg.keyword.value == "inplace" for arg in above.args)
        return not self.is_read(node)
