"""The drop-ins for causal-learn and pgmpy beside the libraries, building the result included."""

import contextlib
import io
import logging
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from causallearn.search.ConstraintBased.FCI import fci
from causallearn.search.ConstraintBased.PC import pc
from causallearn.search.FCMBased import lingam
from causallearn.search.ScoreBased.GES import ges
from pgmpy import causal_discovery, inference
from pgmpy.models import DiscreteBayesianNetwork

import causalbridge_causallearn as our_causallearn
import causalbridge_pgmpy as our_pgmpy
from benchmarks.timing import Result, cpu_seconds, once
from tests.dropins.agreement import frame, simulate, weights

ROWS = 1000
Job = Callable[[], Any]


def compared(job: str, size: str, peer: str, ours: Job, theirs: Job, target: int = 2) -> Result:
    """Each job gives an array. The library runs only once, as it can take a minute."""
    found: list[Any] = []
    with contextlib.redirect_stdout(io.StringIO()):
        slow = once(lambda: found.append(theirs()))
    differing = np.count_nonzero(~np.isclose(ours(), found[0]))
    note = f"{differing} cells of the result differ" if differing else "the same result"
    return Result(f"{peer} drop-in: {job}", size, cpu_seconds(ours), peer, slow, target, note)


def causal_learn() -> Iterator[Result]:
    for name, theirs, columns, marks, target in (
        ("pc", pc, 100, lambda search, data: search(data, show_progress=False).G.graph, 50),
        ("fci", fci, 30, lambda search, data: search(data, show_progress=False)[0].graph, 2),
        ("ges", ges, 30, lambda search, data: search(data)["G"].graph, 2),
    ):
        data = simulate(0, columns, ROWS)
        jobs = (partial(marks, search, data) for search in (getattr(our_causallearn, name), theirs))
        yield compared(name, f"{columns} columns, {ROWS:,} rows", "causal-learn", *jobs, target)

    def arrows(kind: Any) -> Any:
        return kind(random_state=0).fit(data).adjacency_matrix_ != 0

    data = simulate(0, 30, ROWS, "laplace")
    for name in "DirectLiNGAM", "ICALiNGAM":
        jobs = (partial(arrows, getattr(module, name)) for module in (our_causallearn, lingam))
        yield compared(name, f"30 columns, {ROWS:,} rows", "causal-learn", *jobs)


def pgmpy_searches() -> Iterator[Result]:
    def fitted(kind: Any, table: Any, **options: Any) -> Any:
        return kind(**options).fit(table).adjacency_matrix_.loc[table.columns, table.columns]

    quiet = {"show_progress": False, "n_jobs": 1}
    for name, columns, kind, options in (
        ("PC", 30, "gaussian", quiet),
        ("PC", 30, "discrete", quiet),
        ("GES", 12, "gaussian", {}),
    ):
        table = frame(simulate(0, columns, ROWS, kind))
        kinds = (getattr(module, name) for module in (our_pgmpy, causal_discovery))
        jobs = (partial(fitted, each, table, **options) for each in kinds)
        yield compared(name, f"{columns} {kind} columns, {ROWS:,} rows", "pgmpy", *jobs)


def pgmpy_inference() -> Iterator[Result]:
    arrows = [(f"V{a}", f"V{b}") for b, a in np.argwhere(weights(0, 16, degree=4))]
    model = DiscreteBayesianNetwork(arrows)
    model.get_random_cpds(n_states=2, inplace=True, seed=0)
    x, y = max(arrows, key=lambda arrow: model.in_degree(arrow[0]))
    questions = {
        "query with do": lambda asked: asked.query([y], do={x: 1}, show_progress=False).values,
        "all backdoor sets": lambda asked: hash(asked.get_all_backdoor_adjustment_sets(x, y)),
    }
    for job, ask in questions.items():
        kinds = our_pgmpy.CausalInference, inference.CausalInference
        jobs = (lambda kind=kind, ask=ask: ask(kind(model)) for kind in kinds)
        yield compared(f"CausalInference, {job}", f"{len(model)} nodes", "pgmpy", *jobs)


def results() -> Iterator[Result]:
    logging.getLogger("pgmpy").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for group in causal_learn, pgmpy_searches, pgmpy_inference:
            yield from group()


if __name__ == "__main__":
    for result in results():
        print(result, flush=True)
