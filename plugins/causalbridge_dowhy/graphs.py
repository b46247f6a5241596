"""DoWhy's graphs, both ways. Its own graph object is a networkx ``DiGraph``."""

from typing import Any

import causalbridge as cb
from causalbridge.plugin import Name


def to_library(graph: cb.Graph) -> Any:
    """What ``CausalModel(graph=...)`` and gcm take. Each bidirected edge becomes a latent node.

    DoWhy takes any arc for a cause, so the undirected edges of a class of graphs are left out.
    """
    if graph.kind not in ("dag", "admg"):
        graph = graph.replace(edges=[e for e in graph.edges if e[1] in ("->", "<->")], kind=None)
    dag = graph.canonical_dag()
    theirs = cb.convert(dag, "networkx", allow_loss=True)
    for node in dag.latents - graph.latents:
        theirs.nodes[node]["bidirected"] = True
    if hidden := {edge: of for edge, of in graph.origins.items() if edge[1] == "<->"}:
        theirs.graph["origins"] = hidden
    return theirs


def from_library(obj: Any) -> cb.Graph:
    """The graph of a ``CausalModel``, a ``CausalGraph`` or a gcm model."""
    if hasattr(obj, "is_directed"):
        return cb.graph(obj)
    if hasattr(obj, "treatment_name") and hasattr(obj, "_graph"):
        return cb.graph(obj._graph, treatments=obj.treatment_name, outcomes=obj.outcome_name)
    inner = getattr(obj, "_graph", getattr(obj, "graph", None))
    if inner is None:
        raise cb.GraphError(f"DoWhy's {type(obj).__name__} holds no graph. Give its model instead.")
    return from_library(inner)


def causal_model(
    graph: cb.Graph, x: tuple[Name, ...], y: tuple[Name, ...], data: Any = None
) -> Any:
    """A stock ``CausalModel``. DoWhy takes a node as observed just when the data has its column."""
    import pandas as pd
    from dowhy import CausalModel

    data = pd.DataFrame(0.0, range(2), graph.observed) if data is None else data
    return CausalModel(data, list(x), list(y), graph=to_library(graph))
