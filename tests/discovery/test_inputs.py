"""What discovery takes as data, knowledge and settings, and what it refuses by name."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

import causalbridge as cb
from tests.support.simulated import five_nodes

TETRAD = """/knowledge
addtemporal
2 C "D 1"
1* A B
3- E

forbiddirect
C E
requiredirect
A C
"""


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"K": 3.5}, "constant or empty.*'K'"),
        ({"K": np.nan}, "constant or empty.*'K'"),
        ({"K": "same"}, "constant or empty.*'K'"),
        ({"K": lambda t: 32 + 1.8 * t.B}, "'B', 'K' are duplicates"),
        ({"J": lambda t: t.A > 0, "K": lambda t: np.where(t.A > 0, "n", "y")}, "'J', 'K' are dup"),
        ({"K": lambda t: (t.A - 2 * t.E).round(7)}, "columns 'A', 'E', 'K' are collinear"),
        ({"K": lambda t: (t.A + t.B).round(2)}, "columns 'A', 'B', 'K' are collinear"),
        ({"J": lambda t: t.E > 0, "K": lambda t: t.A + t.J}, "'A', 'J', 'K' are collinear"),
        ({"J": lambda t: t.index % 3, "K": lambda t: t.J / 2}, "'J', 'K' are duplicates"),
        ({"K": lambda t: np.where(t.A > 0, 0.3, 0.1 + 0.2)}, "constant or empty.*'K'"),
        ({"A": lambda t: t.A * 1e-170}, "'A', of size .* Rescale"),
        ({"A": lambda t: t.A * 1e170}, "'A', of size .* Rescale"),
        ({"K": lambda t: (t.A + t.B).mask(t.E > 1)}, "columns 'A', 'B', 'K' are collinear"),
        ({"K": lambda t: t.A.mask(t.E > 1, np.inf)}, "'K' has an infinite value"),
        ({"K": lambda t: t.index.astype(str) + "a"}, "'K' has 200 categories"),
        ({"K": lambda t: t.A.astype(object).mask(t.E > 1, "<0.1")}, "'K' holds numbers.*'<0.1'"),
        ({"K": pd.date_range("2020", periods=200)}, "'K' holds datetime"),
        ({"A": lambda t: t.A.mask(t.E > 0), "B": lambda t: t.B.mask(t.E < 0)}, "both of 'A', 'B'"),
    ],
)
def test_bad_columns_are_named(columns, message):
    with pytest.raises(cb.DataError, match=message):
        cb.discover(five_nodes(rows=200).assign(**columns))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "pcc"}, "Did you mean 'pc'"),
        ({"alpha": 5}, "between 0 and 1"),
        ({"alpha": []}, "empty list"),
        ({"depth": 1.5}, "whole number"),
        ({"bootstrap": -1}, "whole number"),
        ({"bootstrap": 2, "n_jobs": 0}, "n_jobs"),
        ({"test": lambda x, y, given: None}, "Return a p-value"),
        ({"categorical": "a"}, "Did you mean 'A'"),
        ({"knowledge": {"required": ["A -> d"]}}, "Did you mean 'D'"),
        ({"knowledge": {"tier": []}}, "Did you mean 'tiers'"),
        ({"knowledge": "addtemporal\n1 P Q"}, "No name in the knowledge"),
        ({"interventions": [None] * 200}, "Use the method 'gies'"),
        ({"method": "gies", "interventions": [None]}, "1 interventions for 200 rows"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(cb.BridgeError, match=message):
        cb.discover(five_nodes(rows=200), **settings)


def test_every_form_of_a_table_gives_one_graph_and_one_digest(tmp_path):
    import polars

    table = five_nodes().round(4)
    kept, found = table.copy(), cb.discover(table)
    table.to_csv(tmp_path / "five.csv", index=False)
    forms = [tmp_path / "five.csv", table.to_dict("list"), polars.from_pandas(table)]
    for other in (*forms, table.astype("Float64"), table.astype(object), table[list("EDCBA")]):
        assert cb.discover(other) == found
    assert cb.discover(table.to_numpy(), "PC", names=list("ABCDE"), test="Fisher_Z") == found
    assert cb.discover(table[1:]).provenance["digest"] != found.provenance["digest"]
    assert table.equals(kept)


def test_units_text_and_a_close_relation_change_nothing():
    table = five_nodes()
    right = cb.discover(table).graph
    assert cb.discover(table * [1e-30, 1e30, 1, 1, 1] + [0, 0, 1e9, 0, 0]).graph == right
    assert cb.discover(table.round(1).astype(str)).graph == right
    assert cb.discover(table.assign(E=table.B + table.E / 300).round(5)[["B", "E"]]).graph.edges


@pytest.mark.parametrize("method", ["pc", "fci"])
def test_a_column_that_others_fix_keeps_its_edges(method):
    rng = np.random.default_rng(0)
    a, b = rng.random((2, 2000)) < 0.3
    table = {"A": a, "B": b, "either": a | b, "Y": (a | b) ^ (rng.random(2000) < 0.1)}
    assert ("either", "->", "Y") in cb.discover(table, method).graph.edges
    assert not list(cb.discover(table, method, separate_fixed=True).graph.incident("Y"))


def test_the_default_test_follows_the_columns():
    table = five_nodes()
    assert cb.discover(table > 0).settings["test"] == "chi-square"
    assert cb.discover(table.round().clip(-1, 1)).settings["test"] == "chi-square"
    assert cb.discover(table.round().clip(-1, 1), categorical=[]).settings["test"] == "fisher-z"
    mixed = cb.discover(table.assign(B=np.where(table.B > 0, "high", "low")))
    assert (mixed.settings["test"], mixed.provenance["categorical"]) == ("mixed", ["B"])
    assert mixed.graph == cb.discover(table).graph


def test_missing_values_are_left_out_test_by_test_and_refused_by_scores():
    table = five_nodes(rows=4000)
    gaps = table.mask(np.arange(4000)[:, None] % 5 == np.arange(5))
    assert gaps.dropna().empty
    found = cb.discover(gaps, depth=2)
    assert found.graph == cb.discover(table).graph
    assert "missing in 'A', 'B'" in found.notes[0]
    with pytest.raises(cb.DataError, match=r"missing values.*'A', 'B'"):
        cb.discover(gaps, "ges")


def test_more_columns_than_rows_and_a_single_column():
    wide = np.random.default_rng(0).normal(size=(30, 60))
    wide[:, 1] += 3 * wide[:, 0]
    assert ("X1", "--", "X2") in cb.discover(wide, alpha=1e-4).graph.edges
    assert cb.discover(wide[:, :1], "fci").graph.nodes == ("X1",)


def test_three_ways_to_give_interventions():
    tables, targets = [five_nodes(rows=300, seed=seed) for seed in range(3)], [(), "E", ["E", "B"]]
    found = cb.discover(tables, "gies", interventions=targets)
    stacked = pd.concat(tables)
    by_row = [each for each in targets for _ in range(300)]
    assert cb.discover(stacked, "gies", interventions=by_row) == found
    labelled = stacked.assign(set=np.repeat([None, "E", "B; E"], 300))
    assert cb.discover(labelled, "gies", interventions="set") == found


def test_a_result_says_how_it_was_found():
    found = cb.discover(five_nodes(), alpha=0.05, score="bdeu", knowledge={"tiers": ["A", "C"]})
    record = json.loads(json.dumps(found.to_dict()))["provenance"]
    assert (record["method"], record["rows"], record["settings"]["alpha"]) == ("pc", 2000, 0.05)
    assert record["versions"]["numpy"] == np.__version__
    assert cb.Knowledge(**record["knowledge"]) == cb.Knowledge(tiers=["A", "C"])
    assert found.notes == ("pc does not use score.",)
    assert pickle.loads(pickle.dumps(found)) == found
    assert cb.graph(found) == found.graph


def test_a_tetrad_file(tmp_path):
    tiers = [["A", "B"], ["C", "D 1"], ["E"]]
    knowledge = cb.Knowledge([("A", "C")], [("C", "E")], tiers, 0, 2, strict=False)
    assert cb.Knowledge.parse(TETRAD) == knowledge
    typed = "Study 4\r\n" + TETRAD.replace("addtemporal", "AddTemporal").replace("A C", "A --> C")
    assert cb.Knowledge.parse(typed.replace("A B", "A,\tB")) == knowledge
    knowledge.write(tmp_path / "k.txt")
    assert cb.Knowledge.read(tmp_path / "k.txt") == knowledge


def test_groups_patterns_and_unknown_names_in_a_file():
    knowledge = cb.Knowledge.parse("forbiddengroup\nlab_* Q\nage")
    matched, unknown = knowledge.matched(["lab_1", "lab_2", "Age"])
    assert (matched.forbidden, unknown) == ((("lab_1", "Age"), ("lab_2", "Age")), ["Q"])
    found = cb.discover(five_nodes(), knowledge="addtemporal\n1 A Q\n2 C")
    assert ("A", "->", "C") in found.graph.edges
    assert "names 'Q', which the data lack" in found.conflicts[0]


def test_a_tier_that_causes_only_the_next():
    knowledge = cb.Knowledge(tiers=[["A"], ["C"], ["D"]], next_only=0)
    assert not any(
        {a, b} == {"A", "D"}
        for a, _, b in cb.discover(five_nodes(), knowledge=knowledge).graph.edges
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A B\n", "line 1, 'A B', is in no section"),
        ("addtemporal\nA B", "line 2 has no tier number"),
        ("forbiddirect\nA B\nrequiredirects\nB C", "line 3, 'requiredirects', is not an edge"),
        ("addtemporal\n1 A\n2 A", "A is in two tiers"),
        ("requiredirect\nA B\nB A", "cycle"),
        ("requiredirect\nA B\nforbiddirect\nA B", "both required and forbidden"),
        ("addtemporal\n1 B\n2 A\nrequiredirect\nA B", "the tiers forbid it"),
        ("addtemporal\n1 B\n2 A\nrequiredirect\nA M\nM B", "lead from A to B"),
    ],
)
def test_bad_knowledge_is_explained(text, message):
    with pytest.raises(cb.BridgeError, match=message):
        cb.Knowledge.parse(text)
