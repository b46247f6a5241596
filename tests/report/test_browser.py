"""The page and the drawings, as Chromium shows them."""

import pytest

import causalbridge as cb
from tests.report import cases
from tests.report.cases import AWKWARD, NAPKIN, SMOKING

SPILLING = """[...document.querySelectorAll('main *')]
    .filter(each => !each.closest('.drawing, .tally')
        && each.getBoundingClientRect().right > document.documentElement.clientWidth)
    .map(each => each.outerHTML.slice(0, 80))"""
OUTSIDE_THEIR_BOXES = """[...document.querySelectorAll('.node text')].filter(words => {
    const inner = words.getBBox(), outer = words.parentNode.querySelector('rect').getBBox();
    return inner.x < outer.x + 3 || inner.x + inner.width > outer.x + outer.width - 3
        || inner.y < outer.y || inner.y + inner.height > outer.y + outer.height;
}).map(words => words.textContent)"""


def awkward_page():
    graph, table = cb.read(SMOKING), cases.smoking()
    names = dict(zip(graph.nodes, AWKWARD, strict=True))
    edges = [(names[a], mark, names[b]) for a, mark, b in graph.edges]
    effect = names["Smoking"], names["Cancer"]
    return cb.report(edges, table.rename(columns=names), *effect, backends=[], title=AWKWARD[0])


PAGES = {
    "graph": lambda: cb.report(SMOKING, backends=[]),
    "data": lambda: cb.report(SMOKING, cases.smoking(), backends="pgmpy"),
    "napkin": lambda: cb.report(NAPKIN, cases.napkin(), "X", "Y", backends=[]),
    "learnt": lambda: cb.report(None, cases.triangle(), "X", "Y", backends=[]),
    "awkward": awkward_page,
}


def test_the_watch_sees_errors_and_requests(visit):
    _, events = visit('<img src="absent.png"><script>alert(1); throw Error("boom")</script>')
    assert "dialog" in events
    assert any("boom" in each for each in events)
    assert any(each.endswith("absent.png") for each in events)


@pytest.mark.parametrize("case", PAGES)
def test_a_page_is_quiet_and_fits_a_desk_and_a_phone(visit, case):
    page = PAGES[case]()
    tab, events = visit(page.html)
    assert tab.locator("h2").first.text_content() == page.conclusion.answer
    for width in (1000, 360):
        tab.set_viewport_size({"width": width, "height": 800})
        assert tab.evaluate(SPILLING) == []
        assert tab.locator("h2").first.bounding_box()["y"] < 150
    links = tab.eval_on_selector_all("a", "links => links.map(each => each.getAttribute('href'))")
    assert links and all(tab.locator(link).count() == 1 for link in links)
    assert events == []


def test_names_are_shown_as_text(visit):
    tab, _ = visit(awkward_page().html)
    assert tab.locator("script, img").count() == 0
    assert tab.title() == AWKWARD[0]
    shown = tab.inner_text("main")
    assert [name for name in AWKWARD if name not in shown] == []
    assert set(tab.locator("var").all_text_contents()) <= set(AWKWARD)


def test_a_notebook_shows_the_page_in_a_frame(visit):
    page = awkward_page()
    tab, events = visit(page._repr_html_())
    heading = tab.frame_locator("iframe").locator("h2").first
    assert heading.text_content() == page.conclusion.answer
    assert [each for each in events if "sandboxed" not in each] == []  # The driver's own script.


def test_labels_stay_inside_their_nodes(visit):
    names = [*AWKWARD, "W" * 30, "systolic_blood_pressure_at_baseline", "mmm", "Household income"]
    tab, events = visit(cb.draw(cb.graph([], nodes=names), names[0], names[1]).svg)
    assert tab.locator(".node").count() == len(names)
    assert tab.evaluate(OUTSIDE_THEIR_BOXES) == events == []
