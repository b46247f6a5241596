"""pgmpy's tests of a graph against data."""

from typing import Any

from causalbridge import Graph
from causalbridge.plugin import Unsupported, handles, needs
from causalbridge.queries.falsification import Findings, TestGraph
from causalbridge_pgmpy.calls.discovery import TEST_NAMES
from causalbridge_pgmpy.graphs import bare


@handles(TestGraph, "metrics.ImpliedCIs", honours=("test",))
def implied_cis(graph: Graph, query: TestGraph) -> Findings:
    rows = _evaluate("ImpliedCIs", graph, query).itertuples(index=False)
    return Findings(tuple((x, y, tuple(given), float(p_value)) for x, y, given, p_value in rows))


@handles(
    TestGraph,
    "metrics.FisherC",
    honours=("test",),
    definition={"basis": "parents"},
    note="it tests each pair given the parents of both, and gives one p-value for all",
)
def fisher_c(graph: Graph, query: TestGraph) -> Findings:
    return Findings(fisher_c=float(_evaluate("FisherC", graph, query)))


def _evaluate(metric: str, graph: Graph, query: TestGraph) -> Any:
    if isinstance(setting := query.library_setting(graph), str):
        raise Unsupported(setting)
    table, test = setting
    if test not in TEST_NAMES:
        raise Unsupported(f"it has no test like {test}")
    theirs = needs(f"pgmpy.metrics:{metric}")(ci_test=TEST_NAMES[test], show_progress=False)
    return theirs.evaluate(X=table, causal_graph=bare(graph))
