"""Choosing a test of conditional independence, and the two that need no statistics of ours."""

from collections.abc import Sequence
from numbers import Real

from causalbridge.errors import QueryError
from causalbridge.graph.core import Graph
from causalbridge.native.discovery.dataset import Dataset
from causalbridge.native.discovery.linear_tests import FisherZ
from causalbridge.native.discovery.mixed import Mixed
from causalbridge.native.discovery.settings import CustomTest
from causalbridge.native.discovery.testing import Outcome, Test
from causalbridge.native.separation import d_separated

__all__ = ["Outcome", "Test", "choose_test"]


def choose_test(data: Dataset, name: str | CustomTest | None = None) -> Test:
    """The test of this `name`, or by default the one that suits the types of the columns."""
    if callable(name):
        return Custom(data, name)
    if data.oracle is not None and name in (None, "oracle"):
        return Oracle(data, data.oracle)
    if data.oracle is not None:
        raise QueryError(f"The {name} test needs data, not a graph. Leave out the test.")
    if name is None:
        kinds = data.categorical
        name = "fisher-z" if not kinds.any() else "chi-square" if kinds.all() else "mixed"
    # Only the tests that need scipy load it.
    if name in ("chi-square", "g-squared"):
        from causalbridge.native.discovery.count_tests import ChiSquare, GSquared

        return ChiSquare(data) if name == "chi-square" else GSquared(data)
    if name == "kernel":
        from causalbridge.native.discovery.kernel import Kernel

        return Kernel(data)
    if name == "oracle":
        raise QueryError("The oracle test needs a graph. Give one in place of the data.")
    return FisherZ(data) if name == "fisher-z" else Mixed(data)


class Oracle(Test):
    """Separation in a graph, given its selected nodes: the p-value is 1 or 0."""

    name = "oracle"
    budget = 1_000_000

    def __init__(self, data: Dataset, graph: Graph) -> None:
        super().__init__(data)
        self._graph = graph

    def one(self, x: int, y: int, given: Sequence[int] = ()) -> Outcome:
        names, graph = self.data.names, self._graph
        known = [*map(names.__getitem__, given), *graph.selected]
        return Outcome(float(d_separated(graph, names[x], names[y], known)))


class Custom(Test):
    """The user's own function."""

    def __init__(self, data: Dataset, function: CustomTest) -> None:
        super().__init__(data)
        self._function = function
        self.name = getattr(function, "__name__", type(function).__name__)

    def one(self, x: int, y: int, given: Sequence[int] = ()) -> Outcome:
        names = self.data.names
        asked = names[x], names[y], tuple(names[column] for column in given)
        p_value: object = self._function(*asked)
        if not isinstance(p_value, Real) or not 0 <= float(p_value) <= 1:
            raise QueryError(f"The test gave {p_value!r} for {asked}. Return a p-value, 0 to 1.")
        return Outcome(float(p_value), rows=self.data.rows)
