"""The graph or network that a call is about. A loop over one model converts it once."""

from collections.abc import Callable
from typing import Any, TypeVar

import causalbridge as cb
from causalbridge.plugin import Unsupported
from causalbridge_pgmpy import graphs, networks

T = TypeVar("T")

_last: dict[Any, tuple[Any, Any]] = {}


def graph_of(holder: Any) -> cb.Graph:
    model = getattr(holder, "model", holder)
    if hasattr(model, "get_inter_edges"):
        raise Unsupported("dynamic networks are not checked")
    if not hasattr(model, "edges") or hasattr(model, "err_graph"):
        return graphs.from_library(model)
    if hasattr(holder, "dag") and set(holder.dag.edges) != set(model.edges):
        raise Unsupported("its model has changed since it took a copy")
    return _converted(graphs.from_library, model, _structure(model))


def network_of(model: Any) -> cb.Network:
    cpds = getattr(model, "cpds", ())
    if not cpds or hasattr(model, "get_inter_edges") or not hasattr(cpds[0], "state_names"):
        raise Unsupported("only discrete Bayesian networks are checked")
    if any(cpd.values.dtype != "float64" for cpd in cpds):
        raise Unsupported("only numpy's double precision is checked")
    tables = [(repr((cpd.variables, cpd.state_names)), cpd.values.tobytes()) for cpd in cpds]
    return _converted(networks.from_library, model, (_structure(model), tables))  # type: ignore[return-value]


def _structure(model: Any) -> tuple[Any, ...]:
    nodes, edges = list(model.nodes(data=True)), list(model.edges(data=True))
    return type(model), repr((nodes, edges, model.graph, vars(model).get("latents")))


def _converted(convert: Callable[[Any], T], model: Any, content: Any) -> T:
    last = _last.get(convert)
    if last is None or last[0] != content:
        last = _last[convert] = content, convert(model)
    return last[1]
