"""Seeded graphs of every kind, with names chosen to trip a writer."""

from itertools import combinations

from causalbridge import Graph, GraphError
from causalbridge.graph.core import ROLES
from causalbridge.graph.kinds import MARKS

PLAIN = ["X", "Y", "o", "foo", "âge", "收入", "x.1", "7", "E", "source", "target", "graph", "node"]
ONE_LINE = [*PLAIN, "a b", 'say "hi"', "it's", "a,b", "a;b", "=1+1", "-1", "'@", "#x", "a->b", "{"]
AWKWARD = [
    *ONE_LINE,
    *[
        7,
        0,
        -1,
        "",
        " ",
        "a\nb",
        "a_b",
        "\r\t\0",
        "\\",
        'a\\"',
        "a\\\\b",
        "\\N",
        "(U)",
        "<b>",
        "//",
    ],
    *["&amp;", "%20", "\u2028", "\x85", "😀", "subgraph", "Unobserved Confounders", "Graph Nodes:"],
]


def random_graph(rng, kind, names=AWKWARD, roles=ROLES, placed=True):
    while True:
        nodes = rng.sample(names, rng.randint(0, 6))
        edges = [
            (a, mark, b)
            for a, b in combinations(rng.sample(nodes, len(nodes)), 2)
            for mark in sorted(MARKS[kind])
            if rng.random() < 0.4 / len(MARKS[kind])
        ]
        marked = {role: [name for name in nodes if rng.random() < 0.2] for role in roles}
        positions = {
            name: (rng.uniform(-9, 9), rng.choice([0, 1e-7, -1e22]))
            for name in nodes
            if placed and rng.random() < 0.5
        }
        try:
            return Graph(edges, nodes, kind=kind, positions=positions, **marked)
        except GraphError:
            continue


def whole(graph):
    """All that a graph holds, which is more than equality compares."""
    return graph, graph.kind, graph.nodes, dict(graph.positions)
