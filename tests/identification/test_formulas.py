"""Printing, conversion and evaluation."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sympy

import causalbridge as cb
from causalbridge import Formula, P, Primed, Sum

ADJUSTMENT = Sum("Z", P("Y", ["X", "Z"]) * P("Z"))
AT = {"X": 1, "Y": 1}


def table(*rows, columns="ZXYn"):
    return pd.DataFrame(rows, columns=list(columns))


def test_a_bound_variable_never_captures_a_free_one():
    inner = Sum("X", P("Y", "X") * P("X"))
    assert str(P("X") * inner) == "P(X) sum_{X'} P(Y | X') P(X')"
    assert str(P(Primed("X")) * P("X") * inner).endswith("sum_{X''} P(Y | X'') P(X'')")
    data = table((0, 0, 1), (0, 1, 1), (1, 1, 2), columns="XYn")
    assert (P("X") * inner).evaluate(data, AT, "n") == pytest.approx(0.5 * 0.75)


def test_odd_names_stay_text():
    formula = P(["a b", "X'"], ['say "hi"', r"\input{x}_%", "do", "é"])
    assert Formula.parse(str(formula)) == formula == pickle.loads(pickle.dumps(formula))
    assert r"\text{\textbackslash{}input\{x\}\_\%}" in formula.to_latex()
    assert sympy.Symbol("a b") in formula.to_sympy().free_symbols


def test_latex_and_sympy_of_the_frontdoor_formula():
    formula = cb.identify("X -> M1 -> Y; X <-> Y", "X", "Y").formula
    assert formula.to_latex() == (
        r"\sum_{M_{1}} P(M_{1} \mid X)\, \sum_{X'} P(Y \mid M_{1}, X')\, P(X')"
    )
    expression = formula.to_sympy()
    assert set(map(str, expression.free_symbols)) == {"X", "Y", "|M1|", "|X|"}
    binary = {size: 2 for size in expression.free_symbols if size.is_integer}
    assert len(expression.subs(binary).doit().expand().args) == 4


def test_an_empty_stratum_is_named():
    data = table(("a", 1, 1, 1), ("b", 0, 1, 1), ("b", 1, 0, 0))
    with pytest.raises(cb.PositivityError, match="stratum X = 1, Z = 'b' is empty") as failure:
        ADJUSTMENT.evaluate(data, AT, "n")
    assert failure.value.stratum == {"X": 1, "Z": "b"}


def test_an_empty_stratum_with_no_weight_is_no_failure():
    data = table(("a", 1, 1, 3), ("a", 1, 0, 1), ("b", 0, 1, 0))
    assert ADJUSTMENT.evaluate(data, AT, "n") == 0.75


def test_the_napkin_uses_the_strata_that_have_data():
    formula = cb.identify("W -> R -> X -> Y; W <-> X; W <-> Y", "X", "Y").formula
    rows = [(0, 0, 1, 1), (0, 0, 0, 0), (1, 0, 1, 0), (0, 1, 0, 0), (1, 1, 0, 1), (0, 2, 1, 1)]
    # R = 1 has no X = 1, and R = 2 has no W = 1, which leaves R = 0.
    expected = (4 / 6 * 0.5) / (4 / 6 * 0.5 + 2 / 6)
    assert formula.evaluate(table(*rows, columns="WRXY"), AT) == pytest.approx(expected)


def test_many_covariates_cost_no_more_than_their_rows():
    rng = np.random.default_rng(0)
    names = [f"Z{k}" for k in range(80)]
    stratum = rng.integers(20, size=2000)
    data = pd.DataFrame(rng.integers(3, size=(20, 80))[stratum], columns=names)
    data = data.assign(X=rng.integers(2, size=2000), Y=rng.integers(2, size=2000))
    treated = data.Y[data.X == 1].groupby(stratum[data.X == 1]).mean()
    before = data.copy()
    found = Sum(names, P("Y", ["X", *names]) * P(names)).evaluate(data, AT)
    assert found == pytest.approx(treated[stratum].mean())
    pd.testing.assert_frame_equal(data, before)


def test_a_table_too_large_is_refused_with_its_size():
    data = pd.DataFrame({name: range(100) for name in "ABCDEFG"})
    with pytest.raises(cb.LimitError, match="cells"):
        P(list("ABCDEFG")).tabulate(data)


def test_tabulate_and_other_kinds_of_data():
    data = table(("a", 1, 1, 3), ("a", 1, 0, 1), ("b", 1, 0, 4))
    assert ADJUSTMENT.tabulate(data, {"X": 1}, "n").to_dict() == {0: 0.625, 1: 0.375}
    polars = pytest.importorskip("polars")
    for other in (
        data.to_dict("list"),
        polars.DataFrame(data.to_dict("list")),
        data.convert_dtypes(),
    ):
        assert ADJUSTMENT.evaluate(other, AT, "n") == 0.375
    data["Y"] = pd.Categorical(data.Y, [0, 1, 2])
    assert ADJUSTMENT.evaluate(data, {"X": 1, "Y": 2}, "n") == 0


def test_a_network_gives_the_effect_and_its_formula_alike():
    network = cb.Network.from_tables(
        {
            "Z": [0.4, 0.6],
            ("X", "Z"): [[0.9, 0.1], [0.2, 0.8]],
            ("Y", "X", "Z"): [[[1, 0], [0.5, 0.5]], [[0.75, 0.25], [0.1, 0.9]]],
        }
    )
    for formula in (ADJUSTMENT, P("Y", do="X")):
        assert formula.evaluate(network, AT) == pytest.approx(0.4 * 0.25 + 0.6 * 0.9)


@pytest.mark.parametrize(
    ("change", "values", "words"),
    [
        (lambda data: data, {"X": 1}, "No state is given for Y"),
        (lambda data: data, {"X": "1", "Y": 1}, "No row has X = '1'.*Did you mean 1"),
        (lambda data: data, [1, 1], "must map names to states"),
        (lambda data: data.rename(columns={"Z": "z"}), AT, "no column 'Z'. Did you mean 'z'"),
        (lambda data: data.assign(Z=[None, "a"]), AT, "'Z' is missing in 1 of 2 rows"),
        (lambda data: data.assign(n=[1, -1]), AT, "weights in 'n'"),
        (lambda data: data.assign(n=["a", "b"]), AT, "weights in 'n'"),
        (lambda data: data[:0], AT, "no rows"),
        (lambda data: data[["Z", "Z", "X", "Y", "n"]], AT, "2 columns named 'Z'"),
        (lambda data: data.to_numpy(), AT, "must be a DataFrame"),
    ],
)
def test_bad_data_is_refused_with_its_cause(change, values, words):
    with pytest.raises(cb.BridgeError, match=words):
        ADJUSTMENT.evaluate(change(table(("a", 1, 1, 1), ("a", 0, 0, 1))), values, "n")


def test_data_give_no_do():
    with pytest.raises(cb.QueryError, match="do"):
        P("Y", do="X").evaluate(table(("a", 1, 1, 1)), AT)
