"""What is worked out once for a class: one member, and where causal paths may run in the others."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from causalbridge.errors import QueryError
from causalbridge.graph.core import Graph
from causalbridge.graph.edges import ENDS, Edge, show, spell
from causalbridge.graph.kinds import CAUSAL, MARKS, Kind
from causalbridge.graph.names import Name, Names, fresh_name
from causalbridge.graph.reach import (
    ANCESTOR,
    CHILDREN,
    FOUND,
    PARENTS,
    REFUSED,
    TOUCHED,
    Board,
    X,
    Y,
    begin,
    finish,
    gather,
    select,
    spread,
)
from causalbridge.jit import lean_kernel
from causalbridge.native.classes import pags
from causalbridge.native.classes.patterns import Orientations, one_dag, shielded
from causalbridge.native.paths import Path, directed_path

EVERY_KIND: frozenset[Kind] = frozenset(MARKS)
PATTERNS: frozenset[Kind] = frozenset({"cpdag", "pdag"})
ANCESTRAL: frozenset[Kind] = frozenset({"mag", "pag"})


class GraphClass:
    """The causal graphs that a graph stands for. A DAG or an ADMG stands for itself.

    Attributes
    ----------
    graph
        The graph, or the part of the `whole` that a question depends on.
    member
        One of them, as a DAG or an ADMG. All of them imply the same independencies.
    selection
        Nodes that the member adds, and that are always given: one for each edge that shows
        selection bias.
    """

    def __init__(self, graph: Graph, whole: Graph) -> None:
        self._whole = whole
        self.graph = self.member = self._complete = graph
        self.selection: tuple[Name, ...] = ()
        if graph.kind in PATTERNS:
            self.member = one_dag(graph)
            if graph.kind == "pdag":
                self._complete = graph.with_trusted_edges(self._pattern.edges(), "pdag")
        elif graph.kind == "pag":
            self._complete = pags.completed(graph)
            self.member, self.selection = _as_causal(pags.one_mag(graph, self._complete))
        elif graph.kind == "mag":
            self.member, self.selection = _as_causal(graph)

    def require_no_selection(self) -> None:
        if self.selection and (edge := pags.shows_selection(self.graph)):
            raise QueryError(
                f"In a {self.graph.kind.upper()}, the edge {show(edge)} shows selection bias, and "
                "effects are defined here only without it. Direct that edge, or give the DAG with "
                "its selected nodes."
            )

    def unsettled(self, x: Sequence[Name], y: Sequence[Name]) -> list[Edge]:
        """The edges by which a causal path to y may leave x, and that are not sure to be arrows
        with no hidden confounder. The class is amenable if there is none (Perković et al. 2018).
        """
        doubtful = self._doubtful
        if doubtful.keys().isdisjoint(x):
            return []
        steps = self.possible.flat.search(_first_steps, 0, x, y) or ()
        edges = [doubtful[a][b] for a in x if a in doubtful for b in steps if b in doubtful[a]]
        if edges and self.graph.kind == "pdag":
            names = self.graph.nodes
            return [doubtful[names[path[0]]][path[1]] for path in self._unsettled_paths(x, y)]
        return edges

    def unsettled_path(self, x: Sequence[Name], y: Sequence[Name]) -> Path:
        """A path that may be causal, and begins with an unsettled edge. There must be one."""
        if self.graph.kind in PATTERNS:
            shortest = min(self._unsettled_paths(x, y), key=len)
            return self.path([self.graph.nodes[node] for node in shortest])
        a, _, b = self.unsettled(x, y)[0]
        start, step = (a, b) if a in x else (b, a)
        rest = directed_path(self.possible, step, y, avoid=x)
        assert rest
        return self.path((start, *rest.nodes))

    def possible_descendants(self, nodes: Names) -> frozenset[Name]:
        """The `nodes`, and their descendants in any member."""
        if self.graph.kind != "pdag":
            return self.possible.descendants(nodes)
        flat = self.graph.flat
        return flat.named(self._pattern.possible_descendants(places(self.graph, nodes)))

    def path(self, nodes: Sequence[Name]) -> Path:
        """The path through these nodes of the member, with the marks of the class."""
        nodes = tuple(node for node in nodes if node in self.graph)
        marks = (
            next(spell(here, there) for here, there, other in self.graph.incident(a) if other == b)
            for a, b in pairwise(nodes)
        )
        return Path(nodes, tuple(marks))

    @cached_property
    def possible(self) -> Graph:
        """Each arrow that some member may have. It is only for searching, as it can have cycles."""
        return self.graph if self.graph.kind in CAUSAL else _possible(self._complete)

    @cached_property
    def _doubtful(self) -> dict[Name, dict[int, Edge]]:
        """For each node, the edges that may lead out of it and are not sure to, by the far end."""
        graph, found = self._complete, dict[Name, dict[int, Edge]]()
        self.require_no_selection()
        if graph.kind not in CAUSAL:
            stated = {frozenset(edge[::2]): edge for edge in self.graph.edges}
            for a, mark, b in _possible_arrows(graph):
                if mark != "->" or not self._is_unconfounded(a, b):
                    found.setdefault(a, {})[graph.flat.index[b]] = stated[frozenset((a, b))]
        return found

    @cached_property
    def _pattern(self) -> Orientations:
        return Orientations(self.graph)

    def _is_unconfounded(self, cause: Name, effect: Name) -> bool:
        return self.graph.kind in PATTERNS or any(
            pags.is_visible(graph, cause, effect) for graph in (self._complete, self._whole)
        )

    def _unsettled_paths(self, x: Names, y: Names) -> list[list[int]]:
        return self._pattern.unsettled_paths(places(self.graph, x), places(self.graph, y))


def class_of(graph: Graph, *about: Collection[Name]) -> GraphClass:
    """The class of `graph`, which is kept on the graph as `flat` is.

    Discovery on a finite sample often gives edges that no graph can have at once. A question
    `about` some nodes depends only on their possible ancestors, so it gets the class of those if
    the conflict lies elsewhere. Otherwise this raises `QueryError`.
    """
    found: GraphClass | str | None = graph.__dict__.get("_class")
    if found is None:
        try:
            found = GraphClass(graph, graph)
        except QueryError as error:
            found = str(error)
        vars(graph)["_class"] = found
    if not isinstance(found, str):
        return found
    if not any(about):
        raise QueryError(found)
    return GraphClass(_part_about(graph, about), graph)


def without_clashes(graph: Graph, *about: Collection[Name]) -> Graph:
    """`graph`, or if a clash in a PDAG bars questions `about` these nodes, a graph with more edges
    that has none. Its formulas hold for `graph`, but not its paths."""
    if graph.kind != "pdag" or not class_fault(graph, *about):
        return graph
    wider = shielded(_part_about(graph, about))
    return graph if wider is None else wider


def class_fault(graph: Graph, *about: Collection[Name], effects: bool = False) -> str | None:
    """Why `graph` admits no questions of separation, or of `effects`."""
    try:
        members = class_of(graph, *about)
        if effects:
            members.require_no_selection()
    except QueryError as error:
        return str(error)
    return None


def places(graph: Graph, nodes: Names) -> list[int]:
    return [graph.flat.index[name] for name in graph.flat.checked(nodes)[0]]


def _part_about(graph: Graph, about: Sequence[Collection[Name]]) -> Graph:
    needed = _possible(graph).ancestors([name for names in about for name in names])
    return graph.remove(nodes=set(graph.nodes) - needed)


def _possible(graph: Graph) -> Graph:
    return graph.with_trusted_edges([(a, "->", b) for a, _, b in _possible_arrows(graph)], "admg")


def _possible_arrows(graph: Graph) -> Iterator[Edge]:
    """Each edge, read from each end that has no arrowhead."""
    for a, mark, b in graph.edges:
        at_a, at_b = ENDS[mark]
        if at_a != ">":
            yield a, mark, b
        if at_b != ">":
            yield b, mark, a


def _as_causal(mag: Graph) -> tuple[Graph, tuple[Name, ...]]:
    """The MAG as an ADMG, in which the ends of each undirected edge share a selected child."""
    edges, taken, selection = list[Edge](), set(mag.nodes), list[Name]()
    for a, mark, b in mag.edges:
        if mark == "--":
            taken.add(child := fresh_name(f"selected {len(selection)}", taken))
            selection.append(child)
            edges += [(a, "->", child), (b, "->", child)]
        else:
            edges.append((a, mark, b))
    return mag.replace(edges=edges, kind=None), tuple(selection)


@lean_kernel
def _first_steps(board: Board, size: int, _: int) -> int:
    """The children of X from which a directed path leads to Y without passing X."""
    if not begin(board, size, X | Y):
        return finish(board, REFUSED)
    spread(board, ANCESTOR, Y, PARENTS, 0, X)
    spread(board, FOUND, X, CHILDREN, ANCESTOR, TOUCHED)
    select(board, FOUND, FOUND, FOUND, X)
    return finish(board, gather(board, FOUND))
