"""``pc``: the native adjacency search, oriented by causal-learn's rules and in its order."""

import time
from typing import Any

import numpy as np
from causallearn.graph.GraphClass import CausalGraph
from causallearn.search.ConstraintBased import PC as library
from causallearn.utils.cit import CIT

from causalbridge.dropin import (
    Colliders,
    Orientation,
    Skeleton,
    adjacency_search,
    instead_of,
    known_arrows,
)
from causalbridge_causallearn.dropin import covered, objects

_OVERWRITE, _EXISTING, _STRONGER_STAR = 0, 2, 4


@instead_of(library.pc, covered.PC)
def pc(
    data: Any,
    alpha: float,
    indep_test: str,
    uc_rule: int,
    uc_priority: int,
    background_knowledge: Any,
    node_names: list[str] | None,
    max_k: int | None = None,
) -> Any:
    """causal-learn's ``pc``, computed natively. It returns a ``CausalGraph``."""
    began = time.perf_counter()
    columns, nodes = objects.read_for_test(data, node_names, indep_test)
    required, forbidden = objects.read_knowledge(background_knowledge, nodes)
    test = covered.TESTS[indep_test](columns)
    search = adjacency_search(test, alpha, max_k, forbidden & forbidden.T)
    known = known_arrows(search, required, forbidden)
    colliders = Colliders(search, "union")
    pattern = Orientation(columns.names, colliders.around)
    for a, b in known:
        pattern.orient(a, b)
    triples = _in_order(colliders, uc_rule, uc_priority)
    if overwrite := uc_priority == _OVERWRITE:  # Each edge ends as the last collider leaves it.
        triples.reverse()
    overruled = {(b, a) for a, b in known}
    for a, b, c in triples:
        if overruled.isdisjoint([(a, b), (c, b)]):
            pattern.collide(a, b, c, partly=overwrite)
    pattern.sweep(rules=4 if known else 3)  # Only knowledge calls for the fourth.

    found = CausalGraph(0)
    found.G = objects.general_graph(nodes, objects.marks_of(pattern))
    found.sepset = _sepsets(search)
    found.set_ind_test(CIT(columns.values.T, indep_test))
    found.PC_elapsed = time.perf_counter() - began
    return found


def _in_order(colliders: Colliders, rule: int, priority: int) -> list[tuple[int, int, int]]:
    """The colliders, in the order in which causal-learn draws them."""
    triples = sorted(colliders.found, key=lambda triple: (triple[1], triple))
    in_order = priority in (_OVERWRITE, _EXISTING)
    if in_order and not rule:
        return triples
    p_values = colliders.p_values()  # `max_k` limits only the adjacency search.
    if colliders.skeleton.test.name == "fisher-z":
        # Its p-values are 1 less a probability, so tiny ones tie.
        p_values = {t: (1 - (1 - p / 2), 1 - (1 - q / 2)) for t, (p, q) in p_values.items()}
    if rule:
        triples = [triple for triple, (inside, outside) in p_values.items() if outside > inside]
    if priority == _STRONGER_STAR:
        return sorted(triples, key=lambda triple: -p_values[triple][1])
    return triples if in_order else sorted(triples, key=lambda triple: p_values[triple][0])


def _sepsets(search: Skeleton) -> Any:
    """For each pair with no edge, what each end pooled. The first is left out if it found none."""
    sepsets = np.empty(search.adjacent.shape, dtype=object)
    for x, y in np.argwhere(np.triu(~search.adjacent, 1)).tolist():
        first, second = (tuple(sorted(search.pooled.get(pair, ()))) for pair in ((x, y), (y, x)))
        sides = [second] if second and not first else [first, second]
        sepsets[x, y], sepsets[y, x] = sides, sides.copy()
    return sepsets
