"""The report's conclusion in each situation, against models whose effects are known."""

import hashlib
import json
import re
import zipfile
from dataclasses import replace
from html import unescape

import numpy as np
import pytest
from hatchling.builders.wheel import WheelBuilder

import causalbridge as cb
from causalbridge.cli import main
from causalbridge.report.page import tables
from tests.report import cases
from tests.report.cases import NAPKIN, SMOKING, collider, linear, triangle
from tests.support.corpus import ROOT
from tests.support.unruly import UNRULY


def report(g, data=None, x="X", y="Y", **options):
    page = cb.report(g, data, x, y, **{"backends": []} | options)
    json.dumps(page.to_dict(), allow_nan=False)
    assert page.conclusion.answer in words(page, "conclusion")
    assert not re.search(r"[a-z]{2}\.[A-Z][a-z]* ", page.html)  # Sentences that run together.
    return page


def words(page, section):
    body = re.search(rf'<section id="{section}">(.*?)</section>', page.html, re.DOTALL)[1]
    return " ".join(unescape(re.sub(r"<[^>]*>", "", body)).split())


def frontdoor():
    return linear({("U", "X"): 1, ("X", "M"): 1, ("M", "Y"): 0.7, ("U", "Y"): 1}, hide="U")


def instrument():
    return linear({("U", "X"): 1, ("Z", "X"): 1, ("X", "Y"): 0.7, ("U", "Y"): 1}, hide="U")


@pytest.mark.parametrize(
    ("graph", "data", "strategy", "effect"),
    [
        ("X -> Y; X <- Z -> Y", triangle, "adjustment", 0.7),
        ("X -> M -> Y; X <-> Y", frontdoor, "frontdoor", 0.7),
        ("Z -> X -> Y; X <-> Y", instrument, "instrument", 0.7),
        (NAPKIN, cases.napkin, "formula", 0.3),
        ("A -> X <- B; X -> Y; A -- C", collider, "adjustment", 0.7),
        ("A o-> X; B o-> X; X -> Y", collider, "adjustment", 0.7),
    ],
)
def test_the_conclusion_gives_the_effect(graph, data, strategy, effect):
    page = report(graph, table := data())
    value, low, high = map(float, re.findall(r"\d\.\d+", page.conclusion.answer))
    assert low < value < high
    assert abs(value - effect) < high - low < 0.25
    assert value == pytest.approx(cb.estimate(graph, table, "X", "Y").value, abs=0.005)
    assert page.findings.estimand.strategy == strategy
    assert ("linear and the same" in words(page, "conclusion")) == (strategy == "instrument")
    assert table.equals(data())
    assert "can be estimated" in report(graph).conclusion.answer


@pytest.mark.parametrize(
    ("graph", "options", "verdict", "said"),
    [
        ("X -> Y; X <-> Y", {}, "unidentifiable", "The effect of X on Y is not identifiable."),
        ("X -> Y; X <- U -> Y", {}, "unidentifiable", "no column for {U}"),
        ("X -- Y; X -- Z; Z -- Y", {}, "unsettled", "settle the direction of X — Y"),
        ("X o-o Y; X o-o Z; Z o-o Y", {}, "unsettled", "room for a hidden confounder"),
        ("mag { X -> Y }", {}, "unsettled", "room for a hidden confounder"),
        (
            "pag { Z -> X -> W -> Y; A -> X; X <-> B <-> W; B -> Y }",
            {"data": None},
            "unidentifiable",
            "is not identifiable",
        ),
        ("X -> Y; X <- Z -> Y", {"adjust": []}, "refused", "Adjusting for nothing does not give"),
        ("X -> Y; X <- Z -> Y", {"method": "2sls"}, "refused", "identify the effect in another"),
        ("X -- Z; Z -- Y; Y -- W; W -- X", {}, "no answer", "gives no answer"),
        ("Y -> X; X <- Z -> Y", {}, "identified", "there is no effect of X on Y"),
    ],
)
def test_no_number_is_given_where_the_graph_gives_none(graph, options, verdict, said):
    page = report(graph, **{"data": triangle()} | options)
    assert (page.to_dict()["verdict"], page.to_dict()["estimate"]) == (verdict, None)
    assert said in words(page, "conclusion")
    assert not re.search(r"\d", page.conclusion.answer)


def test_an_open_class_shows_each_possible_effect():
    page = report("X -- Y; X -- Z; Z -- Y", triangle())
    plotted = [line.value for line in tables.possibilities(page.findings)]
    assert plotted == pytest.approx([0, 0.7, 1.2], abs=0.08)
    assert "It allows 3 estimates: 0 to 1." in words(page, "conclusion")
    assert "Z → X" in words(page, "estimates")


@pytest.mark.parametrize("method", ["pc", "fci", "ges"])
def test_a_learnt_graph_is_a_hypothesis(method):
    page = report(None, collider(), discovery=method)
    assert page.findings.estimate.value == pytest.approx(0.7, abs=0.05)
    assert page.conclusion.answer.startswith("In the learnt graph")
    assert "hypothesis" in page.conclusion.qualifiers[0]
    assert f"Learnt by {method.upper()}" in words(page, "graph")


def test_a_search_that_finds_no_path_does_not_deny_the_effect():
    page = report(None, linear({("A", "X"): 1, ("X", "Y"): 0.001}))
    assert page.conclusion.answer == "The learnt graph has no path for an effect of X on Y."
    assert "may still exist" in words(page, "conclusion")


def test_conflicting_tests_give_way_to_a_search_by_score():
    ring = {("A", "X"): 1, ("X", "Y"): 1, ("U", "Y"): 1, ("U", "B"): 1, ("C", "B"): 1}
    table = linear(ring, hide="U")  # The hidden cause makes two colliders claim one edge.
    assert report(None, table, discovery="pc").findings.verdict == "no answer"
    page = report(None, table)
    assert page.findings.verdict != "no answer"
    assert "Learnt by GES" in words(page, "graph") and "PC was tried first" in words(page, "graph")


def test_a_useless_instrument_gives_no_headline_figure_and_stays_out_of_the_plot():
    table = triangle().assign(W=np.random.default_rng(5).normal(size=1500))
    assert "do not pin down" in report("W -> X -> Y; X <-> Y", table).conclusion.answer
    page = report("W -> X -> Y; X <- Z -> Y", table)
    assert all(0.6 < line.value < 0.8 for line in tables.estimates(page.findings))
    assert "Left out, instrument {W}" in words(page, "estimates")


def test_a_graph_that_the_data_contradict_does_not_lead_with_its_number():
    page = report("Z -> X -> Y", triangle())
    assert page.conclusion.answer.startswith("The data contradict the graph")
    assert page.conclusion.status == "problem"
    assert "fails" in words(page, "tests")


def test_a_part_that_fails_says_why_and_the_others_come():
    page = report("X -> Y; X <- Z -> Y", triangle().assign(X=1.0))
    assert page.conclusion.answer == "These data gave no estimate of the effect of X on Y."
    assert page.findings.gaps["estimate"] in words(page, "estimates")
    assert "Every step holds" in words(page, "identification")


def test_every_section_is_about_the_set_that_missing_values_chose():
    table = cases.smoking()
    table.loc[::3, "Pollution"] = np.nan
    found = report(SMOKING, table, None, None).findings
    used = {found.estimand.adjustment, found.estimate.estimand.adjustment}
    assert used | {found.edits.estimand.adjustment} == {("Age", "Income")}


def test_libraries_are_judged_and_only_their_estimates_of_the_data_are_plotted():
    table = cases.smoking()
    page = report(SMOKING, table.assign(Cancer=100 * table.Cancer), None, None, backends="pgmpy")
    assert "takes {Age, Pollution, Tar} as valid, but Tar is a mediator" in words(page, "libraries")
    theirs = [line.value for line in tables.estimates(page.findings) if line.kind == "library"]
    assert theirs and theirs == pytest.approx([72] * len(theirs), abs=25)


def test_a_library_that_is_not_installed_is_named():
    absent = replace(UNRULY, name="absent", requirement="absent", imports=("no_such_module",))
    page = report("X -> Y; X <- Z -> Y", triangle(), backends=[absent])
    assert "Not installed: absent." in words(page, "conclusion")
    assert "absent Not installed" in words(page, "libraries")
    assert page.findings.estimate


def test_a_large_graph_states_its_cut_offs():
    page = report(
        [(f"v{k}", f"v{k + step}") for k in range(160) for step in (1, 2)], None, "v150", "v155"
    )
    assert "Only 24 of the 162 nodes are drawn" in words(page, "graph")
    assert "The whole graph is not drawn" in words(page, "graph")
    assert "only examples" in words(page, "identification")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"g": None}, "needs a graph"),
        ({"x": "Q"}, "Q"),
        ({"y": ["Y", "Z"]}, "one outcome"),
        ({"confidense": 0.9}, "confidence"),
        ({"discovery": "pc"}, "A graph is given"),
        ({"method": "2sls", "frontdoor": "Z"}, "Keep one"),
        ({"output": "data.csv"}, r"End its name in \.html"),
        ({"backends": "pgmy"}, "pgmpy"),
    ],
)
def test_a_mistaken_request_raises(arguments, message):
    with pytest.raises(cb.BridgeError, match=message):
        cb.report(**{"g": "X -> Y <- Z", "x": "X", "y": "Y", "backends": []} | arguments)


@pytest.mark.parametrize("graph", [[str(SMOKING)], ["-x", "Smoking", "-y", "Cancer"]])
def test_the_command(graph, tmp_path, capsys):
    cases.smoking().to_csv(data := tmp_path / "study.csv", index=False)
    file = tmp_path / "report.html"
    assert (
        main(["report", *graph, "--data", str(data), "-o", str(file), "--no-libraries", "--json"])
        == 0
    )
    printed, html = json.loads(capsys.readouterr().out), file.read_text(encoding="utf-8")
    assert printed["conclusion"] in html
    assert ("hypothesis" in html) == (printed["discovery"] is not None) == ("-x" in graph)
    assert hashlib.sha256(data.read_bytes()).hexdigest() in html
    assert str(tmp_path) not in html


def test_the_templates_are_in_the_wheel(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    templates = (ROOT / "bridge/causalbridge/report/page/templates").iterdir()
    wanted = {file.relative_to(ROOT / "bridge").as_posix() for file in templates}
    assert wanted and wanted <= set(zipfile.ZipFile(wheel).namelist())


@pytest.mark.parametrize("search", ["pc", "fci", "ges", "pgmpy", None])
def test_a_result_of_a_library_is_a_hypothesis(search):
    from causallearn.search.ConstraintBased import FCI, PC
    from causallearn.search.ScoreBased.GES import ges
    from pgmpy.causal_discovery import GES

    a, b, x, y = np.random.default_rng(0).normal(size=(4, 500))
    data = cb.as_table({"A": a, "B": b, "X": a + b + x, "Y": a + b + x + y})
    found = {
        "pc": lambda: PC.pc(data.to_numpy(), show_progress=False),
        "fci": lambda: FCI.fci(data.to_numpy(), show_progress=False),
        "ges": lambda: ges(data.to_numpy()),
        "pgmpy": lambda: GES().fit(data),
        None: lambda: cb.cpdag("A -> X <- B; X -> Y"),
    }[search]()
    assert ("only a hypothesis" in words(report(found, data), "conclusion")) == bool(search)
