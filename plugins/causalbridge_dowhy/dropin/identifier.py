"""Fill DoWhy's estimand from the native engine."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import sympy
from dowhy.causal_identifier import auto_identifier as theirs
from dowhy.causal_identifier.auto_identifier import BackdoorAdjustment, EstimandType

import causalbridge as cb
from causalbridge.plugin import Name, Names, as_names, braces, require_choice
from causalbridge_dowhy.dropin import sets
from causalbridge_dowhy.dropin.estimand import CONDITIONAL_IV, Estimand, Expression
from causalbridge_dowhy.dropin.graphs import (
    causal_nodes,
    in_order,
    is_class,
    possible_descendants,
    read_graph,
)

ID_ALGORITHM = "id-algorithm"
# DoWhy 0.13 renamed it.
_ADJUSTMENT = (
    vars(theirs).get("construct_adjustment_estimand") or theirs.construct_backdoor_estimand
)


class BridgeIdentifier:
    """A ``CausalIdentifier`` that takes the arguments of DoWhy's ``AutoIdentifier``.

    Parameters
    ----------
    estimand_type
        An ``EstimandType`` or its value, such as ``"nonparametric-nde"``.
    backdoor_adjustment
        A ``BackdoorAdjustment`` or its value; or ``"id-algorithm"`` for the ID formula alone.
    optimize_backdoor, generalized_adjustment
        These change nothing: every search is already fast, and finds a set if there is one.
    costs
        For ``"efficient-mincost-adjustment"``, as ``[(node, {"cost": 2}), ...]``.
    """

    def __init__(
        self,
        estimand_type: Any = EstimandType.NONPARAMETRIC_ATE,
        backdoor_adjustment: Any = BackdoorAdjustment.BACKDOOR_DEFAULT,
        optimize_backdoor: bool = False,
        costs: Any = None,
        generalized_adjustment: Any = None,
    ) -> None:
        kind = getattr(estimand_type, "value", estimand_type)
        self.method = getattr(backdoor_adjustment, "value", backdoor_adjustment)
        require_choice("estimand type", kind, [each.value for each in EstimandType])
        require_choice(
            "method", self.method, [*(each.value for each in BackdoorAdjustment), ID_ALGORITHM]
        )
        self.estimand_type, self.costs = EstimandType(kind), costs

    def identify_effect(
        self,
        graph: Any,
        action_nodes: Names,
        outcome_nodes: Names,
        observed_nodes: Names | None = None,
        conditional_node_names: Names | None = None,
    ) -> Estimand:
        """The estimand. Nodes that are marked latent or are not in `observed_nodes` are hidden."""
        x, y, given = map(as_names, (action_nodes, outcome_nodes, conditional_node_names))
        graph = read_graph(graph, ()) if observed_nodes is None else _seen(graph, observed_nodes)
        cb.AdjustmentSet(x, y).check(graph)
        if self.estimand_type != EstimandType.NONPARAMETRIC_ATE:
            graph.require_kind(("dag", "admg"), f"A {self.estimand_type.value} estimand")
            if self.method == ID_ALGORITHM:
                raise cb.QueryError("The ID algorithm gives total effects. Leave method_name out.")
        estimand = Estimand(self, graph, x, y, self.estimand_type)
        estimand.no_directed_path = possible_descendants(graph, x).isdisjoint(y)
        if self.method == ID_ALGORITHM:
            graph.require_kind(("dag", "admg", "cpdag", "pdag"), "The ID algorithm")
            _add_formula(estimand)
        elif self.estimand_type == EstimandType.NONPARAMETRIC_ATE:
            self._add_backdoor(estimand, given)
            _add_instruments(estimand)
            _add_frontdoor(estimand)
            _add_general_adjustment(estimand)
            _add_formula(estimand)
        elif self.estimand_type == EstimandType.NONPARAMETRIC_CDE:
            estimand.graph = sets.only_direct_edges(graph, x, y)
            self._add_backdoor(estimand, given)
        else:
            self._add_backdoor(estimand, given)
            _add_mediation(estimand)
        return estimand

    def _add_backdoor(self, estimand: Estimand, given: sets.Group) -> None:
        graph, x, y = estimand.graph, estimand.x, estimand.y
        if self.method.startswith("efficient"):
            found = sets.efficient_sets(graph, x, y, self.method, self.costs, given)
        else:
            found = sets.backdoor_sets(graph, x, y, self.method)
        named = {f"backdoor{k}": z for k, z in enumerate(found, 1)}
        estimand.estimands["backdoor"] = None
        if found:
            named["backdoor"], estimand.default_backdoor_id = min(found, key=len), "backdoor"
        estimand.backdoor_variables = _add_adjustments(estimand, named)


def identify_effect(
    graph: Any, action_nodes: Names, outcome_nodes: Names, observed_nodes: Names | None = None
) -> Estimand:
    """Identify an average effect, as ``dowhy.identify_effect`` does.

    `graph` is anything that `cb.graph` takes.

    Examples
    --------
    >>> estimand = identify_effect("Z -> X -> Y; Z -> Y", "X", "Y", ["X", "Y", "Z"])
    >>> estimand.get_backdoor_variables()
    ['Z']
    """
    return BridgeIdentifier().identify_effect(graph, action_nodes, outcome_nodes, observed_nodes)


def _seen(source: Any, observed: Names) -> cb.Graph:
    columns = as_names(observed)
    return cb.hide_unmeasured(read_graph(source, columns), pd.DataFrame(columns=pd.Index(columns)))


def _add_adjustments(estimand: Estimand, named: dict[str, sets.Set]) -> dict[str, list[Name]]:
    lists = {key: in_order(estimand.graph, z) for key, z in named.items()}
    for key, z in lists.items():
        estimand.estimands[key] = _expression(_ADJUSTMENT, estimand, z)
    return lists


def _add_general_adjustment(estimand: Estimand) -> None:
    found = sets.general_adjustment_set(estimand.graph, estimand.x, estimand.y)
    estimand.estimands["general_adjustment"] = None
    named = {} if found is None else {"general1": found, "general_adjustment": found}
    estimand.general_adjustment_variables = _add_adjustments(estimand, named)
    estimand.default_adjustment_set_id = "general_adjustment" if named else None


def _add_instruments(estimand: Estimand) -> None:
    graph, x, y = estimand.graph, estimand.x, estimand.y
    estimand.estimands["iv"] = None
    if not is_class(graph) and not estimand.no_directed_path:
        use_instruments(estimand, *sets.instruments(graph, x, y))


def use_instruments(estimand: Estimand, names: list[Name], given: list[Name]) -> None:
    estimand.instrumental_variables, estimand.instruments_given = names, given
    expression = _expression(_instrument_entry, estimand, names, given) if names else None
    estimand.estimands |= dict.fromkeys(["iv", CONDITIONAL_IV] if given else ["iv"], expression)


def _add_frontdoor(estimand: Estimand) -> None:
    graph, x, y = estimand.graph, estimand.x, estimand.y
    estimand.estimands["frontdoor"] = None
    if not is_class(graph) and (found := cb.frontdoor_set(graph, x, y)):
        estimand.frontdoor_variables = mediators = in_order(graph, found)
        estimand.estimands["frontdoor"] = _expression(
            theirs.construct_frontdoor_estimand, estimand, mediators
        )
        _add_stages(estimand, mediators)


def _add_mediation(estimand: Estimand) -> None:
    """All measured mediators count together, so the direct effect is what passes none of them."""
    graph, x, y, kind = estimand.graph, estimand.x, estimand.y, estimand.estimand_type
    mediators = in_order(graph, causal_nodes(graph, x, y) - graph.latents - {*y})
    estimand.mediator_variables, estimand.estimands = mediators, {"mediation": None}
    has_total = bool(estimand.backdoor_variables) or kind == EstimandType.NONPARAMETRIC_NIE
    if mediators and _add_stages(estimand, mediators) and has_total:
        estimand.estimands["mediation"] = Expression(
            theirs.construct_mediation_estimand, kind, *map(_texts, (x, y, mediators))
        )


def _add_stages(estimand: Estimand, mediators: list[Name]) -> bool:
    graph = estimand.graph
    first, second = sets.stage_sets(graph, estimand.x, mediators, estimand.y)
    if first is None or second is None:
        return False
    estimand.mediation_first_stage_confounders = {"backdoor": in_order(graph, first)}
    estimand.mediation_second_stage_confounders = {"backdoor": in_order(graph, second)}
    return True


def _add_formula(estimand: Estimand) -> None:
    graph = estimand.graph
    found = None if graph.kind in ("mag", "pag") else cb.identify(graph, estimand.x, estimand.y)
    estimand.estimands["id"] = Expression(_formula_entry, found) if found else None


def _formula_entry(found: Any) -> dict[str, Any]:
    """The formula is one symbol, since sympy draws nested sums over half a page."""
    assumptions = {"Do-calculus": f"The graph is right, so that this equals {found.effect}"}
    return {"estimand": sympy.Symbol(str(found.formula)), "assumptions": assumptions}


def _instrument_entry(x: list[str], y: list[str], names: list[str], given: list[str]) -> Any:
    entry = theirs.construct_iv_estimand(x, y, names)
    if given:
        entry["assumptions"]["Conditioning"] = f"Both hold only given {braces(given)}"
    return entry


def _expression(make: Any, estimand: Estimand, *groups: sets.Group) -> Expression:
    return Expression(make, *map(_texts, (estimand.x, estimand.y, *groups)))


def _texts(names: Iterable[Name]) -> list[str]:
    return list(map(str, names))
