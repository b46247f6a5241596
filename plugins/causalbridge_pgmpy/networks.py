"""Networks to and from pgmpy's discrete and linear-Gaussian models."""

from inspect import signature
from typing import Any

from causalbridge import GraphError, Linear, Network, Table, convert
from causalbridge.plugin import Unsupported
from causalbridge_pgmpy import graphs


def to_library(network: Network, allow_loss: bool = False) -> Any:
    """A ``DiscreteBayesianNetwork`` or a ``LinearGaussianBayesianNetwork``."""
    from pgmpy import models
    from pgmpy.factors.continuous import LinearGaussianCPD
    from pgmpy.factors.discrete import TabularCPD

    if network.kind == "linear":
        if "std" not in signature(LinearGaussianCPD).parameters:
            raise Unsupported("This pgmpy has no usable linear-Gaussian network. Upgrade it.")
        model = models.LinearGaussianBayesianNetwork()
    else:  # Before pgmpy 1.0 it had the second name.
        model = (getattr(models, "DiscreteBayesianNetwork", None) or models.BayesianNetwork)()
    dag = convert(network.graph, "pgmpy", allow_loss=allow_loss)
    model.add_nodes_from(network.graph.nodes)
    model.add_edges_from(list(dag.edges()))
    for node, attributes in dag.nodes(data=True):
        model.nodes[node].update(attributes)
    if model.latents != dag.latents:
        model.latents = dag.latents
    for node, line in network.equations.items():
        beta = [line.intercept, *line.coefficients.values()]
        model.add_cpds(LinearGaussianCPD(node, beta, line.sd, list(line.parents)))
    for node, table in network.tables.items():
        *counts, size = table.probabilities.shape
        columns = table.probabilities.reshape(-1, size).T.copy()
        states = {name: list(network.states[name]) for name in (node, *table.parents)}
        model.add_cpds(TabularCPD(node, size, columns, list(table.parents), counts, states))
    return model


def from_library(model: Any) -> Network | None:
    """The network in a pgmpy model, if it has tabular or linear-Gaussian CPDs."""
    cpds = {cpd.variable: cpd for cpd in getattr(model, "cpds", ())}
    if not cpds or not all(hasattr(c, "beta") or hasattr(c, "state_names") for c in cpds.values()):
        return None
    graph = graphs.from_library(model)
    for node in graph.nodes:
        if node not in cpds:
            raise GraphError(
                f"This {type(model).__name__} has no CPD for {node!r}. Add one or fit the model, "
                "or take only its graph with cb.graph."
            )
        if set(cpds[node].variables[1:]) != set(graph.parents(node)):
            raise GraphError(
                f"The CPD of {node!r} is given {list(cpds[node].variables[1:])}, and its parents "
                f"are {list(graph.parents(node))}. Make them agree."
            )
    return Network.on(graph, {node: mechanism(cpds[node], cpds) for node in graph.nodes})


def mechanism(cpd: Any, cpds: dict[Any, Any]) -> Table | Linear:
    import numpy as np

    node, *parents = cpd.variables
    if hasattr(cpd, "beta"):
        if len(cpd.beta) != len(cpd.variables):
            raise GraphError(f"The CPD of {node!r} needs an intercept and a beta for each parent.")
        return Linear(dict(zip(parents, cpd.beta[1:], strict=True)), cpd.beta[0], cpd.std)
    cells = np.asarray(cpd.values).transpose(*range(1, len(cpd.variables)), 0)
    for axis, parent in enumerate(parents):
        here, own = list(cpd.state_names[parent]), list(cpds[parent].state_names[parent])
        if set(here) != set(own):
            raise GraphError(
                f"The CPD of {node!r} gives {parent!r} the states {here}, and its own CPD gives it "
                f"{own}. Make them agree."
            )
        if here != own:
            cells = cells.take([here.index(state) for state in own], axis)
    return Table(cpd.state_names[node], cells, parents)
