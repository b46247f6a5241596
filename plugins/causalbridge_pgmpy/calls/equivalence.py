"""pgmpy's CPDAGs, Meek's rules, extensions and equivalence."""

import logging
from logging.handlers import BufferingHandler

from causalbridge import Graph
from causalbridge.plugin import Unsupported, handles, needs
from causalbridge.queries.equivalence import ConsistentExtension, Cpdag, MarkovEquivalent, Meek
from causalbridge_pgmpy.graphs import bare, from_library

_PATTERNS = ("dag", "pdag", "cpdag")


@handles(Cpdag, "DAG.to_pdag")
def to_pdag(graph: Graph, query: Cpdag) -> Graph:
    found = needs("pgmpy.base:DAG.to_pdag")(bare(graph))
    if found is None:
        raise Unsupported("this version has only a stub")
    return from_library(found)


@handles(Meek, "PDAG.apply_meeks_rules(apply_r4=True)", kinds=_PATTERNS)
def apply_meeks_rules(graph: Graph, query: Meek) -> Graph:
    apply = needs("pgmpy.base:PDAG.apply_meeks_rules")
    return from_library(apply(bare(graph, "pdag"), apply_r4=True))


@handles(ConsistentExtension, "PDAG.to_dag", kinds=_PATTERNS)
def to_dag(graph: Graph, query: ConsistentExtension) -> Graph | None:
    # It says that there is no extension by a line in its log, and then orients at will.
    log, heard = logging.getLogger("pgmpy"), BufferingHandler(capacity=100)
    log.addHandler(heard)
    try:
        dag = bare(graph, "pdag").to_dag()
    finally:
        log.removeHandler(heard)
    gave_up = any("no faithful extension" in record.getMessage() for record in heard.buffer)
    return None if gave_up else from_library(dag)


@handles(MarkovEquivalent, "DAG.is_iequivalent")
def is_iequivalent(graph: Graph, query: MarkovEquivalent) -> bool:
    if query.other.kind != "dag" or graph.latents or query.other.latents:
        raise Unsupported("it compares DAGs with no latent nodes")
    return bool(bare(graph).is_iequivalent(bare(query.other)))
