"""pgmpy's ``CausalInference``, answered natively."""

from functools import cached_property, wraps
from typing import Any

import networkx as nx
import numpy as np
from pgmpy.base import DAG
from pgmpy.factors.discrete import DiscreteFactor
from pgmpy.inference import CausalInference as Library
from pgmpy.models import DiscreteBayesianNetwork

import causalbridge as cb
from causalbridge.dropin import Packed, Uncovered, instead_of
from causalbridge.plugin import Name, as_names, braces, require_choice
from causalbridge_pgmpy import networks
from causalbridge_pgmpy.dropin.covered import EFFECT, ESTIMATE, QUERY

Sets = frozenset[frozenset[Name]]
Conditional = list[tuple[Name, set[Name]]]


class CausalInference(Library):
    """pgmpy's ``CausalInference``, with its methods and the types of their results."""

    @wraps(Library.__init__)  # type: ignore[misc]
    def __init__(self, model: Any) -> None:
        if isinstance(model, DAG) and all(isinstance(node, str) for node in model):
            # pgmpy's deep copy of the graph costs more than most answers, so `dag` waits.
            self.model, self._children = model, {a: dict(to) for a, to in model.adjacency()}
            self.latent_variables = model.latents
            self.observed_variables = frozenset(model).difference(self.latent_variables)
        else:
            super().__init__(model)

    @cached_property
    def dag(self) -> Any:
        return DAG(nx.DiGraph(self._children), latents=self.latent_variables)

    @cached_property
    def _graph(self) -> cb.Graph:
        return self._all_seen.replace(latents=self.dag.latents)

    @cached_property
    def _all_seen(self) -> cb.Graph:
        """When pgmpy validates a set, it does not ask whether the set can be measured."""
        nodes = [*self.dag, *sorted(self.observed_variables.difference(self.dag))]
        return cb.Graph(list(self.dag.edges), nodes)

    @instead_of(Library.is_valid_backdoor_adjustment_set, EFFECT)
    def is_valid_backdoor_adjustment_set(self, X: str, Y: str, Z: Any) -> bool:
        return cb.is_adjustment_set(self._all_seen, X, Y, _nodes(Z), criterion="backdoor")

    @instead_of(Library.is_valid_adjustment_set, EFFECT)
    def is_valid_adjustment_set(self, X: Any, Y: Any, adjustment_set: Any) -> bool:
        return cb.is_adjustment_set(self._all_seen, X, Y, _nodes(adjustment_set))

    @instead_of(Library.get_all_backdoor_adjustment_sets, EFFECT)
    def get_all_backdoor_adjustment_sets(self, X: str, Y: str) -> Sets:
        sets = frozenset(cb.adjustment_sets(self._measuring(X, Y), X, Y, criterion="backdoor"))
        if not sets:
            raise cb.QueryError(
                f"No valid adjustment set found for {X} -> {Y}. Try identification_method."
            )
        return sets - {frozenset()}  # No sets at all is how it says that the empty set is valid.

    @instead_of(Library.get_minimal_adjustment_set, EFFECT)
    def get_minimal_adjustment_set(self, X: str, Y: str) -> set[Name] | None:
        graph = self._graph
        if not graph.latents.isdisjoint((X, Y)):
            graph = graph.replace(latents=graph.latents - {X, Y})
        found = cb.adjustment_set(graph, X, Y)
        return None if found is None else set(found)

    @instead_of(Library.get_proper_backdoor_graph, EFFECT)
    def get_proper_backdoor_graph(self, X: Any, Y: Any, inplace: bool) -> Any:
        graph, treatments = self._graph, as_names(X)
        causal = graph.ancestors(Y, not_past=treatments).difference(treatments)
        first = [(x, node) for x in treatments for node in graph.children(x) if node in causal]
        dag = self.dag if inplace else self.dag.copy()
        dag.remove_edges_from(first)
        if inplace:
            del self._graph, self._all_seen
        return dag

    @instead_of(Library.is_valid_frontdoor_adjustment_set, EFFECT)
    def is_valid_frontdoor_adjustment_set(self, X: str, Y: str, Z: Any) -> bool:
        graph, members = self._all_seen, _nodes(Z)
        others = set(graph.nodes).difference(members, (X, Y))
        found = cb.frontdoor_set(graph, X, Y, include=members, exclude=others)
        return found is not None and _causes(graph, X, Y)

    @instead_of(Library.get_all_frontdoor_adjustment_sets, EFFECT)
    def get_all_frontdoor_adjustment_sets(self, X: str, Y: str) -> Sets:
        graph = self._measuring(X, Y)
        return frozenset(cb.frontdoor_sets(graph, X, Y) if _causes(graph, X, Y) else ())

    @instead_of(Library.get_ivs, EFFECT)
    def get_ivs(self, X: str, Y: str) -> set[Name]:
        return {node for node, _ in self._instruments(X, Y, conditional=False)}

    @instead_of(Library.get_conditional_ivs, EFFECT)
    def get_conditional_ivs(self, X: str, Y: str) -> Conditional:
        found, graph = dict(self._instruments(X, Y)), self._graph
        if X in graph.parents(Y):
            # Given an instrument that is a collider, its other parents may be instruments too.
            cut = graph.remove([(X, "->", Y)])
            for collider, given in list(found.items()):
                seen = given | {collider}
                for node in sorted(set(graph.parents(collider)) - {X, *found, *seen}, key=str):
                    relevant = node not in graph.latents and not cb.d_separated(
                        graph, node, X, seen
                    )
                    if relevant and cb.d_separated(cut, node, Y, seen):
                        found[node] = seen
        return list(found.items())

    @instead_of(Library.get_total_conditional_ivs, EFFECT)
    def get_total_conditional_ivs(self, X: str, Y: str) -> Conditional:
        return self._instruments(X, Y, total=True)

    @instead_of(Library.identification_method, EFFECT)
    def identification_method(self, X: str, Y: str) -> dict[str, Any]:
        self._measuring(X, Y).ancestors((X, Y))  # pgmpy would swallow the error of a wrong name.
        methods = super().identification_method(X, Y)
        for name in [name for name in methods if "conditional" in name]:
            methods[name] = [(node, given) for node, given in methods[name] if given]
        return {name: found for name, found in methods.items() if found}

    @instead_of(Library.estimate_ate, ESTIMATE)
    def estimate_ate(
        self, X: str, Y: str, data: Any, estimand_strategy: Any, kwargs: dict[str, str]
    ) -> float:
        graph = self._measuring(X, Y)
        if not _causes(graph, X, Y):
            return np.float64(0)
        graph = cb.hide_unmeasured(graph, data)
        if isinstance(estimand_strategy, frozenset):
            if mistake := cb.adjustment_mistake(graph, X, Y, estimand_strategy):
                raise cb.QueryError(f"{braces(estimand_strategy)} is no adjustment set: {mistake}.")
            sets: list[Any] = [estimand_strategy]
        elif estimand_strategy == "all":
            sets = list(cb.adjustment_sets(graph, X, Y, criterion="backdoor")) or [None]
        else:
            sets = [cb.adjustment_set(graph, X, Y, "smallest", criterion="backdoor")]

        def effect(adjust: Any) -> float:
            used = data[list(graph.observed if adjust is None else (X, Y, *as_names(adjust)))]
            if kwargs.get("missing") == "drop":
                used = used.dropna()
            elif gaps := list(used.columns[used.isna().any()]):
                raise cb.DataError(
                    f"Values are missing in {gaps}. Fill them, or pass missing='drop'."
                )
            if numeric := np.asarray(used[X]).dtype.kind in "iuf":
                used = used.astype({X: float})
            quiet: Any = {"confidence": None, "diagnostics": False}
            if adjust is None:
                found = cb.estimate(graph, used, X, Y, **quiet)
            else:
                found = cb.estimate(None, used, X, Y, "linear", adjust=adjust, **quiet)
            if numeric and X in found.treatment_values:  # pgmpy's effect is that of one unit.
                return float(found.value / (found.treatment_values[X] - found.control_values[X]))
            return found.value

        return np.float64(np.mean([effect(adjust) for adjust in sets]))

    @instead_of(Library.query, QUERY)
    def query(self, variables: Any, do: Any, evidence: Any, adjustment_set: Any) -> Any:
        variables, do, evidence = list(variables), do or {}, evidence or {}
        named = [*variables, *do, *evidence]
        if not isinstance(self.model, DiscreteBayesianNetwork) or len(set(named)) < len(named):
            raise Uncovered("it is not a discrete network, or a node is named twice")
        adjusted = do and adjustment_set is not None
        if adjusted and not self.is_valid_adjustment_set(list(do), variables, adjustment_set):
            raise Uncovered("the formula with this set is not the effect")
        tables = _tables(self.model, named)  # Afresh, as the CPDs may have been changed.
        seen, held = (
            {node: tables[node].place(node, state) for node, state in states.items()}
            for states in (evidence, do)
        )
        packed = Packed(tables, {node: place for place, node in enumerate(tables)})
        weights = packed.weights(variables, seen, held)[0]
        if not weights.any():
            raise cb.QueryError(f"The evidence {evidence} has probability zero. Correct it.")
        states = {node: list(tables[node].states) for node in variables}
        sizes = [len(each) for each in states.values()]
        return DiscreteFactor(variables, sizes, weights / weights.sum(), states)

    def _measuring(self, *nodes: str) -> cb.Graph:
        if not self._graph.latents.isdisjoint(nodes):
            raise Uncovered("pgmpy refuses a latent node, or goes through its indicator")
        return self._graph

    def _instruments(
        self, x: str, y: str, conditional: bool = True, total: bool = False
    ) -> Conditional:
        """For the coefficient of the edge x -> y, or if there is none, for the total effect."""
        graph = self._measuring(x, y)
        if not _causes(graph, x, y):
            raise Uncovered("pgmpy refuses where there is no effect")
        effect: Any = "direct" if x in graph.parents(y) and not total else "total"
        found = cb.instruments(graph, x, y, conditional=conditional, effect=effect)
        return [(node, set(given)) for node, given in found]


def _tables(model: Any, named: list[Name]) -> dict[Name, cb.Table]:
    """Those of the `named` nodes and their ancestors, which are all that a query needs."""
    for name in named:
        require_choice("node", name, model)
    cpds, kept, seen = {cpd.variable: cpd for cpd in model.cpds}, list(named), set(named)
    for node in kept:
        parents = model.pred[node]
        if node not in cpds or set(cpds[node].variables[1:]) != parents.keys():
            raise cb.QueryError(
                f"The model has no CPD for {node!r} given {list(parents)}. Add one, or fit it."
            )
        kept += [parent for parent in parents if parent not in seen]
        seen.update(parents)
    tables: dict[Name, Any] = {node: networks.mechanism(cpds[node], cpds) for node in kept}
    for node, table in tables.items():
        table.check(node, tables)
    return tables


def _causes(graph: cb.Graph, x: Name, y: Name) -> bool:
    """Asked from both ends, so that either name is refused if the graph lacks it."""
    return not graph.descendants(x).isdisjoint(graph.ancestors(y))


def _nodes(names: Any) -> tuple[Name, ...]:
    return () if names is None else as_names(names)
