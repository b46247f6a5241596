"""causal-learn's separation, separators and equivalence classes."""

from itertools import product

from causalbridge import Graph
from causalbridge.plugin import Name, handles, needs, single, subsets
from causalbridge.queries.equivalence import ConsistentExtension, Cpdag, Pag
from causalbridge.queries.separation import DSeparated, MinimalSeparator
from causalbridge_causallearn.graphs import build, from_library


def separated(graph: Graph, query: DSeparated, as_dag: bool = False) -> bool:
    theirs, nodes = build(graph, as_dag=as_dag)
    given = [nodes[name] for name in query.given]
    pairs = product(query.x, query.y)
    return all(theirs.is_dseparated_from(nodes[a], nodes[b], given) for a, b in pairs)


def _handle_separation(cls: str) -> None:
    @handles(DSeparated, f"{cls}.is_dseparated_from")
    def is_dseparated_from(graph: Graph, query: DSeparated) -> bool:
        return separated(graph, query, as_dag=cls == "Dag")

    @handles(
        MinimalSeparator,
        f"{cls}.get_sepset",
        definition={"minimal": False, "include_latents": True},
        note="some separator, which may hold latent nodes",
    )
    def get_sepset(graph: Graph, query: MinimalSeparator) -> frozenset[Name] | None:
        theirs, nodes = build(graph, as_dag=cls == "Dag")
        found = theirs.get_sepset(*(nodes[name] for name in single(query)))
        return None if found is None else frozenset(node.get_name() for node in found)


_handle_separation("GeneralGraph")
_handle_separation("Dag")


@handles(Cpdag, "dag2cpdag")
def dag2cpdag(graph: Graph, query: Cpdag) -> Graph:
    convert = needs("causallearn.utils.DAG2CPDAG:dag2cpdag")
    return from_library(convert(build(graph, as_dag=True)[0]))


@handles(ConsistentExtension, "pdag2dag", kinds=("dag", "pdag", "cpdag"))
def pdag2dag(graph: Graph, query: ConsistentExtension) -> Graph:
    return from_library(needs("causallearn.utils.PDAG2DAG:pdag2dag")(build(graph)[0]))


def _pag_effort(graph: Graph, query: Pag) -> float:
    return subsets(len(graph.observed) - 2, 1e-4 * len(graph.edges))


@handles(Pag, "dag2pag", effort=_pag_effort)
def dag2pag(graph: Graph, query: Pag) -> Graph:
    theirs, nodes = build(graph, as_dag=True)
    latents = [node for name, node in nodes.items() if name in graph.latents]
    pag = needs("causallearn.utils.DAG2PAG:dag2pag")(theirs, latents)
    pag.pag = True
    return from_library(pag)


@handles(Pag, "Dag.dag2pag", effort=_pag_effort)
def dag2pag_method(graph: Graph, query: Pag) -> Graph:
    theirs, nodes = build(graph, as_dag=True)
    pag = needs("causallearn.graph.Dag:Dag.dag2pag")(theirs, [nodes[n] for n in graph.observed])
    pag.pag = True
    return from_library(pag)
