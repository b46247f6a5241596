"""Read formulas and derivations, as they print and as people type them."""

import json
import re
from collections.abc import Iterable
from typing import NoReturn

from causalbridge.errors import FormatError, LimitError, QueryError, did_you_mean
from causalbridge.formula.derivation import Derivation, Step
from causalbridge.formula.expression import (
    ONE,
    Formula,
    Mean,
    P,
    Primed,
    Ratio,
    Sum,
    Variable,
    product,
)
from causalbridge.formula.printing import WORD
from causalbridge.graph.names import Name, as_names

MAX_DEPTH = 100

_QUOTED = r'"(?:[^"\\\n]|\\.)*"'
_SKIPPED = re.compile(r"(?:\s|\#.*)*")
_NAME = re.compile(rf"(?P<name>{_QUOTED}|{WORD.pattern})(?P<primes>['\u2032\u2019]*)")
_BINDER = re.compile(r"(?i:(?P<mean>mean)|sum|\u03a3|\u2211)\s*_")
_PROBABILITY = re.compile(r"(?i:pr?)\s*\(")
_DO = re.compile(r"(?i:do)\s*\(")
_ONE = re.compile(r"1\b")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_RULE = r"(?:by +)?(?:rule *(?P<rule>\d+)|(?P<algebra>algebra))"
_LABEL = re.compile(rf"[ \t]*+[ \t,;(\[]{{0,20}}+{_RULE}[ \t.)\]]*", re.IGNORECASE)
_COMMENT = re.compile(rf"[^\S\n]*#[ \t#]*(?P<all>(?:{_RULE}[ :,.]*)?(?P<note>.*))", re.IGNORECASE)
_ANOTHER_RULE = re.compile(r"(and|then|&|\+)? *(rule *)?\d", re.IGNORECASE)


def parse_formula(text: str, nodes: Iterable[Name] | None) -> Formula:
    reader = _Reader(text, nodes)
    formula = reader.formula()
    reader.finish("the end of the formula")
    return formula


def parse_derivation(text: str, nodes: Iterable[Name] | None) -> Derivation:
    """Formulas joined by ``=``. After each may come a rule, and after ``#`` any words."""
    reader = _Reader(text, nodes)
    start, steps = reader.formula(), []
    while reader.take("="):
        steps.append(Step(reader.formula(), *reader.reason()))
    reader.finish("'=' and the next formula")
    return Derivation(start, steps)


class _Reader:
    def __init__(self, text: str, nodes: Iterable[Name] | None) -> None:
        if not isinstance(text, str):
            raise FormatError(f"Expected the text of a formula, but got a {type(text).__name__}.")
        self.text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
        self.at = self.depth = 0
        self.nodes = None if nodes is None else {str(node): node for node in as_names(nodes)}
        self.folded: dict[str, list[Name]] = {}
        for spelling, node in (self.nodes or {}).items():
            self.folded.setdefault(spelling.casefold(), []).append(node)

    def formula(self) -> Formula:
        """Factors side by side. A slash divides all before it by the one factor after it."""
        self.depth, depth = self.depth + 1, self.depth
        factors = [self._factor() or self._fail("a probability, a sum or a bracket")]
        while True:
            if self.take("/"):
                self.depth += 1
                factors = [Ratio(product(factors), self._factor() or self._fail("a divisor"))]
            elif self.take("*") or self.take("\N{MIDDLE DOT}"):
                factors.append(self._factor() or self._fail("a factor"))
            elif factor := self._factor():
                factors.append(factor)
            else:
                self.depth = depth
                return product(factors)

    def reason(self) -> tuple[str | None, str]:
        """The rule and the note that follow a formula on its line."""
        rule = None
        if label := _LABEL.match(self.text, self.at):
            rule, self.at = label["rule"] or label["algebra"], label.end()
        if not (comment := _COMMENT.match(self.text, self.at)):
            return rule, ""
        self.at = comment.end()
        # A comment that goes on to name a second rule leaves the choice to the checker.
        if rule or _ANOTHER_RULE.match(comment["note"]):
            return rule, comment["all"].strip()
        return comment["rule"] or comment["algebra"], comment["note"].strip()

    def take(self, token: str) -> bool:
        if taken := self.text.startswith(token, start := self._next()):
            self.at = start + len(token)
        return taken

    def finish(self, wanted: str) -> None:
        if self._next() < len(self.text):
            self._fail(wanted)

    def _factor(self) -> Formula | None:
        if self.depth > MAX_DEPTH:
            raise LimitError(f"The formula nests more than {MAX_DEPTH} deep. Flatten it.")
        if self._match(_PROBABILITY):
            return self._probability()
        if binder := self._match(_BINDER):
            closer = self._open()
            over = self._variables() if closer else [self._variable()]
            self._expect(closer)
            return (Mean if binder["mean"] else Sum)(over, self.formula())
        if not _LABEL.match(self.text, self.at) and (closer := self._open()):
            inside = self.formula()
            self._expect(closer)
            return inside
        return ONE if self._match(_ONE) else None

    def _probability(self) -> Formula:
        outcome, given, do = self._variables(), [], []
        more = self.take("|")
        while more:
            if self._match(_DO):
                do += self._variables()
                self._expect(")")
            else:
                given.append(self._variable())
            more = self.take(",")
        self._expect(")")
        return P(outcome, given, do)

    def _variables(self) -> list[Variable]:
        variables = [self._variable()]
        while self.take(","):
            variables.append(self._variable())
        return variables

    def _variable(self) -> Variable:
        found = self._match(_NAME) or self._fail("a name")
        try:
            spelling = json.loads(found["name"]) if found[0][0] == '"' else found["name"]
        except ValueError:
            self.at = found.start()
            self._fail("a name in which each backslash is doubled")
        node = self._node(spelling)
        return Primed(node, len(found["primes"])) if found["primes"] else node

    def _node(self, spelling: str) -> Name:
        if self.nodes is None:
            return spelling
        if spelling in self.nodes:
            return self.nodes[spelling]
        if len(alike := self.folded.get(spelling.casefold(), [])) == 1:
            return alike[0]
        raise QueryError(
            f"Line {self._line(self.at)}: the graph has no node {spelling!r}. "
            + did_you_mean(spelling, self.nodes.values())
        )

    def _open(self) -> str:
        return next((closer for opener, closer in _CLOSERS.items() if self.take(opener)), "")

    def _expect(self, token: str) -> None:
        if token and not self.take(token):
            self._fail(repr(token))

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self._next()):
            self.at = found.end()
        return found

    def _next(self) -> int:
        skipped = _SKIPPED.match(self.text, self.at)
        return skipped.end() if skipped else self.at

    def _line(self, at: int) -> int:
        return self.text.count("\n", 0, at) + 1

    def _fail(self, wanted: str) -> NoReturn:
        ahead = self.text[(at := self._next()) : at + 20].partition("\n")[0]
        found = repr(ahead) if ahead else "the end"
        raise FormatError(
            f"Line {self._line(at)}: expected {wanted}, but found {found}. "
            "Write formulas like sum_{Z} P(Y | do(X), Z) P(Z), with odd names in double quotes."
        )
