"""DoWhy's tests of a graph against data, where it has a test like ours: on continuous columns."""

from typing import Any

from causalbridge import Graph
from causalbridge.plugin import Unsupported, handles, needs
from causalbridge.queries.falsification import Findings, TestGraph
from causalbridge_dowhy.graphs import causal_model, to_library


@handles(
    TestGraph,
    "gcm.falsify.validate_lmc",
    honours=("test",),
    definition={"basis": "local"},
    note="it tests each node against its non-descendants, here by DoWhy's partial correlation",
)
def validate_lmc(graph: Graph, query: TestGraph) -> Findings:
    table, keys = _table(graph, query), needs("dowhy.gcm.falsify:FalsifyConst")
    summary = needs("dowhy.gcm.falsify:validate_lmc")(
        to_library(graph),
        table,
        independence_test=_partial_correlation,
        conditional_independence_test=_partial_correlation,
        n_jobs=1,
    )
    found = summary[keys.P_VALUES].items()
    return Findings(tuple((x, y, graph.parents(x), float(p)) for (x, y), (p, _) in found))


@handles(
    TestGraph,
    "CausalModel.refute_graph",
    honours=("test",),
    definition={"basis": "single"},
    note="it counts the statements with one node given, and those that pass uncorrected",
)
def refute_graph(graph: Graph, query: TestGraph) -> Findings:
    table = _table(graph, query)
    order = graph.topological_order()
    found = causal_model(graph, order[:1], order[-1:], table).refute_graph()
    total, passed = found.number_of_constraints_model, found.number_of_constraints_satisfied
    return Findings(counts=(total, passed))


def _table(graph: Graph, query: TestGraph) -> Any:
    if isinstance(setting := query.library_setting(graph), str):
        raise Unsupported(setting)
    table, test = setting
    if test != "fisher-z":
        raise Unsupported(f"it has no test like {test}")
    return table.astype(float)


def _partial_correlation(*columns: Any) -> float:
    import numpy as np
    import pandas as pd

    table = pd.DataFrame(np.column_stack(columns)).rename(columns=str)
    x, y, *given = table.columns
    return float(needs("dowhy.utils.cit:partial_corr")(table, x, y, given)["p-val"])
