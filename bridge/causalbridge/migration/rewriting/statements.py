"""The last pass: add, change and remove whole statements, and lose none of their comments."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import libcst as cst

from causalbridge.migration.rewriting.imports import Imports, additions
from causalbridge.migration.rewriting.tree import Import, is_lazy


def comments(*nodes: cst.CSTNode) -> Counter[str]:
    found: Counter[str] = Counter()
    for node in nodes:
        found += Counter([node.value]) if type(node) is cst.Comment else comments(*node.children)
    return found


def _has_import(line: cst.SimpleStatementLine) -> bool:
    return any(isinstance(each, Import) for each in line.body)


class Statements(cst.CSTTransformer):
    """`origin` leads from each statement that may change to the one that the file had."""

    def __init__(
        self,
        imports: Imports,
        origin: Mapping[cst.CSTNode, cst.CSTNode],
        removed: Collection[cst.CSTNode],
        used: Collection[str],
    ) -> None:
        self.imports, self.origin, self.removed, self.used = imports, origin, removed, used

    def on_visit(self, node: cst.CSTNode) -> bool:
        if isinstance(node, cst.BaseStatement) and node not in self.origin:
            return False
        return not isinstance(node, cst.BaseExpression | cst.SimpleStatementLine)

    def on_leave(self, original_node: Any, updated_node: Any) -> Any:
        if isinstance(original_node, cst.SimpleStatementSuite):
            return updated_node.with_changes(body=self._parts(original_node.body) or [cst.Pass()])
        if not isinstance(original_node, cst.Module | cst.IndentedBlock):
            return updated_node
        body: list[cst.CSTNode] = []
        pending: list[cst.EmptyLine] = []  # From removed statements.
        for old, new in zip(original_node.body, updated_node.body, strict=True):
            origin = self.origin.get(old, old)
            has_import = isinstance(old, cst.SimpleStatementLine) and _has_import(old)
            is_touched = any(origin in each for each in (self.removed, self.imports.before))
            if not (pending or has_import or is_touched):
                body.append(new)
                continue
            lines = [new.with_changes(leading_lines=())]
            pending += new.leading_lines
            if isinstance(old, cst.SimpleStatementLine):
                bare = old.with_changes(leading_lines=())
                lines = [] if origin in self.removed else self._lines(bare)
                if lines != [bare]:
                    lost = comments(bare) - comments(*lines)
                    pending += [cst.EmptyLine(comment=cst.Comment(c)) for c in lost.elements()]
            lazy = has_import and any(map(is_lazy, old.children))
            before, after = (
                [cst.SimpleStatementLine([n]) for n in additions(wanted[origin], self.used, lazy)]
                for wanted in (self.imports.before, self.imports.after)
            )
            for line in (*before, *lines, *after):
                body.append(line.with_changes(leading_lines=pending))
                pending = []
        return updated_node.with_changes(body=body, footer=[*pending, *updated_node.footer])

    def _lines(self, line: cst.SimpleStatementLine) -> list[cst.SimpleStatementLine]:
        if not _has_import(line):
            return [line]
        parts = self._parts(line.body)
        if len(line.body) > 1:
            return [line.with_changes(body=parts)] if parts else []
        first = [line.with_changes(body=[each]) for each in parts[:1]]
        return first + [cst.SimpleStatementLine([each]) for each in parts[1:]]

    def _parts(self, body: Sequence[cst.BaseSmallStatement]) -> list[cst.BaseSmallStatement]:
        return [
            part
            for each in body
            for part in (
                self.imports.rewritten(each, self.used) if isinstance(each, Import) else [each]
            )
        ]
