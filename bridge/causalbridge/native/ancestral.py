"""The MAG and the PAG that a causal graph leaves over its observed nodes."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from causalbridge.graph.core import Graph
from causalbridge.graph.edges import ENDS, Edge, End, edge_between
from causalbridge.graph.reach import CHILDREN, PARENTS, SIBLINGS
from causalbridge.native.pag_rules import Marks


def mag(graph: Graph) -> Graph:
    """The maximal ancestral graph, with latents summed out and selected nodes conditioned on.

    >>> mag(Graph([("Z", "X"), ("X", "Y"), ("X", "<->", "Y")]))
    <Graph mag: Z -> X; X -> Y; Z -> Y>
    """
    graph.require_kind(("dag", "admg", "mag"), "The MAG")
    if graph.kind == "mag":
        return graph
    if not graph.latents.isdisjoint(graph.selected):
        graph = graph.replace(latents=graph.latents - graph.selected)
    admg = graph.latent_projection()
    names, selected = admg.nodes, admg.selected
    edges = dict.fromkeys(
        edge_between(names[a], at_a, at_b, names[b])
        for a, at_a, at_b, b in _inducing_paths(admg)
        if names[a] not in selected and names[b] not in selected
    )
    kept = admg.remove(nodes=selected) if selected else admg
    return kept.with_trusted_edges(edges, "mag")


def pag(graph: Graph) -> Graph:
    """The marks shared by all the MAGs that imply the same independencies as `graph`.

    >>> pag(Graph([("A", "C"), ("B", "C"), ("C", "D")]))
    <Graph pag: A o-> C; B o-> C; C -> D>
    """
    graph.require_kind(("dag", "admg", "mag", "pag"), "The PAG")
    if graph.kind == "pag":
        return graph
    member = mag(graph)
    return member.with_trusted_edges(_shared_marks(member), "pag")


def _shared_marks(member: Graph) -> list[Edge]:
    index = {name: place for place, name in enumerate(member.nodes)}
    marks = Marks(member.nodes, ((index[a], index[b]) for a, _, b in member.edges))
    heads: list[set[int]] = [set() for _ in index]
    for a, mark, b in member.edges:
        for here, end, there in zip((a, b), ENDS[mark], (b, a), strict=True):
            if end == ">":
                heads[index[here]].add(index[there])
    for b, sources in enumerate(heads):
        for a in sources:
            if any(marks.uncovered(a, b, c) for c in sources):
                marks.orient(a, "o", ">", b)
    selection = any(mark == "--" for _, mark, _ in member.edges)
    marks.close(lambda _, b, c: c not in heads[b], selection=selection)
    return marks.edges()


def _inducing_paths(admg: Graph) -> Iterator[tuple[int, End, End, int]]:
    """The ends of each path on which every node is a collider, and an ancestor of an end or of a
    selected node, with their marks (Hu and Evans 2020).

    Only a node with a sibling can be inside such a path, unless it is an ancestor of a selected
    one. Sets of these nodes are the bits of an integer, so that no node searches its ancestors.
    """
    flat, order = admg.flat, admg.order
    parents, siblings, children = (
        [flat.run(node, run) for node in range(len(order))] for run in (PARENTS, SIBLINGS, CHILDREN)
    )
    confounded = [node for node in order if siblings[node]]
    bit = [0] * len(order)
    for place, node in enumerate(confounded):
        bit[node] = 1 << place
    above, below = _inherit(bit, order, parents), _inherit(bit, reversed(order), children)
    selecting = {flat.index[name] for name in admg.ancestors(admg.selected)}
    given = sum(bit[node] for node in selecting)

    def district(node: int, within: int) -> dict[int, None]:
        members, seen = [node], {node: None}
        for member in members:
            for other in siblings[member]:
                if other not in seen and bit[other] & within:
                    seen[other] = None
                    members.append(other)
        return seen

    # A bidirected edge of the MAG leaves the district that each end has among its own ancestors,
    # by way of an ancestor of the other end. Few pairs pass that test, and only they are searched.
    exits_to, exits_from = [0] * len(order), [0] * len(order)
    for node in order:
        within = above[node] | given
        members = district(node, within)
        blanket = dict.fromkeys(other for each in members for other in (each, *parents[each]))
        if node not in selecting:
            yield from ((other, "-", ">", node) for other in blanket if other != node)
            for other in {o for each in members for o in siblings[each] if o not in members}:
                exits_to[node] |= below[other]
                exits_from[other] |= bit[node]
        elif node == min(members):
            yield from ((a, "-", "-", b) for a, b in combinations(blanket, 2))
    exits_from = _inherit(exits_from, order, parents)
    for node in confounded:
        earlier = exits_to[node] & exits_from[node] & ~above[node] & (bit[node] - 1)
        while earlier:
            other = confounded[earlier.bit_length() - 1]
            earlier ^= bit[other]
            if other in district(node, above[node] | above[other] | given):
                yield node, ">", ">", other


def _inherit(own: list[int], order: Iterable[int], sources: Sequence[Sequence[int]]) -> list[int]:
    """Each node's bits together with those of its `sources`, of theirs, and so on."""
    bits = own.copy()
    for node in order:
        for source in sources[node]:
            bits[node] |= bits[source]
    return bits
