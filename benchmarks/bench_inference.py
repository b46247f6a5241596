"""Exact queries and BIF reading on the published networks, beside pyAgrum and pgmpy."""

import gzip
import logging
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import pyagrum
from pgmpy.inference import VariableElimination
from pgmpy.readwrite import BIFReader

import causalbridge as cb
from benchmarks.timing import Result, cpu_seconds, once
from tests.support.corpus import CORPUS

QUERIES = 60
MOST_EVIDENCE = 8

Question = tuple[str, dict[str, str]]
"""A node, and evidence. The answer is the probability of the node's first state."""


def results() -> Iterator[Result]:
    logging.getLogger("pgmpy").setLevel(logging.ERROR)
    networks = {path: cb.read(path) for path in (CORPUS / "bif").glob("*.bif*")}
    for path, network in sorted(networks.items(), key=lambda item: len(item[1].graph.nodes)):
        size = f"{path.name.partition('.')[0]}, {len(network.graph.nodes):,} nodes"
        models: list[Any] = []
        theirs = once(partial(_read_with_pgmpy, path, models))
        ours = cpu_seconds(partial(cb.read, path), warm_up=0, measure=0.1)
        assert cb.as_network(models[0]) == network
        yield Result("read BIF", size, ours, "pgmpy", theirs, 5)
        yield _queries(network, models[0], size)


def _read_with_pgmpy(path: Path, models: list[Any]) -> None:
    data = path.read_bytes()
    text = (gzip.decompress(data) if path.suffix == ".gz" else data).decode()
    models.append(BIFReader(string=text).get_model())


def _queries(network: cb.Network, model: Any, size: str) -> Result:
    """Each engine is built beforehand, warmed on other questions, and sees each question once."""
    practice, questions = _questions(network, seed=0), _questions(network, seed=1)
    copy = _to_pyagrum(network)
    engines: dict[str, Callable[[Question], float]] = {
        "ours": lambda q: cb.probability(network, {q[0]: network.states[q[0]][0]}, q[1]),
        "pyAgrum LazyPropagation": partial(_ask_pyagrum, network, pyagrum.LazyPropagation(copy)),
        "pyAgrum VariableElimination": partial(
            _ask_pyagrum, network, pyagrum.VariableElimination(copy)
        ),
        "pgmpy": partial(_ask_pgmpy, VariableElimination(model)),
    }
    cpu_seconds(lambda: list(map(engines["ours"], practice)), measure=0)
    seconds: dict[str, float] = {}
    answers: dict[str, list[float]] = {name: [] for name in engines}
    for name, engine in engines.items():
        engine(practice[0])
        seconds[name] = once(partial(answers[name].extend, map(engine, questions))) / QUERIES
        np.testing.assert_allclose(answers[name], answers["ours"], atol=1e-6)
    ours = seconds.pop("ours")
    peer = min(seconds, key=seconds.__getitem__)
    note = f"fresh queries, 0 to {MOST_EVIDENCE} nodes of evidence"
    return Result("exact query", size, ours, peer, seconds[peer], 2, note)


def _questions(network: cb.Network, seed: int) -> list[Question]:
    rng, nodes = Random(seed), network.graph.nodes
    questions = []
    for unit in network.simulate(QUERIES, seed=seed).to_dict("records"):
        node, *seen = rng.sample(nodes, min(len(nodes), 1 + rng.randint(0, MOST_EVIDENCE)))
        questions.append((node, {name: unit[name] for name in seen}))
    return questions


def _to_pyagrum(network: cb.Network) -> Any:
    """Built by hand, with numbered states: its own reader refuses names such as "<5"."""
    copy = pyagrum.BayesNet()
    for node, states in network.states.items():
        copy.add(pyagrum.RangeVariable(node, node, 0, len(states) - 1))
    for node, table in network.tables.items():
        for parent in reversed(table.parents):
            copy.addArc(parent, node)
        copy.cpt(node).fillWith(table.probabilities.ravel().tolist())
    return copy


def _ask_pyagrum(network: cb.Network, engine: Any, question: Question) -> float:
    node, given = question
    engine.setNumberOfThreads(1)
    engine.setEvidence({name: network.states[name].index(s) for name, s in given.items()})
    engine.setTargets({node})
    return float(engine.posterior(node)[0])


def _ask_pgmpy(engine: Any, question: Question) -> float:
    node, given = question
    return float(engine.query([node], given, show_progress=False).values[0])


if __name__ == "__main__":
    for result in results():
        print(result, flush=True)
