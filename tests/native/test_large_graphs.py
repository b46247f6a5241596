"""Sizes at which recursion, or listing subsets or paths, would fail."""

from itertools import islice, pairwise

import causalbridge as cb


def test_a_thousand_confounders():
    causes = {f"Z{k}" for k in range(1000)}
    g = cb.graph([("X", "Y"), *((z, end) for z in causes for end in "XY")])
    for prefer in ("minimal", "smallest", "optimal"):
        assert cb.adjustment_set(g, "X", "Y", prefer) == causes
    assert list(cb.adjustment_sets(g, "X", "Y")) == [causes]
    assert cb.instruments(g, "X", "Y") == []


def test_minimal_sets_come_lazily_when_there_are_2_to_the_200():
    g = cb.graph([e for k in range(200) for e in [(f"A{k}", "X"), (f"A{k}", k), (k, "Y")]])
    assert len(set(islice(cb.adjustment_sets(g, "X", "Y"), 300))) == 300


def test_a_chain_of_ten_thousand_mediators():
    g = cb.graph([*pairwise(["X", *range(10_000), "Y"]), ("X", "<->", "Y"), ("Z", "X")])
    assert cb.adjustment_set(g, "X", "Y") is None
    assert len(cb.frontdoor_set(g, "X", "Y")) == 1
    assert cb.instruments(g, "X", "Y") == [("Z", frozenset())]
    assert sorted(len(path.nodes) for path in cb.paths(g, "X", "Y")) == [2, 10_002]
    assert len(cb.adjustment_mistake(g, "X", "Y", 5000).path.nodes) == 10_002


def test_paths_do_not_wander_in_a_dead_end_with_countless_paths():
    ladder = [((k, a), (k + 1, b)) for k in range(60) for a in "lr" for b in "lr"]
    g = cb.graph([("X", "(0, 'l')"), *((str(a), str(b)) for a, b in ladder), ("X", "Y")])
    assert [str(path) for path in cb.paths(g, "X", "Y")] == ["X -> Y"]
