"""Whether a rule of the do-calculus applies (Pearl 1995)."""

from dataclasses import dataclass
from functools import cached_property

from causalbridge.errors import QueryError, require_choice
from causalbridge.formula.expression import Term
from causalbridge.graph.core import Graph
from causalbridge.graph.kinds import CAUSAL
from causalbridge.graph.names import Name, Names, braces
from causalbridge.graph.reach import (
    ANCESTOR,
    BY_HEAD,
    BY_TAIL,
    EXCLUDED,
    FOUND,
    GIVEN,
    NONE,
    PARENTS,
    REFUSED,
    Board,
    Rules,
    X,
    Y,
    begin,
    finish,
    meet,
    select,
    spread,
    walk,
)
from causalbridge.jit import lean_kernel
from causalbridge.native.paths import Path, open_path


@dataclass(frozen=True, repr=False)
class RuleCheck:
    """Whether a rule lets `z` change in P(y | do(do), given), and why. It is true if so."""

    original: Graph
    rule: int
    y: tuple[Name, ...]
    z: tuple[Name, ...]
    do: tuple[Name, ...]
    given: tuple[Name, ...]
    applies: bool

    @property
    def equation(self) -> str:
        """What the rule would show."""
        without = Term(self.y, self.given, self.do)
        seen = Term(self.y, self.z + self.given, self.do)
        done = Term(self.y, self.given, self.do + self.z)
        left, right = [(seen, without), (done, seen), (done, without)][self.rule - 1]
        return f"{left} = {right}"

    @cached_property
    def cut_incoming(self) -> tuple[Name, ...]:
        """The nodes whose incoming arrows are cut."""
        if self.rule != 3:
            return self.do
        upstream = self.original.ancestors(self.given, not_past=self.do)
        return self.do + tuple(node for node in self.z if node not in upstream)

    @property
    def cut_outgoing(self) -> tuple[Name, ...]:
        return self.z if self.rule == 2 else ()

    @cached_property
    def graph(self) -> Graph:
        """The cut graph, in which y must be separated from z."""
        return self.original.cut_incoming(self.cut_incoming).cut_outgoing(self.cut_outgoing)

    @property
    def statement(self) -> str:
        """The separation that the rule needs."""
        cuts = {"into": self.cut_incoming, "out of": self.cut_outgoing}
        arrows = " and ".join(f"{way} {braces(nodes)}" for way, nodes in cuts.items() if nodes)
        held = f" | {braces(self.do + self.given)}" if self.do or self.given else ""
        where = f" with the arrows {arrows} cut" if arrows else ""
        return f"{braces(self.y)} _||_ {braces(self.z)}{held}{where}"

    @property
    def path(self) -> Path | None:
        """A path that stays open in the cut graph, if the rule does not apply."""
        return open_path(self.graph, self.z, self.y, self.do + self.given)

    def __bool__(self) -> bool:
        return self.applies

    def __repr__(self) -> str:
        if self.applies:
            return f"Rule {self.rule} gives {self.equation}, since {self.statement}."
        return (
            f"Rule {self.rule} does not give {self.equation}. It needs {self.statement}, "
            f"but this path is open: {self.path}"
        )


def check_rule(graph: Graph, rule: int, y: Names, z: Names, do: Names, given: Names) -> RuleCheck:
    graph.require_kind(CAUSAL, "The do-calculus")
    require_choice("rule", rule, (1, 2, 3))
    ys, zs, actions, seen = graph.flat.checked(y, z, do, given)
    if not ys or not zs:
        raise QueryError(f"{'z' if ys else 'y'} is empty. Name at least one node.")
    answer = applies(graph, int(rule), ys, zs, actions, seen)
    return RuleCheck(graph, int(rule), ys, zs, actions, seen, answer)


def applies(graph: Graph, rule: int, y: Names, z: Names, do: Names, given: Names) -> bool:
    return graph.flat.search(_applies, rule, y, z, given, do) is not None


@lean_kernel
def _applies(board: Board, size: int, rule: int) -> int:
    """No graph is cut. Walks stop at the changed nodes Y, and the rule says which ones count."""
    if not begin(board, size, 0):
        return finish(board, REFUSED)
    spread(board, ANCESTOR, X | GIVEN | (Y if rule < 3 else 0), PARENTS, 0, EXCLUDED)
    walk(board, X, 0, Rules(Y | GIVEN | EXCLUDED, GIVEN, ANCESTOR, 0, 0))
    if rule == 3:  # An ancestor of the observations keeps its incoming arrows.
        spread(board, FOUND, GIVEN, PARENTS, 0, EXCLUDED)
    select(board, FOUND, FOUND if rule == 3 else Y, BY_HEAD, 0)
    return finish(board, NONE if meet(board, Y, FOUND | (0 if rule == 2 else BY_TAIL)) else 0)
