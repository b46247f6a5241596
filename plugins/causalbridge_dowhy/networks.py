"""Networks to and from DoWhy's graphical causal models (gcm), with their numbers fixed."""

from typing import Any

from causalbridge import BackendError, Linear, Network, Table, convert
from causalbridge_dowhy import graphs


def to_library(network: Network, allow_loss: bool = False) -> Any:
    """The strongest kind of gcm model that the network determines."""
    from dowhy import gcm
    from dowhy.gcm.causal_models import PARENTS_DURING_FIT

    if network.kind == "linear":
        kind = gcm.InvertibleStructuralCausalModel
    else:
        kind = gcm.StructuralCausalModel if network.structural else gcm.ProbabilisticCausalModel
    model = kind(convert(network.graph, "dowhy", allow_loss=allow_loss))
    for node in network.graph.nodes:
        if len(set(map(type, network.graph.parents(node)))) > 1:
            raise BackendError(
                f"gcm sorts the parents of {node!r}, which mix integers and text. Rename them."
            )
        parents = sorted(network.graph.parents(node))
        model.set_causal_mechanism(node, _to_gcm(network, node, parents))
        model.graph.nodes[node][PARENTS_DURING_FIT] = parents
    return model


def from_library(model: Any) -> Network | None:
    """The network in a gcm model, if it has linear equations with normal noise, or our tables."""
    if not hasattr(model, "causal_mechanism"):
        return None
    found = {node: each for node in model.graph if (each := _from_gcm(model.graph, node))}
    whole = found and len(found) == len(model.graph)
    return Network.on(graphs.from_library(model), found) if whole else None


def _to_gcm(network: Network, node: Any, parents: list[Any]) -> Any:
    from dowhy import gcm
    from dowhy.gcm.ml.regression import create_linear_regressor_with_given_parameters
    from scipy.stats import norm

    from causalbridge_dowhy.fixed_tables import FixedDistribution, FixedLabels, FixedTable

    mechanism = network.mechanisms[node]
    if isinstance(mechanism, Linear):
        if not parents:
            return gcm.ScipyDistribution(norm, loc=mechanism.intercept, scale=mechanism.sd)
        slopes = [mechanism.coefficients[parent] for parent in parents]
        line = create_linear_regressor_with_given_parameters(slopes, mechanism.intercept)
        return gcm.AdditiveNoiseModel(line, gcm.ScipyDistribution(norm, loc=0, scale=mechanism.sd))
    if not parents:
        return FixedDistribution(mechanism)
    axes = [*map(mechanism.parents.index, parents), len(parents)]
    table = Table(mechanism.states, mechanism.probabilities.transpose(axes), parents)
    kind = FixedLabels if all(isinstance(state, str) for state in table.states) else FixedTable
    return kind(table, [network.states[parent] for parent in parents])


def _from_gcm(graph: Any, node: Any) -> Table | Linear | None:
    mechanism = graph.nodes[node].get("causal_mechanism")
    if isinstance(table := getattr(mechanism, "table", None), Table):
        return table
    additive = type(mechanism).__name__ == "AdditiveNoiseModel"
    noise = mechanism.noise_model if additive else mechanism
    line = line_of(mechanism.prediction_model) if additive else ([], 0)
    parents = sorted(graph.predecessors(node))
    normal = getattr(getattr(noise, "scipy_distribution", None), "name", None) == "norm"
    if not (normal and noise.parameters and line and len(line[0]) == len(parents)):
        return None
    mean, sd = noise.parameters.get("loc", 0), noise.parameters.get("scale", 1)
    return Linear(dict(zip(parents, line[0], strict=True)), line[1] + mean, sd)


def line_of(predictor: Any) -> tuple[Any, Any] | None:
    if hasattr(predictor, "coefficients"):
        return predictor.coefficients.ravel(), predictor.intercept
    fitted: Any = getattr(predictor, "sklearn_model", None)
    if type(fitted).__name__ == "LinearRegression" and hasattr(fitted, "coef_"):
        return fitted.coef_.ravel(), fitted.intercept_
    return None
