"""Calls from several threads, on shared inputs, give what they give one at a time."""

import random
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import causalbridge as cb
from benchmarks.inputs import Inputs

CALLS = [
    lambda i, x, y: cb.d_separated(i.hidden, x, y),
    lambda i, x, y: cb.adjustment_set(i.hidden, x, y, "optimal"),
    lambda i, x, y: cb.adjustment_set(i.cpdag, x, y),
    lambda i, x, y: list(cb.adjustment_sets(i.hidden, x, y)),
    lambda i, x, y: cb.frontdoor_set(i.hidden, x, y),
    lambda i, x, y: cb.identify(i.hidden, x, y).formula,
    lambda i, x, y: cb.pag(i.hidden),
    lambda i, x, y: cb.probability(i.discrete, {y: 1}, do={x: 0}),
    lambda i, x, y: round(cb.estimate(i.dag, i.data, x, y, "linear").value, 9),
    lambda i, x, y: cb.discover(i.data).graph,
    lambda i, x, y: cb.discover(i.data, "ges").graph,
    lambda i, x, y: cb.draw(i.dag, x, y).svg,
    lambda i, x, y: cb.d_separated(i.dag, x, y, backend="pgmpy"),
]


@pytest.fixture
def switching_often():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


def test_threads_get_the_serial_answers(tmp_path, switching_often):
    alone, shared = (Inputs(20, "nodes", 3, tmp_path) for _ in range(2))
    rng = random.Random(0)
    jobs = [(call, *rng.sample(alone.hidden.observed, 2)) for call in CALLS for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda job: job[0](shared, *job[1:]), jobs))
    assert together == [call(alone, x, y) for call, x, y in jobs]
