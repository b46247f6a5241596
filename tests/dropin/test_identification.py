import copy
import inspect
import pickle
import random
import subprocess
import sys
from itertools import combinations

import dowhy
import networkx as nx
import pandas as pd
import pytest
import sympy
from dowhy.causal_identifier import (
    AutoIdentifier,
    BackdoorAdjustment,
    EstimandType,
    IdentifiedEstimand,
)

import causalbridge as cb
from causalbridge_dowhy import BridgeIdentifier, CausalModel, identify_effect
from tests.support import known_effects as studies

pytestmark = pytest.mark.filterwarnings("ignore")


def table(names):
    return pd.DataFrame(0.0, range(2), list(names))


def identified(graph, columns, x="X", **options):
    return CausalModel(table(columns), x, "Y", graph=graph).identify_effect(**options)


def random_questions(count, hidden):
    draw = random.Random(hidden)
    while count:
        names = draw.sample("ABCDEXY", 7)
        dag = nx.DiGraph(pair for pair in combinations(names, 2) if draw.random() < 0.4)
        if {"X", "Y"} <= set(dag) and nx.has_path(dag, "X", "Y"):
            count -= 1
            yield dag, [name for name in dag if name not in "ABCDE"[:hidden]]


def family(estimand):
    return {frozenset(z) for z in estimand.backdoor_variables.values()}


def test_the_package_loads_nothing_heavy():
    code = "import sys, causalbridge_dowhy.plugin"
    code += "; print({'dowhy', 'pandas', 'numpy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_signatures_are_dowhys():
    pairs = [
        (identify_effect, dowhy.causal_identifier.identify_effect),
        (BridgeIdentifier, AutoIdentifier),
        (BridgeIdentifier.identify_effect, AutoIdentifier.identify_effect),
    ]
    methods = "__init__", "identify_effect", "estimate_effect", "refute_estimate", "do"
    pairs += [(getattr(CausalModel, name), getattr(dowhy.CausalModel, name)) for name in methods]
    for ours, theirs in pairs:
        assert list(inspect.signature(ours).parameters) == list(
            inspect.signature(theirs).parameters
        )


@pytest.mark.parametrize("hidden", [0, 2])
@pytest.mark.parametrize("method", list(BackdoorAdjustment), ids=lambda method: method.value)
def test_sets_are_those_that_dowhy_finds(method, hidden):
    compared = 0
    for dag, observed in random_questions(12, hidden):
        question, kind = (dag, ["X"], ["Y"], observed), EstimandType.NONPARAMETRIC_ATE
        ours = BridgeIdentifier(kind, method).identify_effect(*question)
        for z in family(ours):
            assert cb.is_adjustment_set(ours.graph, "X", "Y", z)
        try:
            theirs = AutoIdentifier(kind, method).identify_effect(*question)
        except (ValueError, nx.NetworkXError):
            continue
        general = theirs.get_general_adjustment_variables()
        assert sorted(ours.get_general_adjustment_variables() or ()) == sorted(general or ())
        assert bool(ours.frontdoor_variables) >= bool(theirs.frontdoor_variables)
        if direct := set(theirs.instrumental_variables).intersection(observed):
            assert set(ours.instrumental_variables) == direct
        if family(theirs):
            compared += 1
            assert len(ours.get_backdoor_variables()) == len(theirs.get_backdoor_variables())
            if method.value not in ("default", "maximal-adjustment"):
                assert family(ours) == family(theirs)
    assert compared


def test_controlled_direct_effects_hold_fixed_what_dowhy_does():
    kind = EstimandType.NONPARAMETRIC_CDE
    for dag, observed in random_questions(15, 1):
        dag.add_edge("X", "Y")
        ours, theirs = (
            each(kind, BackdoorAdjustment.BACKDOOR_MIN).identify_effect(dag, "X", "Y", observed)
            for each in (BridgeIdentifier, AutoIdentifier)
        )
        assert family(ours) == family(theirs)


def test_an_estimand_is_dowhys_and_survives_copying():
    estimand = studies.frontdoor(50).model().identify_effect()
    assert isinstance(estimand, IdentifiedEstimand)
    assert isinstance(estimand.estimands["frontdoor"]["estimand"], sympy.Basic)
    for twin in copy.deepcopy(estimand), pickle.loads(pickle.dumps(copy.deepcopy(estimand))):
        assert twin.mediation_second_stage_confounders == {"backdoor": ["X"]}
        assert str(twin) == str(estimand)


def test_it_prints_as_in_dowhy():
    study = studies.frontdoor(50)
    ours, theirs = (study.model(kind).identify_effect() for kind in (None, dowhy.CausalModel))
    assert str(ours) == str(theirs)


def test_latent_nodes_are_never_offered():
    estimand = identified("H -> X -> Y; U -> X; U -> Y", "XY")
    assert estimand.instrumental_variables == []
    formula = identified("U -> X -> M -> Y; U -> Y", "XMY", method_name="id-algorithm")
    assert "P(M | X)" in str(formula) and "U" not in str(formula)


def test_a_node_marked_latent_stays_so_though_it_has_a_column():
    graph = cb.graph("Z -> X -> Y; Z -> Y", latents="Z")
    for source in graph, cb.convert(graph, "networkx"):
        assert identified(source, "XYZ").estimands["backdoor"] is None
        assert identify_effect(source, "X", "Y", ["X", "Y", "Z"]).estimands["backdoor"] is None


def test_a_near_miss_of_a_column_is_an_error():
    data = table(["X", "Y", "age group"])
    for options in {"graph": [("Age Group", "X"), ("X", "Y")]}, {"common_causes": ["Age Group"]}:
        with pytest.raises(cb.DataError, match="letter case or spacing"):
            CausalModel(data, "X", "Y", **options)
    with pytest.raises(cb.DataError, match="Did you mean 'X'"):
        CausalModel(data, "x", "Y")


def test_the_printed_estimand_says_why_there_is_no_answer():
    text = str(identified("U -> X -> Y; U -> Y", "XY"))
    assert "not identifiable" in text and "Measuring {U}" in text


def test_one_idle_treatment_does_not_make_the_effect_zero():
    estimand = identified("W -> X -> Y; W -> Y; W -> T", "WXTY", ["X", "T"])
    assert not estimand.no_directed_path and estimand.get_backdoor_variables() == ["W"]


def test_a_general_set_exists_where_no_backdoor_set_does():
    estimand = identified("X -> Y; X -> A -> B -> T -> Y; B <-> Y", "XABTY", ["X", "T"])
    assert estimand.estimands["backdoor"] is None
    assert estimand.get_general_adjustment_variables() == ["A", "B"]


def test_costs_choose_the_cheapest_set():
    graph = "A -> X; A -> B -> Y; X -> M -> Y; M -> K -> Y"
    for costs, cheapest in ([("B", {"cost": 5})], ["A"]), ([("A", {"cost": 5})], ["B"]):
        costs = list(({name: {"cost": 1} for name in "AB"} | dict(costs)).items())
        identifier = BridgeIdentifier(
            backdoor_adjustment="efficient-mincost-adjustment", costs=costs
        )
        assert identifier.identify_effect(graph, "X", "Y").get_backdoor_variables() == cheapest


def test_every_way_of_giving_a_model():
    data = table("XYWZE")
    model = CausalModel(
        data, "X", "Y", common_causes="W", instruments=["Z"], effect_modifiers=["E"]
    )
    estimand = model.identify_effect()
    assert (estimand.get_backdoor_variables(), estimand.instrumental_variables) == (["W"], ["Z"])
    assert (model.get_common_causes(), model.get_instruments()) == (["W"], ["Z"])
    assert model.get_effect_modifiers() == ["E"]
    assert CausalModel(data, "X", "Y").identify_effect().get_backdoor_variables() == []
    model = CausalModel(data, "X", "Y", graph="X -> Y", missing_nodes_as_confounders=True)
    assert model.identify_effect().get_backdoor_variables() == ["W", "Z", "E"]
    model = CausalModel(table(range(3)), 0, 1, graph=[(2, 0), (2, 1), (0, 1)], identify_vars=True)
    assert model.identify_effect().get_backdoor_variables() == ["2"]


def test_a_thousand_confounders():
    names = [f"W{k}" for k in range(1000)]
    model = CausalModel(table(["X", "Y", *names]), "X", "Y", common_causes=names)
    assert model.identify_effect().get_backdoor_variables() == names


@pytest.mark.parametrize(
    ("graph", "reason"),
    [
        ("X -> Y", "no measured node"),
        ("X -> M -> Y; X -> Y; M <-> Y", "from {M} to {Y} is confounded"),
        ("X -> M -> Y; X -> Y; X <-> Y", "from {X} to {Y} is confounded"),
    ],
)
def test_a_natural_effect_that_is_not_identified_says_why(graph, reason):
    assert reason in str(identified(graph, "XMY", estimand_type="nonparametric-nde"))
