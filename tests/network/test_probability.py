import math
from random import Random

import numpy as np
import pytest
from scipy.stats import norm

import causalbridge as cb
from causalbridge.formula import contraction, elimination
from causalbridge.formula.contraction import Factor, contract
from tests.network import brute

SPRINKLER = cb.Network.from_tables(
    {
        "rain": {"yes": 0.2, "no": 0.8},
        ("wet", "rain"): {"yes": {1: 1.0}, "no": {0: 0.75, 1: 0.25}},
    }
)


def test_any_mix_of_evidence_and_interventions_matches_the_definition():
    rng, refused = Random(0), 0
    for _ in range(500):
        network = brute.random_network(rng, zeros=rng.choice([0, 0.5]))
        event, given, do = (brute.some_states(rng, network, share) for share in (0.4, 0.3, 0.2))
        if not event:
            continue
        if not (below := brute.mass(network, given, do)):
            refused += 1
            with pytest.raises(cb.QueryError, match=r"probability zero|seen at another"):
                cb.probability(network, event, given, do)
            continue
        clash = any(given.get(node, state) != state for node, state in event.items())
        expected = 0 if clash else brute.mass(network, given | event, do) / below
        assert cb.probability(network, event, given, do) == pytest.approx(expected, abs=1e-13)
        node = next(iter(event))
        for state, share in cb.distribution(network, node, given, do).items():
            assert share == pytest.approx(cb.probability(network, {node: state}, given, do))
    assert refused > 20


def _chain(length):
    steps = {(k, k - 1): [[0.9, 0.1], [0.1, 0.9]] for k in range(1, length)}
    return cb.Network.from_tables({0: [0.5, 0.5], **steps})


def test_an_event_over_many_nodes():
    event = dict.fromkeys(range(1, 60), 0)
    assert cb.probability(_chain(60), event, {0: 0}) == pytest.approx(0.9**59)
    assert cb.probability(_chain(60), event, do={30: 1}) == 0
    assert cb.probability(_chain(60), event, do={30: 0}) == pytest.approx(0.5 * 0.9**57)


def test_a_long_chain_meets_no_recursion_limit():
    assert cb.probability(_chain(5000), {0: 0}, {4999: 0}) == pytest.approx(0.5)


def test_evidence_far_below_the_smallest_float():
    # The first half of the signs all but rule a state out, and the second half bring it back.
    signs = {(k, "cause"): [[0.99, 0.01], [0.01, 0.99]] for k in range(801)}
    network = cb.Network.from_tables({"cause": [0.5, 0.5], **signs})
    given = {k: int(k >= 400) for k in range(801)}
    assert cb.probability(network, {"cause": 1}, given) == pytest.approx(0.99)
    event = {k: given.pop(k) for k in range(791, 801)}
    odds = 99.0**9
    expected = (0.99**10 + odds * 0.01**10) / (1 + odds)
    assert cb.probability(network, event, given) == pytest.approx(expected, rel=1e-9, abs=0)


def test_impossible_evidence_is_refused_even_where_it_does_not_bear_on_the_event():
    network = SPRINKLER.replace({"coin": cb.Table([0, 1], [0.5, 0.5])})
    with pytest.raises(cb.QueryError, match="rain=yes, wet=0 has probability zero"):
        cb.probability(network, {"coin": 1}, {"rain": "yes", "wet": 0})


def test_a_grid_is_summed_in_a_sweep(monkeypatch):
    monkeypatch.setattr(contraction, "_MOST_HELD", 2**17)  # Greedy orders need several times this.
    tables, side = {}, 14
    for k in range(side * side):
        parents = [k - 1] * (k % side > 0) + [k - side] * (k >= side)
        tables[k, *parents] = np.broadcast_to([0.3, 0.7], (2,) * (len(parents) + 1))
    assert cb.probability(cb.Network.from_tables(tables), {k: 1}) == pytest.approx(0.7)


def test_a_sum_too_large_is_refused_with_its_size():
    roots = {k: [0.5, 0.5] for k in range(40)}
    pairs = {(f"{a}&{b}", a, b): np.full((2, 2, 2), 0.5) for a in roots for b in range(a)}
    network = cb.Network.from_tables(roots | pairs)
    with pytest.raises(cb.LimitError, match=r"e\+12 cells at once \(.* GiB\)"):
        cb.probability(network, {0: 1}, {key[0]: 0 for key in pairs})


@pytest.mark.parametrize(
    ("event", "message"),
    [
        ({"Rain": "yes"}, "Did you mean 'rain'"),
        ({"rain": "Yes"}, "Did you mean 'yes'"),
        ({"rain": ["yes"]}, "has no state"),
        ({}, "empty"),
        ("rain", "must map nodes to values"),
    ],
)
def test_bad_events(event, message):
    with pytest.raises(cb.QueryError, match=message):
        cb.probability(SPRINKLER, event)


@pytest.mark.parametrize("one", [1, "1", 1.0, True, np.int8(1)])
def test_a_state_is_found_as_a_number_or_as_text(one):
    assert cb.probability(SPRINKLER, {"wet": one}) == pytest.approx(0.4)


def test_linear_networks_match_the_joint_normal():
    rng = Random(1)
    for _ in range(200):
        network = brute.random_linear(rng)
        nodes = network.graph.nodes
        y, *others = rng.sample(nodes, rng.randint(1, len(nodes)))
        do = {node: rng.gauss(0, 1) for node in others if rng.random() < 0.3}
        given = {node: rng.gauss(0, 1) for node in others if node not in do}
        place = {node: len(nodes) + k for k, node in enumerate(nodes)}
        seen = {place[node]: value for node, value in given.items()}
        mean, variance = brute.conditioned(*brute.two_worlds(network, do), place[y], seen)
        found = cb.distribution(network, y, given, do)
        assert (found.mean, found.variance) == pytest.approx((mean, variance))
        tail = norm.sf(0.5, mean, math.sqrt(variance))
        assert cb.probability(network, {y: (0.5, None)}, given, do) == pytest.approx(tail)


def test_noiseless_equations_pin_values_and_refuse_contradictions():
    copies = cb.Network.from_coefficients({("X", "A"): 2, ("X", "B"): 3}, sds={"A": 0, "B": 0})
    found = cb.distribution(copies, "X", {"A": 2, "B": 3})
    assert (found.mean, found.stdev) == (pytest.approx(1), 0)
    for given in ({"A": 2, "B": 4}, {"X": 1, "A": 3}):
        with pytest.raises(cb.QueryError, match="probability zero"):
            cb.distribution(copies, "B", given)
    with pytest.raises(cb.QueryError, match=r"within \(low, high\)"):
        cb.probability(copies, {"X": 1})


@pytest.mark.parametrize("compiled", [False, True])
def test_contraction_matches_einsum_in_every_order(compiled, monkeypatch):
    monkeypatch.setenv("CAUSALBRIDGE_JIT", "always" if compiled else "never")
    monkeypatch.setattr(contraction, "_PLANNING", 2)  # So that the costlier orders are tried too.
    for kernel in (elimination.choose_order, elimination.eliminate):
        monkeypatch.setattr(kernel, "run", kernel._interpret)
    rng, numbers = Random(2), np.random.default_rng(2)
    for _ in range(40):
        sizes = [rng.randint(1, 4) for _ in range(9)]
        scopes = [tuple(rng.sample(range(9), rng.randint(0, 4))) for _ in range(rng.randint(1, 12))]
        factors = [Factor(s, numbers.normal(size=[sizes[v] for v in s])) for s in scopes]
        used = sorted({v for scope in scopes for v in scope})
        keep = rng.sample(used, rng.randint(0, len(used)))
        operands = [part for scope, table in factors for part in (table, list(scope))]
        expected = np.einsum(*operands, keep, optimize=True)
        np.testing.assert_allclose(contract(factors, keep), expected, atol=1e-10)
