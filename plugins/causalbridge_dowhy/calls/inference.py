"""The unit counterfactuals of DoWhy's gcm."""

from collections.abc import Mapping

from causalbridge import Network
from causalbridge.plugin import Unsupported, handles, needs
from causalbridge.queries.inference import Counterfactual


@handles(Counterfactual, "gcm.counterfactual_samples")
def counterfactual_samples(network: Network, query: Counterfactual) -> float:
    import pandas as pd

    from causalbridge_dowhy.networks import to_library

    query, graph = query.spelt_as_in(network), network.graph
    if network.kind == "linear":
        if len(query.given) < len(graph.nodes) or isinstance(query.outcome, Mapping):
            raise Unsupported("it predicts a node's value, for a unit with every node observed")
        unit = {"observed_data": pd.DataFrame([query.given], dtype=float)}
        do = {node: float(value) for node, value in query.do.items()}
    else:
        roots = [node for node in graph.nodes if not graph.parents(node)]
        if not network.structural or not query.given.keys() >= set(roots):
            raise Unsupported("it cannot infer discrete noise, so all of that must be given")
        noise = dict.fromkeys(graph.nodes, 0) | {node: query.given[node] for node in roots}
        unit, do = {"noise_data": pd.DataFrame([noise])}, dict(query.do)
    interventions = {node: lambda _, value=value: value for node, value in do.items()}
    model = to_library(network, allow_loss=True)
    world = needs("dowhy.gcm:counterfactual_samples")(model, interventions, **unit)
    if isinstance(query.outcome, Mapping):
        return float(all(world[node].item() == state for node, state in query.outcome.items()))
    return float(world[query.outcome].item())
