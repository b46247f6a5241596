"""MAGs and PAGs by brute force from their definitions (Richardson and Spirtes 2002; Zhang 2008).

A graph here is a dict that maps (a, b) to the mark at a on the edge between a and b.
"""

from itertools import chain, combinations

import networkx as nx

ENDS = {"->": "->", "<->": ">>", "--": "--", "o->": "o>", "o-o": "oo", "o--": "o-"}


def marks_of(graph):
    marks = {}
    for a, mark, b in graph.edges:
        marks[a, b], marks[b, a] = ENDS[mark]
    return marks


def subsets(items):
    return chain.from_iterable(combinations(items, k) for k in range(len(items) + 1))


def brute_mag(graph):
    """Two nodes are adjacent when no set separates them; a tail marks an ancestor."""
    dag = nx.DiGraph()
    dag.add_nodes_from(graph.nodes)
    for a, mark, b in graph.edges:
        dag.add_edges_from([(a, b)] if mark == "->" else [((a, b), a), ((a, b), b)])
    selected = set(graph.selected)
    nodes = [v for v in graph.nodes if v not in graph.latents and v not in selected]
    marks = {}
    for a, b in combinations(nodes, 2):
        rest = [v for v in nodes if v not in (a, b)]
        if not any(nx.is_d_separator(dag, a, b, selected.union(z)) for z in subsets(rest)):
            for u, v in ((a, b), (b, a)):
                marks[u, v] = "-" if nx.descendants(dag, u) & (selected | {v}) else ">"
    return marks


def brute_pag(mag, bidirected=True, undirected=True):
    """The marks shared by every ancestral graph on the skeleton with the same separations."""
    nodes = sorted({a for a, _ in mag})
    pairs = sorted((a, b) for a, b in mag if a < b)
    around = {a: [b for b in nodes if (a, b) in mag] for a in nodes}
    apart = [(a, b) for a, b in combinations(nodes, 2) if (a, b) not in mag]
    facts = [(a, b, set(z)) for a, b in apart for z in subsets(sorted({*nodes} - {a, b}))]
    truth = [_connected(mag, around, *fact) for fact in facts]
    choices = ["->", ">-"] + [">>"] * bidirected + ["--"] * undirected
    seen = {key: {mark} for key, mark in mag.items()}

    def fits(marks, b, a):
        # Graphs that differ on an unshielded collider differ in their separations.
        return all(
            (marks[b, a] + marks[b, c] == ">>") == (mag[b, a] + mag[b, c] == ">>")
            for c in around[b]
            if c != a and (b, c) in marks and (a, c) not in mag
        )

    def extend(marks, rest):
        if not rest:
            news = any(mark not in seen[key] for key, mark in marks.items())
            answers = (_connected(marks, around, *fact) for fact in facts)
            if news and all(a == b for a, b in zip(answers, truth, strict=True)):
                for key, mark in marks.items():
                    seen[key].add(mark)
            return
        a, b = rest[0]
        for at_a, at_b in choices:
            more = marks | {(a, b): at_a, (b, a): at_b}
            if fits(more, a, b) and fits(more, b, a) and _ancestral(more):
                extend(more, rest[1:])

    extend({}, pairs)
    return {key: mag[key] if len(marks) == 1 else "o" for key, marks in seen.items()}


def _ancestral(marks):
    children, heads = {}, set()
    for (a, b), mark in marks.items():
        if mark == ">":
            heads.add(a)
        elif marks[b, a] == ">":
            children.setdefault(a, []).append(b)
    if any(mark == marks[b, a] == "-" and a in heads for (a, b), mark in marks.items()):
        return False
    for a in children:
        below = list(children[a])
        for b in below:
            if marks.get((a, b)) == ">":
                return False
            below += [c for c in children.get(b, ()) if c not in below]
    return True


def _connected(marks, around, a, b, given):
    """Whether a walk joins a and b on which the colliders, and only they, are given."""
    steps = [(a, v) for v in around[a]]
    for u, v in steps:
        if v == b:
            return True
        for w in around[v]:
            if (marks[v, u] + marks[v, w] == ">>") == (v in given) and (v, w) not in steps:
                steps.append((v, w))
    return False
