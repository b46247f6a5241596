"""networkx as a causalbridge backend."""

import causalbridge as cb
from causalbridge.plugin import Backend, handles, hookimpl, needs


@hookimpl
def causalbridge_backends():
    return [Backend("networkx", "networkx", "networkx>=3.3", imports=("networkx",), calls=__name__)]


@handles(cb.DSeparated, "is_d_separator")
def is_d_separator(graph, query):
    separated = needs("networkx:is_d_separator")
    return separated(cb.convert(graph, "networkx"), set(query.x), set(query.y), set(query.given))


@handles(cb.MinimalSeparator, "find_minimal_d_separator", honours=("include", "exclude"))
def find_minimal_d_separator(graph, query):
    found = needs("networkx:find_minimal_d_separator")(
        cb.convert(graph, "networkx"),
        set(query.x),
        set(query.y),
        included=set(query.include),
        restricted=set(graph.observed).difference(query.exclude),
    )
    return None if found is None else frozenset(found)
