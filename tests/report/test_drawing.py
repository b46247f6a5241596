"""Drawings, read back from the SVG that users get."""

import json
import os
import random
import re
import struct
import subprocess
import sys
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest

import causalbridge as cb
from causalbridge.cli import main
from tests.report.cases import AWKWARD, SMOKING
from tests.report.finding import ACCEPTED, finding
from tests.support.corpus import CORPUS, ROOT, needs_corpus
from tests.support.random_graphs import random_graph

EVERY_MARK = "A o-> B; B <-> C; C o-o D; D o-- E; E -- F; B -> G"


def groups(drawing, kind):
    """The nodes or the edges, by their tooltips."""
    root = ElementTree.fromstring(drawing.svg)
    found = (g for g in root.findall(".//{*}g") if g.get("class", "").startswith(kind))
    return {g.findtext("{*}title"): g for g in found}


def boxes(drawing):
    """Each node's centre, half size and corner radius."""
    found = {}
    for tip, group in groups(drawing, "node").items():
        x, y, w, h, r = (float(group[1].get(key)) for key in ("x", "y", "width", "height", "rx"))
        found[tip.split(" (")[0]] = complex(x + w / 2, y + h / 2), complex(w, h) / 2, r
    return found


def points(text):
    return [complex(float(x), float(y)) for x, y in re.findall(r"(-?[\d.]+),(-?[\d.]+)", text)]


def course(edge):
    p, t = points(edge.find("{*}path").get("d")), np.linspace(0, 1, 60)
    pieces = zip(p[::2], p[1::2], p[2::2], strict=False)
    return np.concatenate([(1 - t) ** 2 * a + 2 * t * (1 - t) * b + t**2 * c for a, b, c in pieces])


def distance(spots, box):
    centre, half, radius = box
    x, y = abs(np.real(spots - centre)) - half.real, abs(np.imag(spots - centre)) - half.imag
    return np.min(np.hypot(np.maximum(x + radius, 0), np.maximum(y + radius, 0))) - radius


def assert_tidy(drawing):
    nodes = boxes(drawing)
    for (a, size, _), (b, other, _) in combinations(nodes.values(), 2):
        assert abs((a - b).real) > (size + other).real or abs((a - b).imag) > (size + other).imag
    for tip, edge in groups(drawing, "edge").items():
        a, _, b = tip.split()[:3]
        line = course(edge)
        assert distance(line[0], nodes[a]) < 14 and distance(line[-1], nodes[b]) < 14, tip
        assert [n for n in nodes.keys() - {a, b} if distance(line, nodes[n]) < 2] == [], tip


@pytest.mark.parametrize("seed", range(24))
def test_no_node_is_touched_by_another_or_by_an_edge(seed):
    rng = random.Random(seed)
    graph = random_graph(rng, 3, 10, bidirected=0.15)
    if seed % 2:  # On a coarse grid, nodes line up and some coincide.
        spots = {name: (rng.randrange(4), rng.randrange(3)) for name in graph.nodes[1:]}
        graph = graph.replace(positions=spots)
    drawing = cb.draw(graph)
    assert len(groups(drawing, "edge")) == len(graph.edges)
    assert_tidy(drawing)


@needs_corpus
@pytest.mark.parametrize("direction", [None, "down"])
@pytest.mark.parametrize(
    "file", ["dagitty/shrier_2008.dagitty", "dagitty/sebastiani_2005.dagitty", "bif/alarm.bif"]
)
def test_published_graphs_are_tidy(file, direction):
    assert_tidy(cb.draw(CORPUS / file, direction=direction))


@pytest.mark.parametrize(("direction", "along"), [("right", np.real), ("down", np.imag)])
def test_causes_come_before_their_effects(direction, along):
    nodes = boxes(cb.draw(SMOKING, direction=direction))
    assert all(along(nodes[a][0]) < along(nodes[b][0]) for a, _, b in cb.read(SMOKING).edges)


def test_each_end_of_each_edge_has_its_mark():
    drawing, drawn = cb.draw(EVERY_MARK), {}
    nodes = boxes(drawing)
    for tip, edge in groups(drawing, "edge").items():
        a, mark, b = tip.split()
        marks = [(">", points(each.get("points"))[0]) for each in edge.findall("{*}polygon")]
        marks += [
            ("o", complex(float(c.get("cx")), float(c.get("cy"))))
            for c in edge.findall("{*}circle")
        ]
        drawn[mark] = "".join(
            next((shape for shape, at in marks if distance(at, nodes[end]) < 8), "-")
            for end in (a, b)
        )
    assert drawn == {"->": "->", "<->": ">>", "--": "--", "o->": "o>", "o-o": "oo", "o--": "o-"}


def test_the_exports_keep_every_mark():
    drawing = cb.draw(EVERY_MARK)
    ids = dict(re.findall(r'(n\d)\(\["(\w)"', drawing.mermaid))
    links = {
        f"{ids[a]} {link} {ids[b]}"
        for a, link, b in re.findall(r"(n\d) (\S+) (n\d)", drawing.mermaid)
    }
    assert links == {'A -->|"o→"| B', "B <--> C", "C o--o D", "E --o D", "E --- F", "B --> G"}
    assert {
        mark: tips for tips, mark in re.findall(r"\\draw\[(\S+),.*% n\d (\S+)", drawing.tikz)
    } == {
        "->": "-{Stealth}",
        "<->": "{Stealth}-{Stealth}",
        "--": "-",
        "o->": "{Circle[open]}-{Stealth}",
        "o-o": "{Circle[open]}-{Circle[open]}",
        "o--": "{Circle[open]}-",
    }


@pytest.mark.parametrize("unit", [1e-3, 1, 500])
def test_saved_positions_are_only_scaled(unit):
    saved = {"X": 2 + 1j, "Y": 0j, "Z": 1 + 2j, "W": 3 + 0j}
    positions = {name: (unit * at.real, unit * at.imag) for name, at in saved.items()}
    nodes = boxes(cb.draw(cb.graph("W -> X -> Y <- Z").replace(positions=positions)))
    at = {name: box[0] - nodes["Y"][0] for name, box in nodes.items()}
    scale = at["W"].real / 3
    assert scale > 0
    assert at == pytest.approx({name: scale * spot for name, spot in saved.items()}, abs=0.3)


def test_a_tall_layout_is_squeezed_and_keeps_its_order():
    chain = cb.graph([(f"n{k}", f"n{k + 1}") for k in range(7)])
    positions = {f"n{k}": (k % 2, 6 * (k // 2) + k // 4) for k in range(8)}
    nodes = boxes(cb.draw(chain.replace(positions=positions)))
    for along, wanted in zip(
        (np.real, np.imag), zip(*positions.values(), strict=True), strict=True
    ):
        assert np.corrcoef([along(nodes[name][0]) for name in positions], wanted)[0, 1] > 0.9999
    assert nodes["n7"][0].imag - nodes["n0"][0].imag < 1000


def test_roles_differ_in_more_than_colour():
    drawing = cb.draw(SMOKING, adjusted="Age")
    shapes = {
        tip: (
            len(group.findall("{*}rect")),
            float(group[1].get("rx")) < 3,
            group[1].get("stroke-width"),
            group[1].get("stroke-dasharray"),
        )
        for tip, group in groups(drawing, "node").items()
    }
    tips = "Smoking (treatment)|Cancer (outcome)|Age (adjusted for)|Advertising (unobserved)|Tar"
    assert len({shapes[tip] for tip in tips.split("|")}) == 5


@pytest.mark.parametrize(
    "path",
    [
        "Smoking <- Age -> Cancer",
        ["Smoking", "Age", "Cancer"],
        [("Age", "Smoking"), ("Age", "Cancer")],
        cb.adjustment_mistake(SMOKING, "Smoking", "Cancer", ["Income"]),
    ],
)
def test_a_path_is_highlighted(path):
    lit = [
        tip
        for tip in groups(cb.draw(SMOKING, path=path, path_label="open"), "edge")
        if "open" in tip
    ]
    assert sorted(lit) == ["Age -> Cancer (open)", "Age -> Smoking (open)"]


def test_differences_are_marked():
    drawing = cb.draw("W -> Z -> X -> Y", against="Q -> Y; Z <- X -> Y")
    assert_tidy(drawing)
    assert set(groups(drawing, "edge")) == {
        "X -> Y",
        "W -> Z (only in this graph)",
        "Z -> X (only in this graph)",
        "X -> Z (only in the other)",
        "Q -> Y (only in the other)",
    }
    assert {"W (only in this graph)", "Q (only in the other)"} < set(groups(drawing, "node"))


@pytest.mark.parametrize("name", AWKWARD)
def test_a_name_stays_text(name):
    drawing, letters = cb.draw([(name, "Y")], title=name), name.replace(" ", "")
    node = groups(drawing, "node")[name]
    assert "".join(line.text for line in node.findall("{*}text")).replace(" ", "") == letters

    label = re.search(r'n0\(\["(.*)"\]\)\n', drawing.mermaid)[1]
    assert re.fullmatch(r"(?:[\w .,]|#\d+;)+", label)
    assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) == name

    label = (
        re.search(r"\(n0\) at \S+ \{\{(.*)\}\};\n", drawing.tikz)[1]
        .replace(r"}\\{", "")
        .replace("-{}", "-")
    )
    words = {"backslash": "\\", "less": "<", "greater": ">", "bar": "|"}
    escapes = re.compile(r"\\text(\w+)\{\}|\\([#$%&_{}])")
    assert not set(escapes.sub("", label)) & set("\\#$%&_{}<>|^~")
    assert escapes.sub(lambda m: m[2] or words[m[1]], label).replace(" ", "") == letters


def test_control_characters_leave_the_svg_valid():
    assert r"a\x00\x1b" in groups(cb.draw([("a\x00\x1b", "b")]), "node")


def test_a_png_shows_a_name_that_looks_like_markup():
    def png(name):
        try:
            return cb.draw(cb.graph([], nodes=[name])).png
        except cb.FormatError:
            pytest.skip("this machine has no fonts")

    # As markup these two would be the same picture. As text they have the same width.
    assert png("<g id='1'/>") != png("<g id='2'/>")
    width = int(ElementTree.fromstring(cb.draw(cb.graph([], nodes=["X"])).svg).get("width"))
    assert struct.unpack(">I", png("X")[16:20]) == (2 * width,)


def test_output_does_not_depend_on_the_hash_seed():
    script = (
        "import causalbridge as cb, pathlib, sys; g = cb.read(pathlib.Path(sys.argv[1]));"
        "d = cb.draw(g, adjusted={'Age', 'Income'}, against=cb.pag(g));"
        "print(ascii([d.svg, d.mermaid, d.tikz, cb.report(g, backends=[]).html]))"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script, SMOKING], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cb.draw("X -> Y", path="Y -> X"), "no edge Y -> X"),
        (lambda: cb.draw("X -> Y; X <-> Y", path=["X", "Y"]), "Write it out"),
        (lambda: cb.draw("X -> Y", direction="up"), "right"),
        (lambda: cb.draw("X -> Y", adjusted="Q"), "Q"),
        (lambda: cb.draw("X -> Y").save("picture.pdf"), r"\.svg, \.png"),
        (lambda: cb.draw([(k, k + 1) for k in range(1001)]).svg, "at most 1,000 nodes"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(cb.BridgeError, match=message):
        call()


def test_the_command_writes_each_format(tmp_path, capsys):
    drawing = cb.draw(SMOKING, adjusted=["Age", "Income"])
    command = ["draw", str(SMOKING), "-z", "Age,Income"]
    for suffix, text in {"svg": drawing.svg, "mmd": drawing.mermaid, "tex": drawing.tikz}.items():
        assert main([*command, "-o", str(file := tmp_path / f"graph.{suffix}")]) == 0
        assert file.read_text(encoding="utf-8") == text
    capsys.readouterr()
    assert main([*command, "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"svg": drawing.svg}


def test_the_readme_picture_shows_a_real_finding():
    rows = cb.crosscheck(SMOKING, "is_adjustment_set", z=ACCEPTED, backends="pgmpy").rows
    assert ("pgmpy", True, "wrong") in {(row.backend, row.answer, row.verdict) for row in rows}
    saved = ElementTree.parse(ROOT / "docs" / "finding.svg").getroot()
    assert sorted(saved.itertext()) == sorted(ElementTree.fromstring(finding().svg).itertext())


def test_the_legend_reads_an_undirected_edge_as_its_own_graph_does():
    svg = cb.draw("A o-o B", against="A -- B").svg
    assert "direction unknown" in svg and "selection" not in svg
    assert "both affect selection" in cb.draw("A -> B", against="mag { A -- B }").svg
