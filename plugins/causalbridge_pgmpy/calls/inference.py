"""pgmpy's exact probabilities, with and without interventions."""

from typing import Any

from causalbridge import Network
from causalbridge.plugin import Unsupported, handles, needs
from causalbridge.queries.inference import Probability

# How pgmpy words the questions that it declines on purpose.
_REFUSALS = (
    "Invalid causal query",
    "Not all parents of do variables are observed",
    "Can't have the same variables",
    "Causal Inference is only implemented",
)


@handles(Probability, "VariableElimination.query")
def variable_elimination(network: Network, query: Probability) -> float:
    if query.do:
        raise Unsupported("it takes no interventions")
    return _query("pgmpy.inference:VariableElimination", network, query)


@handles(Probability, "CausalInference.query")
def causal_inference(network: Network, query: Probability) -> float:
    do = dict(query.spelt_as_in(network).do)
    return _query("pgmpy.inference:CausalInference", network, query, do=do)


def _query(engine: str, network: Network, query: Probability, **more: Any) -> float:
    from causalbridge_pgmpy.networks import to_library

    if network.kind != "discrete":
        raise Unsupported("it takes only discrete networks")
    query = query.spelt_as_in(network)
    if query.do.keys() & {*query.event, *query.given}:
        raise Unsupported("it takes no node that is both set and seen")
    model = to_library(network, allow_loss=True)
    try:
        joint = needs(engine)(model).query(
            list(query.event), evidence=dict(query.given), show_progress=False, **more
        )
    except (ValueError, NotImplementedError) as error:
        if str(error).startswith(_REFUSALS):
            raise Unsupported(f"it declines: {error}") from None
        raise
    return float(
        joint.values[tuple(joint.get_state_no(n, query.event[n]) for n in joint.variables)]
    )
