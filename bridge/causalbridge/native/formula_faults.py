"""Judge a formula by its value: on random models of the graph, it must equal the effect."""

import numpy as np

from causalbridge.formula.contraction import require_room
from causalbridge.formula.expression import Formula, Term, node_of
from causalbridge.formula.simplification import simplify
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, ordered
from causalbridge.native.separation import d_separated
from causalbridge.network.core import Network

_MODELS, _TRIES = 3, 2
_TOLERANCE = 1e-9
_MOST_CONDITIONS = 8


def formula_fault(graph: Graph, effect: Term, formula: Formula) -> str | None:
    """Why `formula` does not give `effect` from observed data, if it does not.

    A free variable that the effect lacks is no fault, as long as the value is right at any state.
    """
    formula = simplify(formula)
    for term in formula.terms():
        nodes = ordered(map(node_of, term.variables))
        if unknown := [node for node in nodes if node not in graph]:
            return f"{unknown[0]!r} is not a node of the graph"
        if hidden := graph.latents.intersection(nodes):
            return f"no data can give {term}, since {ordered(hidden)[0]} is latent"
        if term.do:
            return f"{term} still has a do()"
    formula = simplify(_trimmed(graph, formula))
    free = sorted(formula.free | effect.free, key=str)
    for seed in range(_MODELS):
        rng = np.random.default_rng(seed)
        model = _random_model(graph, rng)
        for _ in range(_TRIES):
            values = dict(zip(free, rng.integers(2, size=len(free)).tolist(), strict=True))
            claimed, true = formula.evaluate(model, values), effect.evaluate(model, values)
            if abs(claimed - true) > _TOLERANCE:
                at = ", ".join(f"{variable} = {state}" for variable, state in values.items())
                return (
                    f"on a random binary model of the graph, at {at}, the formula gives "
                    f"{claimed:.10g} and {effect} is {true:.10g}"
                )
    return None


def _trimmed(graph: Graph, formula: Formula) -> Formula:
    """Without the conditions that the graph makes idle, where they would swell a table."""
    if not isinstance(formula, Term):
        return formula.with_parts([_trimmed(graph, part) for part in formula.parts])
    if len(formula.given) <= _MOST_CONDITIONS:
        return formula
    outcome = [node_of(variable) for variable in formula.outcome]
    kept = {node_of(variable): variable for variable in formula.given}
    for node in list(kept):
        if d_separated(graph, outcome, node, [other for other in kept if other != node]):
            del kept[node]
    return Term(formula.outcome, tuple(kept.values()))


def _random_model(graph: Graph, rng: np.random.Generator) -> Network:
    dag = graph.canonical_dag()
    tables: dict[tuple[Name, ...], object] = {}
    for node in dag.nodes:
        parents = dag.parents(node)
        require_room(2 ** (len(parents) + 1), len(parents) + 1)
        chance = rng.uniform(0.05, 0.95, [2] * len(parents))
        tables[node, *parents] = np.stack([1 - chance, chance], axis=-1)
    return Network.from_tables(tables)
