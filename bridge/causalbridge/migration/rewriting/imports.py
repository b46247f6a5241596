"""Choose local names for what moved, and bring the import statements into line."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from itertools import count

import libcst as cst

from causalbridge.migration.rewriting.installed import offers
from causalbridge.migration.rewriting.meanings import Meanings
from causalbridge.migration.rewriting.tree import Import, ImportFrom, imported, is_lazy, source

Wanted = tuple[str, str]
"""A path, and its local name."""


class Imports:
    def __init__(self, meanings: Meanings, target: Callable[[str], str]) -> None:
        self.meanings, self.flow, self.target = meanings, meanings.flow, target
        self.after: dict[cst.CSTNode, set[Wanted]] = defaultdict(set)
        self.before: dict[cst.CSTNode, set[Wanted]] = defaultdict(set)
        self._joined: dict[cst.CSTNode, set[Wanted]] = defaultdict(set)
        self.renamed: dict[str, str] = {}
        self._owners: dict[str, set[str | None]] = defaultdict(set)
        """What each name means anywhere in the file. `None` is something of the user's."""
        for name in self.flow.writes:
            self._owners[name].add(None)
        bound = [(s, *each) for s in self.flow.imports for each in imported(s)]
        for statement, _, local, path in bound:
            self._owners[local].add(self.destination(statement, path))
        for name, uses in self.flow.reads.items():
            if name not in self._owners:
                self._owners[name].add((free := meanings.path(uses[0])) and target(free))
        aliased = {local for _, alias, local, _ in bound if alias.asname}
        for statement, _, local, path in bound:
            new = self.destination(statement, path)
            name = new.rpartition(".")[2]
            alone = self._owners[local] == {new} and local not in aliased
            if name != local and alone and not meanings.shared(local) and self._claim(name, new):
                self.renamed[local] = name

    @cached_property
    def _spelt_out(self) -> set[str | None]:
        return {self.meanings.path(node) for node in self.flow.every(cst.Attribute)}

    def destination(self, statement: Import, path: str) -> str:
        # An import under `except` is there for other versions.
        if not isinstance(statement, ImportFrom) or self.flow.around(statement, cst.ExceptHandler):
            return path
        canonical = self.meanings.book.canonical(path)
        return path if (new := self.target(canonical)) == canonical else new

    def local_name(self, path: str) -> str:
        """A name for `path` that means nothing else in the file."""
        name, package = path.rpartition(".")[2], path.partition(".")[0]
        names = (name if k == 0 else f"{package}_{name}" + "_" * (k - 1) for k in count())
        return next(each for each in names if self._claim(each, path))

    def _claim(self, name: str, path: str) -> bool:
        free = self._owners[name] <= {path}
        if free:
            self._owners[name].add(path)
        return free

    def require(self, path: str, use: cst.CSTNode) -> None:
        """See that `path` has been imported by the time that `use` runs."""
        wanted = path, self.local_name(path)
        earlier = self.flow.imports_before(use)
        if any(wanted in self._binds(each) for each in earlier):
            return
        package = path.partition(".")[0].removeprefix("causalbridge_")
        anchors = [
            self.flow.parent[each]
            for each in earlier
            if isinstance(self.flow.parent[each], cst.SimpleStatementLine)
            and package in _modules(each)
        ]
        module = path.rpartition(".")[0]
        namesakes = [
            each
            for each in earlier
            if any(bound.rpartition(".")[0] == module for bound, _ in self._binds(each))
            and isinstance(each, ImportFrom)
        ]
        if namesakes:
            self._joined[namesakes[0]].add(wanted)
        elif not any(wanted in self.after[each] for each in anchors):
            place = self.after[anchors[-1]] if anchors else self.before[self.flow.statement(use)]
            place.add(wanted)

    def _binds(self, statement: Import) -> list[Wanted]:
        return [
            (self.destination(statement, path), self.renamed.get(local, local))
            for _, local, path in imported(statement)
        ]

    def rewritten(self, statement: Import, used: Collection[str]) -> Iterator[Import]:
        """What replaces `statement`, when the new code reads the names in `used`."""
        if isinstance(statement.names, cst.ImportStar):
            if not self._is_spent(statement, used):
                yield statement
            return
        book, lazy = self.meanings.book, is_lazy(statement)
        home = source(statement) if isinstance(statement, ImportFrom) else ""
        groups: dict[str, dict[Wanted, cst.ImportAlias]] = defaultdict(dict)
        for (alias, old, path), (new, local) in zip(
            imported(statement), self._binds(statement), strict=True
        ):
            spent = old in self.flow.reads or book.canonical(path) in book.gone
            optional = self.meanings.is_library(path) and (home or alias.asname)
            if optional and spent and local not in used and not self.meanings.shared(old):
                continue
            if new == path:
                groups[home].setdefault((alias.evaluated_name, local), alias)
            else:
                module, _, name = new.rpartition(".")
                fresh = _alias(name, local).with_changes(comma=alias.comma)
                groups[module].setdefault((name, local), fresh)
        for path, local in sorted(self._joined[statement]):
            module, _, name = path.rpartition(".")
            if local in used:
                groups[module].setdefault((name, local), _alias(name, local))
        if home not in groups and home in self._spelt_out and home.partition(".")[0] in used:
            # The old statement also loaded the module for `package.module.name`.
            yield (cst.LazyImport if lazy else cst.Import)([cst.ImportAlias(_dotted(home))])
        keeper = home if home in groups else next(iter(groups), None)
        for module, aliases in groups.items():
            if module != keeper:
                yield _from(module, list(aliases), lazy)
                continue
            *first, last = aliases.values()
            if len(aliases) != len(statement.names) or len(groups) > 1:
                inner = {each.comma for each in statement.names[:-1]} - {cst.MaybeSentinel.DEFAULT}
                comma = _separator(statement)
                first = [a if a.comma in inner else a.with_changes(comma=comma) for a in first]
                last = last.with_changes(comma=statement.names[-1].comma)
            kept = statement.with_changes(names=[*first, last])
            yield kept if module == home else kept.with_changes(module=_dotted(module))

    def _is_spent(self, star: Import, used: Collection[str]) -> bool:
        """Whether ``import *`` gave names that moved, and gives none that is still used."""
        assert isinstance(star, cst.ImportFrom)
        module, moved = source(star), False
        if not self.meanings.is_library(module) or self.meanings.shared("*"):
            return False
        for name, uses in self.flow.reads.items():
            paths = [path for use in uses for path in self.meanings.starred(use)]
            moved = moved or any(path.startswith(module) for path in paths)
            is_free = any(not self.flow.reaching(name, use) for use in uses)
            if is_free and name in used and (paths or offers(f"{module}.{name}")):
                return False
        return moved


def additions(
    wanted: Collection[Wanted], used: Collection[str], lazy: bool = False
) -> list[Import]:
    modules: dict[str, list[Wanted]] = defaultdict(list)
    for path, local in sorted(wanted):
        if local in used:
            module, _, name = path.rpartition(".")
            modules[module].append((name, local))
    return [_from(module, names, lazy) for module, names in modules.items()]


def _modules(statement: Import) -> str:
    if isinstance(statement, ImportFrom):
        return source(statement)
    return " ".join(alias.evaluated_name for alias in statement.names)


def _separator(statement: Import) -> cst.Comma:
    """A comma that puts the next name where the statement puts its first."""
    space = getattr(getattr(statement, "lpar", None), "whitespace_after", None)
    if not isinstance(space, cst.ParenthesizedWhitespace):
        return cst.Comma(whitespace_after=cst.SimpleWhitespace(" "))
    bare = space.with_changes(first_line=cst.TrailingWhitespace(), empty_lines=())
    return cst.Comma(whitespace_after=bare)


def _alias(name: str, local: str) -> cst.ImportAlias:
    return cst.ImportAlias(cst.Name(name), None if name == local else cst.AsName(cst.Name(local)))


def _from(module: str, names: Sequence[Wanted], lazy: bool) -> ImportFrom:
    kind = cst.LazyImportFrom if lazy else cst.ImportFrom
    return kind(_dotted(module), [_alias(*each) for each in names])


def _dotted(path: str) -> cst.Name | cst.Attribute:
    above, _, name = path.rpartition(".")
    return cst.Attribute(_dotted(above), cst.Name(name)) if above else cst.Name(name)
