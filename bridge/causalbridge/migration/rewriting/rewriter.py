"""Rewrite one module's code, and list what is left for its author."""

from collections.abc import Iterator
from typing import get_args

import libcst as cst

from causalbridge.migration.rewriting.expressions import Expressions
from causalbridge.migration.rewriting.flow import LABELS
from causalbridge.migration.rewriting.installed import offers
from causalbridge.migration.rewriting.meanings import Meanings
from causalbridge.migration.rewriting.rules import Succession
from causalbridge.migration.rewriting.site import Era
from causalbridge.migration.rewriting.statements import Statements
from causalbridge.migration.rewriting.tree import Import, ImportFrom, imported, source, walk

Remark = tuple[cst.CSTNode, str]
Uses = list[tuple[cst.CSTNode, str]]


def rewrite(meanings: Meanings) -> tuple[str, list[tuple[int, str]]]:
    """The new code, and notices by line of the old."""
    flow, book = meanings.flow, meanings.book
    uses = _uses(meanings)
    paths = {path.partition("(")[0] for _, path in uses}
    successions = [
        each
        for each in book.successions
        if paths & each.moved.keys() and all(offers(each.moved[p]) for p in paths & {*each.moved})
    ]
    era = _era(meanings, uses)
    suspects = (node for node in flow.every(cst.Attribute) if node.attr.value in book.telltale)
    relevant = flow.with_ancestors([*dict(uses), *flow.imports, *suspects])
    remarks: list[Remark] = []
    while True:  # Try every succession, and give up one at a time those that do not fit.
        first = Expressions(meanings, relevant, successions, era)
        module = flow.module.visit(first)
        obstacles = (
            (each, *found) for each in successions for found in _obstacles(each, first, uses)
        )
        if (obstacle := next(obstacles, None)) is None:
            break
        given_up, node, reason = obstacle
        successions = [each for each in successions if each is not given_up]
        remarks.append((node, f"{given_up.change} {reason}".strip()))
    used = {n.value for _, field, n in walk(module) if type(n) is cst.Name and field not in LABELS}
    module = module.visit(Statements(first.imports, first.origin, first.removed, used))
    remarks += [*first.notices, *_missing(first, uses, used)]
    return module.code, sorted({(flow.line(node), text) for node, text in remarks})


def _uses(meanings: Meanings) -> Uses:
    """Each import and expression that may be a library's, with the path."""
    flow, found = meanings.flow, Uses()
    for node in flow.every(cst.Name, cst.Attribute, cst.Call, *get_args(Import)):
        if isinstance(node, Import):
            paths = (meanings.book.canonical(path) for _, _, path in imported(node))
            found += [(node, path) for path in paths if meanings.is_library(path)]
        elif type(node) is not cst.Name or flow.is_read(node):
            found += [(node, path) for path in sorted(t.path for t in meanings.of(node)) if path]
    return found


def _era(meanings: Meanings, uses: Uses) -> Era:
    """A file is old only if it surely fails today, as working code must keep its answers."""
    flow, book = meanings.flow, meanings.book
    if any(f"{path}.".startswith(f"{sign}.") for _, path in uses for sign in book.recent):
        return "recent"
    callees = (meanings.path(call.func) for call in flow.every(cst.Call))
    imports = {p for node, p in uses if isinstance(node, Import) and not flow.around(node, cst.Try)}
    fails = any(not offers(path) for path in imports & book.retired)
    return "old" if fails or book.retired.intersection(callees) else "unknown"


def _obstacles(succession: Succession, first: Expressions, uses: Uses) -> Iterator[Remark]:
    flow, meanings, ours = first.flow, first.meanings, dict(uses)
    for node, path in uses:
        name, above = path.removesuffix("()"), flow.parent[node]
        short = name.rpartition(".")[2]
        if isinstance(node, Import):
            names = [n for _, n, p in imported(node) if meanings.book.canonical(p) == name]
            if name in succession.moved and any(map(meanings.shared, names)):
                yield node, f"Other code may use this {short}."
        elif name in succession.blockers:
            yield node, f"{short} works only with the deprecated classes."
        elif name in succession.moved:
            is_stored = isinstance(above, cst.Assign) and all(
                isinstance(each.target, cst.Name) and not meanings.shared(each.target.value)
                for each in above.targets
            )
            is_borrowed = isinstance(node, cst.Name) and any(
                isinstance(each, Import) and each not in ours
                for each in flow.reaching(node.value, node)
            )
            if is_borrowed or not (is_stored or node in first.covered):
                refused = (first.refusals[n] for n in flow.ancestors(node) if n in first.refusals)
                yield node, next(refused, f"This use of {short} cannot be carried over.")
    for node, path in uses:
        if path[:-2] in succession.moved and node in first.deferred and node not in first.absorbed:
            yield node, "This object is used in a way that cannot be carried over."


def _missing(first: Expressions, uses: Uses, used: set[str]) -> Iterator[Remark]:
    """What the new code still asks of a library that does not have it."""
    flow, meanings, book, imports = first.flow, first.meanings, first.book, first.imports
    asked: Uses = []
    for statement in flow.imports:
        if not flow.around(statement, cst.ExceptHandler):
            for new in imports.rewritten(statement, used):
                if not isinstance(new, ImportFrom):
                    asked += [(statement, alias.evaluated_name) for alias in new.names]
                else:
                    paths = [path for _, _, path in imported(new)] or [source(new)]
                    asked += [(statement, path) for path in paths]
    for node, path in uses:
        unnamed = isinstance(node, cst.Attribute) or (
            isinstance(node, cst.Name) and meanings.starred(node)
        )
        if unnamed and path in book.gone and node not in first.covered:
            asked.append((node, path))
    for node, path in asked:
        package = path.partition(".")[0]
        if package in book.packages and not offers(path):
            mend = book.gone.get(book.canonical(path), "See its release notes for a successor.")
            yield node, f"The installed {package} has no {path}. {mend}"
