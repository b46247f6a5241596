"""The first pass: apply the rules to names, attributes and calls."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import libcst as cst

from causalbridge.migration.rewriting.imports import Imports
from causalbridge.migration.rewriting.installed import offers
from causalbridge.migration.rewriting.layout import Layout
from causalbridge.migration.rewriting.meanings import FOREIGN, Meanings
from causalbridge.migration.rewriting.rulebook import holds
from causalbridge.migration.rewriting.rules import CallRule, Succession
from causalbridge.migration.rewriting.site import Argument, CallSite, Era, Unsafe
from causalbridge.migration.rewriting.statements import comments
from causalbridge.migration.rewriting.tree import Import

Expression = cst.BaseExpression


class Expressions(cst.CSTTransformer):
    """It enters only the `relevant` nodes."""

    def __init__(
        self,
        meanings: Meanings,
        relevant: Collection[cst.CSTNode],
        successions: Sequence[Succession],
        era: Era,
    ) -> None:
        self.meanings, self.flow, self.book = meanings, meanings.flow, meanings.book
        self.relevant, self.successions, self.era = relevant, successions, era
        self.imports = Imports(meanings, lambda path: self.book.target(path, successions))
        self.notices: list[tuple[cst.CSTNode, str]] = []
        self.refusals: dict[cst.CSTNode, str] = {}
        """Why a rule left each call alone."""
        self.covered: set[cst.CSTNode] = set()
        """The callees, receivers and arguments of the calls that a rule has dealt with."""
        self.deferred: dict[cst.CSTNode, CallSite] = {}
        self.absorbed: set[cst.CSTNode] = set()
        self.removed: set[cst.CSTNode] = set()
        self.origin: dict[cst.CSTNode, cst.CSTNode] = {}
        self._wanted: list[str] = []
        quotes = [each.quote[0] for each in self.flow.every(cst.SimpleString)]
        self._quote = max("\"'", key=quotes.count)

    def on_visit(self, node: cst.CSTNode) -> bool:
        return node in self.relevant and not isinstance(node, Import)

    def on_leave(self, original_node: Any, updated_node: Any) -> Any:
        if original_node not in self.relevant:
            return updated_node
        if isinstance(original_node, cst.Call):
            return self._call(original_node, updated_node)
        if isinstance(original_node, cst.Name | cst.Attribute) and self.flow.is_read(original_node):
            if isinstance(original_node, cst.Attribute):
                return self._attribute(original_node, updated_node)
            return self._name(original_node)
        if isinstance(original_node, cst.BaseStatement):
            self.origin[updated_node] = original_node
        return updated_node

    def _name(self, node: cst.Name) -> Expression:
        if node.value in self.imports.renamed:
            return replace(node, value=self.imports.renamed[node.value])
        path, *rivals = self.meanings.starred(node) or [""]
        if (new := self.imports.target(path)) == path:
            return node
        if rivals:
            self.notices.append((node, f"If `import *` makes this {path}, use {new}."))
            return node
        return replace(node, value=self._import(new, node))

    def _attribute(self, old: cst.Attribute, new: cst.Attribute) -> Expression:
        path = self.meanings.path(old)
        if path and (target := self.imports.target(path)) != path:
            module, _, name = target.rpartition(".")
            if module == self.meanings.path(old.value):
                return new.with_changes(attr=cst.Name(name))
            return cst.Name(self._import(target, old), old.lpar, old.rpar)
        return self._apply(old, new, self.meanings.paths(old)) or new

    def _import(self, path: str, use: cst.CSTNode) -> str:
        self.imports.require(path, use)
        return self.imports.local_name(path)

    def _call(self, old: cst.Call, new: cst.Call) -> Expression:
        paths = {path.removesuffix("().__init__") for path in self.meanings.paths(old.func)}
        rewritten = self._apply(old, new, paths)
        if rewritten is None and isinstance(old.func, cst.Attribute):
            self._suspect(old, old.func)
        return rewritten or new

    def _apply(self, old: Expression, new: Expression, paths: set[str]) -> Expression | None:
        """`new` after the first rule that concerns it, or `None` if none does."""
        for rule in self.book.rules(paths, self.successions) if paths else ():
            if rule.attribute == isinstance(old, cst.Call):
                continue
            site = self._site(rule, old, new)
            if not rule.concerns(site):
                continue
            try:
                if rule.differs and all(map(self.book.keeps, paths)):
                    raise Unsafe(f"{rule.differs} `--to next` accepts that.")
                return self._edit(rule, site, old, new)
            except Unsafe as reason:
                self.refusals[old] = str(reason)
                self.notices.append((old, f"{rule.change} {reason}".strip()))
                return new
        return None

    def _edit(self, rule: CallRule, site: CallSite, old: Expression, new: Expression) -> Expression:
        self._wanted.clear()
        written = dict(site.arguments)
        made = self._absorb(site, old)
        rule.apply(site)
        if site.template or site.arguments != written:
            if site.template and site.callee.endswith(".__init__"):
                raise Unsafe("")
            code = site.fill(site.template or "$callee($*)")
            result = cst.parse_expression(f"({code})", self.flow.module.config_for_parsing)
            result = result.with_changes(
                lpar=[*old.lpar, *result.lpar[1:]], rpar=[*result.rpar[:-1], *old.rpar]
            )
            if "#" in self.flow.code(new) and comments(new) - comments(result):
                raise Unsafe("Rewriting it would lose a comment.")
            new = result
        for path in self._wanted:
            self.imports.require(path, old)
        self.notices += [(old, note) for note in site.notes]
        if isinstance(old, cst.Call):
            self.covered.update([old.func, *(arg.value for arg in old.args)])
            if isinstance(old.func, cst.Attribute):
                self.covered.add(old.func.value)
        if rule.deferred:
            self.deferred[old] = site
        if made:
            self.absorbed.add(made)
            if not self.flow.holds(old, made):
                self.removed.add(self.flow.statement(made))
        return new

    def _absorb(self, site: CallSite, call: Expression) -> cst.Call | None:
        """Give `site` the arguments of the deferred constructor that made its receiver."""
        if not (isinstance(call, cst.Call) and isinstance(call.func, cst.Attribute)):
            return None
        made: cst.CSTNode | None = call.func.value
        if isinstance(made, cst.Name):
            bindings = self.flow.reaching(made.value, made)
            is_sure = len(bindings) == 1 and self.flow.precedes(bindings[0], made)
            is_kept = made.value not in self.flow.deleted
            made = self.flow.assigned(bindings[0]) if is_sure and is_kept else None
        if not isinstance(made, cst.Call) or made not in self.deferred:
            return None
        if not self.flow.holds(call, made):
            line = self.flow.statement(made)
            alone = isinstance(line, cst.SimpleStatementLine) and len(line.body) == 1
            if not (alone and all(self.flow.is_stable(arg.value, call) for arg in made.args)):
                raise Unsafe("The constructor's arguments cannot be moved here.")
        constructor = self.deferred[made]
        site.callee = constructor.callee
        for name, each in constructor.arguments.items():
            site.arguments.setdefault(name, replace(each, slot=None, positional=False))
        return made

    def _site(self, rule: CallRule, old: Expression, new: Expression) -> CallSite:
        code, call = self.flow.code, new if isinstance(new, cst.Call) else cst.Call(new)
        names, arguments = rule.parameters.split(), {}
        for slot, (was, arg) in enumerate(zip(getattr(old, "args", ()), call.args, strict=True)):
            if not arg.star and (arg.keyword or slot < len(names)):
                name = arg.keyword.value if arg.keyword else names[slot]
                path = self.meanings.path(was.value)
                arguments[name] = Argument(code(arg.value), path, slot, not arg.keyword)
        text = self.flow.around(old, cst.FormattedString)
        return CallSite(
            arguments,
            code(call.func),
            code(call.func.value) if isinstance(call.func, cst.Attribute) else "",
            self._local_name,
            Layout(call, code, self.flow.module.default_newline),
            quote=self._quote if text is None else "'" if text.end[0] == '"' else '"',
            hidden=len(arguments) < len(call.args),
            era=self.era,
            bridged=bool(self.book.dropins),
        )

    def _local_name(self, path: str) -> str:
        if not offers(path):
            raise Unsafe(f"The installed version has no {path}.")
        self._wanted.append(path)
        return self.imports.local_name(path)

    def _suspect(self, call: cst.Call, method: cst.Attribute) -> None:
        """List a call that looks like the library's, on an object that we cannot place."""
        if self.meanings.paths(method) or self.meanings.of(method) == {FOREIGN}:
            return
        name = method.attr.value
        shown = {name, *(arg.keyword.value for arg in call.args if arg.keyword)}
        for arg in call.args:
            shown |= {path.rpartition(".")[2] for path in self.meanings.paths(arg.value)}
        for rule in self.book.telltale.get(name, ()):
            if shown.intersection(rule.signs) and holds(rule):
                site = self._site(rule, call, call)
                if rule.concerns(site):
                    package = next(iter(rule.paths)).partition(".")[0]
                    self.notices.append((call, f"If this object is {package}'s: {rule.change}"))
                    return
