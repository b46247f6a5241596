"""A graph's implied independencies, tested on data."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field
from math import log
from typing import TYPE_CHECKING, Any

from causalbridge.errors import require_choice
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name
from causalbridge.native.claims import BASES, Basis, Implications
from causalbridge.native.classes.members import EVERY_KIND
from causalbridge.native.separation import Independence
from causalbridge.queries.base import RIGHT, Judgement, Query, incomplete, stray, wrong

if TYPE_CHECKING:
    from causalbridge.native.claim_tests import Claim

_LEVEL = 0.05
# A t test and Fisher's z part ways far out in the tail, where both have long since rejected.
_TAIL, _LOG_RATIO = 1e-4, 0.25
_PGMPY_FLOOR = 1e-6
_CAVEATS = dict.fromkeys(
    ("chi-square", "g-squared"), ", without Yates's correction, which some apply to 2 by 2 tables"
)


@dataclass(frozen=True)
class Findings:
    """What a call tells of its tests. Each library gives only a part."""

    tests: tuple[tuple[Name, Name, tuple[Name, ...], float], ...] | None = None
    """Each x, y, set given and p-value."""
    fisher_c: float | None = None
    """The p-value of all the tests together."""
    counts: tuple[int, int] | None = None
    """How many statements there are, and how many pass at the level 0.05 with no correction."""

    def __str__(self) -> str:
        if self.tests is None and self.counts is None:
            return f"Fisher's C gives p = {self.fisher_c or 0:.3g}"
        passes = [test[3] >= _LEVEL for test in self.tests or ()]
        total, passed = self.counts or (len(passes), sum(passes))
        return f"{total - passed} of {total} statements have p < {_LEVEL}"


@dataclass(frozen=True)
class TestGraph(Query[Graph, Findings]):
    """The p-value of each independence that the graph implies of the columns of `data`."""

    __test__ = False  # Its name would make pytest collect it.
    name = "test_graph"
    kinds = EVERY_KIND
    seconds = 60.0

    data: Any = field(compare=False, repr=False)
    _: KW_ONLY
    basis: Basis = "minimal"
    test: str | None = None

    def __post_init__(self) -> None:
        from causalbridge.formats.tables import as_table
        from causalbridge.native.discovery.settings import Settings

        vars(self).update(data=as_table(self.data), test=Settings(test=self.test).test)

    def check(self, subject: Graph) -> None:
        require_choice("basis", self.basis, BASES)
        self._implied(subject).listed(self.basis)

    def library_setting(self, graph: Graph) -> tuple[Any, str] | str:
        """The nodes' columns and the one test that suits them; or why no library can take them."""
        from causalbridge.formats.tables import select_columns
        from causalbridge.native.discovery.independence import choose_test
        from causalbridge.native.discovery.preparation import prepare

        if len(self._implied(graph).nodes) < len(graph.nodes):
            return "it needs a column for each node, with none latent or selected"
        if not all(isinstance(name, str) for name in graph.nodes):
            return "it is compared on nodes with text for names"
        if next(self._implied(graph).listed(self.basis), None) is None:
            return "the graph implies nothing for it to test"
        table = select_columns(self.data, graph.nodes)
        if (data := prepare(table)).incomplete:
            return "it takes no missing values"
        return table.copy(), choose_test(data, self.test).name

    def answer(self, subject: Graph) -> Findings:
        from causalbridge.native.falsification import fisher_c, statements

        claims = self._claims(statements(self._implied(subject), self.basis))
        tests = tuple((c.x, c.y, c.given, c.p_value) for c in claims if c.p_value is not None)
        combined = fisher_c(test[3] for test in tests) if self.basis == "parents" else None
        return Findings(tests, combined)

    def judge(self, subject: Graph, answer: Findings) -> Judgement:
        """A statement that the graph does not imply is wrong. A p-value can only differ."""
        implied = self._implied(subject)
        ours = list(implied.listed(self.basis))
        theirs = [Independence(x, y, frozenset(given)) for x, y, given, _ in answer.tests or ()]
        for x, y, given in theirs:
            fault = stray(subject, (x, y), ()) or stray(subject, given, (x, y))
            if not fault and (path := implied.open_path(x, y, given)):
                fault = f"{path} is open"
            if fault:
                return wrong(f"the graph does not imply {Independence(x, y, given)}: {fault}")
        if answer.tests is not None:
            covered = {frozenset(statement[:2]) for statement in theirs}
            for claim in self._claims([s for s in ours if frozenset(s[:2]) not in covered]):
                if claim.p_value is not None:
                    return incomplete(f"it has no test of that pair, though {claim.statement}")
        difference = next(self._differences(answer, theirs or ours), None)
        return Judgement("differs", difference) if difference else RIGHT

    def _differences(self, answer: Findings, asked: list[Independence]) -> Iterator[str]:
        from causalbridge.native.falsification import fisher_c

        claims = self._claims(asked)
        p_values = [claim.p_value for claim in claims]
        for claim, (*_, p_value) in zip(claims, answer.tests or (), strict=False):
            if claim.p_value is not None and not _close(claim.p_value, p_value):
                yield (
                    f"for {claim.statement} it has p = {p_value:.3g}, and the native "
                    f"{claim.test} test has {claim.p_value:.3g}{_CAVEATS.get(claim.test, '')}"
                )
        if answer.fisher_c is not None and (ours := fisher_c(p_values)) is not None:
            floored = fisher_c(p_values, _PGMPY_FLOOR) or 0
            if not _close(ours, answer.fisher_c):
                cause = _CAVEATS.get(claims[0].test, "")
                if _close(floored, answer.fisher_c):
                    cause = f"; raising each p-value to {_PGMPY_FLOOR:g} accounts for the gap"
                yield f"the native tests give {ours:.3g}{cause}"
        counts = len(claims), sum((p_value or 0) >= _LEVEL for p_value in p_values)
        if answer.counts not in (None, counts):
            yield f"by the native tests, {Findings(counts=counts)}"

    def _implied(self, graph: Graph) -> Implications:
        from causalbridge.native.falsification import implications

        return implications(graph, self.data)

    def _claims(self, asked: list[Independence]) -> list[Claim]:
        from causalbridge.native.falsification import tester

        return tester(self.data, asked, self.test).claims(asked) if asked else []


def _close(ours: float, theirs: float) -> bool:
    return abs(log(max(ours, _TAIL) / max(theirs, _TAIL))) < _LOG_RATIO
