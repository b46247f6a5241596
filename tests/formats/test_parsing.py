"""Text as people type it and as other programs write it."""

import re

import pytest

from causalbridge import FormatError, Graph, GraphError
from causalbridge.formats.files import parse


def made(edges, nodes="", **more):
    """The expected graph, from text that only needs splitting."""
    return Graph([edge.split() for edge in edges.split(",") if edge], nodes.split(), **more)


FORK = made("Z X, Z Y, X Y")

TYPED = {
    "X -> Y; Z -> X": made("X Y, Z X"),
    "A->B->C, A<->C": made("A B, B C, A <-> C"),
    "Z -> X\r\n\r\n  Z -> Y # why\rY <- X // and why\n": FORK,
    "\ufeffZ --> X; Y <-- Z; X → Y": FORK,
    "Z -> {X -> Y}": FORK,
    "Z -> X# why\nZ -> Y # not Y -> Z\nX -> Y": FORK,
    "```text\nZ -> X -> Y <- Z\n```\n": FORK,
    "Z->X Z->Y X->Y": FORK,
    "A --- B -- C": made("A -- B, B -- C"),
    "A o-> B <-o C o-o D; E o-- F --o G": made("A o-> B, C o-> B, C o-o D, E o-- F, G o-- F"),
    "A @-> B <-@ C @-@ D": made("A o-> B, C o-> B, C o-o D"),
    "foo->bar": made("foo bar"),
    "o->p": made("o p"),
    "a->b\no->p": made("a b, o p"),
    "a<-o; b<-oven; c->o->d": made("o a, oven b, c o, o d"),
    "a--o--b": made("a -- o, o -- b"),
    "o o-> p": made("o o-> p"),
    "IL-6 -> p44/42 -> X' -> a.b_1": made("IL-6 p44/42, p44/42 X', X' a.b_1"),
    "आयु -> 收入 -> e\u0301": made("आयु 收入, 收入 e\u0301"),
    """"a b" -> 'c; d' -> "e \\" f" -> “g h”""": Graph(
        [("a b", "c; d"), ("c; d", 'e " f'), ('e " f', "g h")]
    ),
    "1 -> 2": made("1 2"),
    "X; Y": made("", "X Y"),
    "cause; effect\ncause -> effect": made("cause effect"),
    "mag -> {dag graph}": made("mag dag, mag graph"),
    "X [exposure] -> Y [outcome]": made("X Y", treatments="X", outcomes="Y"),
}
DAGITTY = {
    "dag {}": Graph(),
    "dag { x->y o->p }": made("x y, o p"),
    'DAG G\n{ bb="0,0,1,1" X [e] Y [o] U [u] A [a] S [s] U -> {X Y} }': made(
        "U X, U Y", "A S", treatments="X", outcomes="Y", latents="U", adjusted="A", selected="S"
    ),
    "dag {\nU [unobserved]\nU -> X\n}": made("U X", latents="U"),
    "dag {\nX -> Y\nX <-> Y\n}": made("X Y, X <-> Y"),
    "dag {\nX -> Y\nX <- Z\n}": made("X Y, Z X"),
    "dag {\nexposure_a -> X -> latent\n}": made("exposure_a X, X latent"),
    "pdag { X -- Z }": made("X -- Z"),
    "mag { X -> Y }": made("X Y", kind="mag"),
    "a%20b E\nY O\n\na%20b Y": Graph([("a b", "Y")], treatments="a b", outcomes="Y"),
    "Z 1\nX 1\nY 1\n\n0 1 1\n0 0 1\n0 0 0": FORK,
}
DOT = {
    "digraph G {X -> Y}": made("X Y"),
    "digraph {\n// c\nX -> Y; /* A -> B */\n# d\n}": made("X Y"),
    "digraph {X->Y; subgraph s {Z -> X; Z->Y}}": FORK,
    'strict DiGraph "a b" { rankdir=LR Z:p:n -> subgraph {X:s -> Y} }': FORK,
    "digraph { Z -> X, Y; X -> Y }": FORK,
    "digraph { Z, X -> Y; Z -> X }": FORK,
    'digraph { Z [label=<<b>a; "b</b>>]; "Z" -> {X Y}; X -> "" + "Y" }': FORK,
    "digraph { graph [size=2] node [shape=box] Z -> X -> Y; Y -> Z [dir=back] }": FORK,
    "digraph { {edge [dir=both] A -> B} B -> C; C -> D [style=invis] }": made("A <-> B, B C", "D"),
    "digraph { A -> B [dir=none]; B -> C [arrowhead=none] }": made("A -- B, B -- C"),
    "digraph { A -> B [arrowtail=odot] }": made("A B"),
    "digraph { A -> B [dir=both arrowtail=odot] }": made("A o-> B"),
    "graph { A -- B }": made("A -- B"),
    'digraph { X; {node [observed="no"] U -> X} Y }': made("U X", "Y", latents="U"),
    'digraph { U [label="Unobserved Confounders"]; U -> X }': made("U X", latents="U"),
    'digraph { X [label="Dose"]; Y [label="Cure"]; X -> Y }': made("X Y"),
    "digraph { 0 [label=X]; 1 [label=Y]; 0 -> 1 [dir=both, arrowtail=none] }": made("X Y"),
}
GML = {
    'graph[directed 1 node[id "X" label "X"]node[id "Y"]edge[source "X" target "Y"]]': made("X Y"),
    'graph [node [id 0 label "X"] node [id 1 label "Y"] edge [source 0 target 1]]': made("X Y"),
    "graph [edge [source 0 target 1] node [id 0] node [id 1]]": Graph([(0, 1)]),
    "graph [directed 0 node [id A] node [id B] edge [source A target B]]": made("A -- B"),
    'Creator "x"\n# c\ngraph [node [id 0 label "&#233;&amp;&x" observed "no"]]': made(
        "", "é&&x", latents="é&&x"
    ),
}
TETRAD = {
    "Graph Nodes:\nX;Y;Z\n1. Z --> X\nEdges:\n2. Z --> Y\n3. X --> Y": FORK,
    "Graph Nodes:\nX,Y,Z\n\nGraph Edges:\n1. Z --> X dd nl\n2. Y <-- Z\n3. X --> Y [x]:0.9;": FORK,
    "A title\n\ngraph nodes:\n(U);X\nGraph Edges:\nU --> X\n\nGraph Attributes:\nBIC: -1": made(
        "U X", latents="U"
    ),
    "Graph Nodes:\na;a b\n\nGraph Edges:\n1. a o-> a b pd\n\n"
    "Ambiguous triples (i.e. list of triples):\n<a, b, c>": Graph([("a", "o->", "a b")]),
}
EDGE_LISTS = {
    "Z,X\nZ,Y\nX,Y": FORK,
    "# edges\nZ   X\n\nZ Y\nX Y\n": FORK,
    "Z\tX\t0.5\nZ\tY\t-1e3\nX\tY\t2": FORK,
    "Z X {}\nZ Y {'a': 1, 'b': 2}\nX Y {}": FORK,
    "Edges from the survey to use\n\nFrom;To;Weight\nZ;X;0,5\n;;\nZ;Y;1\nX;Y;2": FORK,
    '"","child","parent"\n1,"X","Z"\n2,"Y","Z"\n3,"Y","X"': FORK,
    "sep=;\nZ;X\nZ;Y\nX;Y": FORK,
    "\tfrom\tto\n0\tZ\tX\n1\tZ\tY\n2\tX\tY": FORK,
    "A,<->,B\nB,->,C": made("A <-> B, B C"),
    "Node 1,Interaction,Node 2\nA,o->,B": made("A o-> B"),
    "Source,Target,Type\nA,B,Undirected\nW,,": made("A -- B", "W"),
    "A E\nB E\n\nC D": made("A E, B E, C D"),
}
CASES = TYPED | DAGITTY | DOT | GML | TETRAD | EDGE_LISTS


@pytest.mark.parametrize("text", CASES)
def test_text_gives_its_graph(text):
    assert parse(text) == CASES[text]


@pytest.mark.parametrize(
    ("text", "kind"),
    [("dag{a->b}", "dag"), ("dag{a<->b}", "admg"), ("pdag{a--b}", "pdag"), ("a--b", "cpdag")],
)
def test_the_header_gives_the_kind(text, kind):
    assert parse(text).kind == kind


def test_graphviz_positions_are_turned_to_grow_downwards():
    assert parse('digraph { X [pos="1,2!"] }').positions == {"X": (1, -2)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no graph"),
        ("# nothing\n", "no graph"),
        ("X -> Y\nY -> ;", "line 2, column 6: expected a name"),
        ("X ->", "line 1, column 5: expected a name, but the text ends"),
        ("X => Y", "line 1, column 3"),
        ("Y = X", "line 1, column 3"),
        ("X - Y", "line 1, column 3"),
        ("dag {\n X -> Y", "line 1, column 5: this '{' is never closed"),
        ("dag { X -> Y } }", "line 1, column 16"),
        ('dag {\n"X -> Y\n}', "line 2, column 1: this quote is never closed"),
        ("dag { X -> Y = Z }", "column 9: this edge needs a node at each end"),
        ("dga { X -> Y }", "column 1: expected dag"),
        ("Title\ndag { X -> Y }", "line 2, column 1"),
        ("smoking -> lung cancer", "column 12: 'lung cancer' may be one name or two"),
        ("a -> heart rate -> b", "'heart rate' may be one name or two"),
        ("U [latnet]", "Did you mean 'latent'"),
        ("U [hidden]; U -> X", "'hidden' is not a role. Choose from latent"),
        ("X[t-1] -> Y[t]", "quote a name that has brackets"),
        ("Z -> X\nvisit#1 -> X", "line 2, column 6: # may begin a comment"),
        ("U -> X [latent]", "an edge cannot be marked latent"),
        ("digraph { a -> b, c -> d }", "two ways"),
        ("digraph { a -> b [dir=up] }", "dir cannot be 'up'"),
        ("digraph { a [label=<b] }", "column 20: this '<' is never closed"),
        ('graph [\nnode [id "age"]\nedge [source "ag" target "age"]]', "line 3, column 6: no node"),
        ('graph [node [id 0 label "a"] node [id 1 label "a"]]', "a label of its own"),
        ("graph [node [id 0] edge [source 0]]", "has no target"),
        ("graph [] graph []", "found 2"),
        ("Graph Nodes:\nX;Y\nGraph Edges:\n1. X --> y", "line 4, column 10: 'y' is not under"),
        ("Graph Nodes:\nX;Y\nGraph Edges:\n1. X Y", "line 4, column 1: expected an edge"),
        ("X E @0,0\nY O @1,1\n\nX Z", "line 4, column 3: 'Z' is not a node"),
        ("x,y,z\n1,2,3", "line 1, 'x, y, z', is not an edge"),
        ("0 1 0 0\n0 0 1 0", "cb.from_matrix"),
        ("My edges\nA,B\nB,C", "line 1, 'My edges', is not an edge"),
        ("A,B\ncause,effect", "may be a title or an edge"),
        ("source,target,mark\nA,B,=>", "has the mark '=>'"),
        ('source,target\n"A,B\nC,D\n', "Check quotes"),
        ('{"nodes": [\n"X",]}', "line 2, column"),
        ('{"version": 2, "nodes": [], "new": 1}', "Upgrade causalbridge"),
        ('{"nodes": ["U"], "latent": ["U"]}', "Did you mean 'latents'"),
        ('{"nodes": "XY"}', "must be a list"),
        ("Ursache,Wirkung\nA,B\nB,C", "may be a header or an edge"),
        ("from\nA\nB", "No row has two names"),
        ("from,to\nAge,Tar\nage,Cancer", "'Age' and 'age' may be one node"),
        ('{"nodes": ["Tar", "Y"], "edges": [[" Tar", "Y"]]}', "may be one node"),
    ],
)
def test_bad_text_gets_a_message_with_the_place(text, message):
    with pytest.raises(FormatError, match=re.escape(message)):
        parse(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dag { X -- Z }", "cannot hold the edge X -- Z"),
        ("dag { X o-> Z }", "cannot hold the edge X o-> Z"),
        ("digraph { a -> b -> a }", "a -> b -> a"),
        ('dag { X [pos="1"] }', "two finite numbers"),
    ],
)
def test_text_that_is_no_valid_graph_is_refused(text, message):
    with pytest.raises(GraphError, match=message):
        parse(text)


def test_an_unknown_format_suggests_the_nearest():
    with pytest.raises(FormatError, match="Did you mean 'dagitty'"):
        parse("X -> Y", "daggity")
