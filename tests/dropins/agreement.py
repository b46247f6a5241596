"""Each drop-in beside its library on seeded data: ``python -m tests.dropins.agreement [SETS]``."""

import contextlib
import io
import logging
import sys
import warnings
from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
from causallearn.search.ConstraintBased.FCI import fci
from causallearn.search.ConstraintBased.PC import pc
from causallearn.search.FCMBased import lingam
from causallearn.search.ScoreBased.GES import ges
from pgmpy import causal_discovery

import causalbridge_causallearn as our_causallearn
import causalbridge_pgmpy as our_pgmpy


def weights(seed, size, degree=2):
    """A random DAG as ``[child, parent]``, its columns in no causal order."""
    rng = np.random.default_rng(seed)
    sizes = rng.uniform(0.4, 1, (size, size)) * rng.choice([-1, 1], (size, size))
    lower = np.tril(sizes * (rng.random((size, size)) < degree / (size - 1)), -1)
    order = rng.permutation(size)
    return lower[np.ix_(order, order)]


def simulate(seed, size=8, rows=1000, kind="gaussian"):
    rng = np.random.default_rng([seed, 1])
    noise = (rng.laplace if kind == "laplace" else rng.normal)(size=(size, rows))
    values = np.linalg.solve(np.eye(size) - weights(seed, size), noise).T.copy()
    if kind == "discrete":  # Two categories in the even columns, and three in the odd.
        return (values > 0.3) + (values > -0.8) * (np.arange(size) % 2)
    return values


def frame(values):
    table = pd.DataFrame(values, columns=[f"V{k}" for k in range(values.shape[1])])
    return table.astype("category") if values.dtype.kind == "i" else table


def arrows_of(marks):
    """From causal-learn's marks, true at ``[a, b]`` for a -> b and a -- b."""
    return marks == -1


def has_cycle(arrows):
    return not nx.is_directed_acyclic_graph(nx.DiGraph((arrows & ~arrows.T).astype(int)))


def _pc(**options):
    def run(data, ours):
        return (our_causallearn.pc if ours else pc)(data, show_progress=False, **options).G.graph

    return run


def _fci(data, ours):
    return (our_causallearn.fci if ours else fci)(data, show_progress=False)[0].graph


def _ges(**options):
    return lambda data, ours: (our_causallearn.ges if ours else ges)(data, **options)["G"].graph


def _lingam(name):
    def run(data, ours):
        model = getattr(our_causallearn if ours else lingam, name)(random_state=0)
        return -(model.fit(data).adjacency_matrix_.T != 0).astype(int)

    return run


def _pgmpy(name, **options):
    def run(data, ours):
        table = frame(data)
        quiet = {"show_progress": False, "n_jobs": 1} if name == "PC" else {}
        model = getattr(our_pgmpy if ours else causal_discovery, name)(**options, **quiet)
        return -model.fit(table).adjacency_matrix_.loc[table.columns, table.columns].to_numpy()

    return run


CALLS = {
    "pc": ("gaussian", _pc()),
    "pc, uc_priority=0": ("gaussian", _pc(uc_priority=0)),
    "pc, uc_priority=3": ("gaussian", _pc(uc_priority=3)),
    "pc, uc_priority=4": ("gaussian", _pc(uc_priority=4)),
    "pc, uc_rule=1": ("gaussian", _pc(uc_rule=1)),
    "pc, chisq": ("discrete", _pc(indep_test="chisq")),
    "fci": ("gaussian", _fci),
    "ges": ("gaussian", _ges()),
    "ges, BDeu": ("discrete", _ges(score_func="local_score_BDeu")),
    "DirectLiNGAM": ("laplace", _lingam("DirectLiNGAM")),
    "ICALiNGAM": ("laplace", _lingam("ICALiNGAM")),
    "PC": ("gaussian", _pgmpy("PC")),
    "PC, pvalue": ("gaussian", _pgmpy("PC", orient_rule="pvalue")),
    "PC, categories": ("discrete", _pgmpy("PC")),
    "GES": ("gaussian", _pgmpy("GES")),
    "GES, categories": ("discrete", _pgmpy("GES")),
}


def both(call, seed, size=8):
    """Our matrix and the library's."""
    kind, run = CALLS[call]
    data = simulate(seed, size, kind=kind)
    with contextlib.redirect_stdout(io.StringIO()):
        return run(data, True), run(data, False)


def outcome(call, seed, size=8):
    ours, theirs = both(call, seed, size)
    if np.array_equal(ours, theirs):
        return "same"
    if not np.array_equal((ours != 0) | (ours.T != 0), (theirs != 0) | (theirs.T != 0)):
        return "other adjacencies"
    return "the library has a cycle" if has_cycle(arrows_of(theirs)) else "other marks"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    for call in sys.argv[2:] or CALLS:
        outcomes = [outcome(call, seed) for seed in range(int([*sys.argv, 100][1]))]
        others = [seed for seed, each in enumerate(outcomes) if each != "same"]
        print(f"{call}: {dict(Counter(outcomes))}; differing seeds: {others}", flush=True)
