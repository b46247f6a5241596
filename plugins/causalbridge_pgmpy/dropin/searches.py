"""PC and GES with pgmpy's meanings, shared by its two styles of estimator."""

import math
from itertools import chain
from typing import Any

import networkx as nx
import numpy as np
from pgmpy import config, logger
from pgmpy.base import PDAG

from causalbridge import QueryError
from causalbridge.dropin import (
    Colliders,
    Dataset,
    Discrete,
    Orientation,
    adjacency_search,
    bars_if,
    checked,
    greedy_search,
    penalised_likelihood,
    progress,
)
from causalbridge.plugin import did_you_mean
from causalbridge_pgmpy.dropin import covered


class PCSearch:
    """Making one runs the adjacency search."""

    def __init__(self, data: Any, test: str | None, alpha: float, depth: int) -> None:
        test = covered.chosen(test, data, continuous="pearsonr", discrete="chi_square")
        ours, self.test_class = covered.TESTS[test]
        self.names = list(data.columns)
        columns = _columns(data, categories=ours.name != "fisher-z")
        with bars_if(config.SHOW_PROGRESS):
            self.search = adjacency_search(ours(columns), alpha, min(depth, len(self.names)))

    def skeleton(self) -> tuple[Any, dict[frozenset[Any], tuple[Any, ...]]]:
        """The undirected graph, and for each pair with no edge, all that its separators hold."""
        names, search, graph = self.names, self.search, nx.Graph()
        graph.add_nodes_from(names)
        joined = np.argwhere(np.triu(search.adjacent)).tolist()
        graph.add_edges_from((names[a], names[b]) for a, b in joined)
        return graph, {
            frozenset((names[a], names[b])): tuple(
                sorted((names[k] for k in search.separator(a, b)), key=repr)
            )
            for a, b in np.argwhere(np.triu(~search.adjacent, 1)).tolist()
        }

    def pdag(self, rule: str | None, knowledge: Any) -> Any:
        """Colliders, then Meek's rules, then the knowledge where it still has room."""
        colliders = Colliders(self.search, "union")
        pattern = Orientation(self.search.names, colliders.around)
        for triple in self._in_order(colliders, rule):
            pattern.collide(*triple)
        pattern.sweep(rules=3, new_colliders=False)
        if knowledge is not None:
            for a, b in self._places(knowledge.forbidden_edges):
                if not pattern.direct(b, a) and b in pattern.adjacent[a] - pattern.parents[a]:
                    self._ignore(a, b, "forbidden")
            for a, b in self._places(knowledge.required_edges):
                if not pattern.direct(a, b) and b not in pattern.children[a]:
                    self._ignore(a, b, "required")
        pattern.sweep(rules=4, new_colliders=False)
        return _pdag(pattern, self.names)

    def _in_order(self, colliders: Colliders, rule: str | None) -> list[tuple[int, int, int]]:
        def by_name(triple: tuple[int, int, int]) -> Any:
            return sorted((self.names[triple[0]], self.names[triple[2]])), triple[1]

        if rule is None:
            return sorted(colliders.found, key=by_name)
        p_values = colliders.p_values(self.search.depth, mingled=True)
        triples = [triple for triple, (inside, outside) in p_values.items() if outside > inside]
        return sorted(triples, key=lambda triple: (p_values[triple][0], by_name(triple)))

    def _places(self, arrows: Any) -> list[tuple[int, int]]:
        place = {name: k for k, name in enumerate(self.names)}
        for name in sorted(set(chain(*arrows)) - place.keys(), key=repr):
            hint = did_you_mean(name, self.names)
            raise QueryError(f"The knowledge names {name!r}, which is not a column. {hint}")
        return sorted((place[a], place[b]) for a, b in arrows)

    def _ignore(self, a: int, b: int, kind: str) -> None:
        arrow = f"{self.names[a]} -> {self.names[b]}"
        logger.warning(f"The data go against the {kind} edge {arrow}, so it was not applied.")


def ges(data: Any, score: str | None, least: float) -> Any:
    """One pass each of adding, removing and turning edges."""
    score = covered.chosen(score, data, continuous="bic-g", discrete="bic-d")
    columns = _columns(data, categories=not score.endswith("-g"))
    cost = math.log(columns.rows) / 2 if score.startswith("bic") else 1
    if score == "bdeu":
        search = greedy_search(columns, Discrete(columns.codes, columns.levels, 0, prior=10), least)
    else:
        search = greedy_search(columns, penalised_likelihood(columns, cost), least)
    with bars_if(config.SHOW_PROGRESS):
        for phase in search.forward, search.backward, search.turning:
            list(progress(phase(), "Greedy search"))
    return _pdag(search.graph, list(data.columns))


def as_dag(pdag: Any) -> Any:
    """pgmpy's choice of a DAG. Where it finds none that fits, it may direct edges into a cycle."""
    dag = pdag.to_dag()
    if not nx.is_directed_acyclic_graph(dag) or not pdag.has_acyclic_extension():
        arrows = nx.DiGraph(pdag.directed_edges)
        arrows.add_nodes_from(pdag)
        rank = {node: k for k, node in enumerate(nx.lexicographical_topological_sort(arrows, repr))}
        dag.clear_edges()
        dag.add_edges_from((a, b) for a, b in pdag.edges if rank[a] < rank[b])
    return dag


def _columns(data: Any, categories: bool) -> Dataset:
    return checked(data, list(map(str, data.columns)), categories=categories)


def _pdag(pattern: Any, names: list[Any]) -> Any:
    places = range(len(names))
    pdag = PDAG()
    pdag.add_nodes_from(names)
    pdag.add_edges_from(
        (names[a], names[b])
        for a in places
        for b in sorted(pattern.adjacent[a] - pattern.parents[a])
    )
    pdag.directed_edges = {(names[a], names[b]) for a in places for b in pattern.children[a]}
    pdag.undirected_edges = {
        tuple(sorted((names[a], names[b]))) for a in places for b in pattern.undirected[a]
    }
    return pdag
