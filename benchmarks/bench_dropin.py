"""Building a model and identifying its effect, with each import of ``CausalModel``."""

import logging
from collections.abc import Callable, Iterator
from typing import Any

import dowhy
import networkx as nx
import pandas as pd

from benchmarks.timing import Result, cpu_seconds, once
from causalbridge_dowhy import CausalModel

JOB = "DoWhy drop-in: model and estimand"


def identification(kind: Any, count: int, indirect: bool = False) -> Callable[[], None]:
    """The job with `count` confounders. `indirect` puts a node between each and the outcome."""
    confounders = [f"W{k}" for k in range(count)]
    graph = nx.DiGraph([("X", "Y")])
    for name in confounders:
        nx.add_path(graph, [name, f"{name}'", "Y"] if indirect else [name, "Y"])
        graph.add_edge(name, "X")
    data = pd.DataFrame(0.0, range(10), list(graph))

    def job() -> None:
        estimand = kind(data, "X", "Y", graph=graph).identify_effect()
        found = {name.rstrip("'") for name in estimand.get_backdoor_variables()}
        assert found == set(confounders)

    return job


def results() -> Iterator[Result]:
    logging.getLogger("dowhy").setLevel(logging.ERROR)
    ours, theirs = identification(CausalModel, 17), identification(dowhy.CausalModel, 17)
    yield Result(JOB, "17 confounders", cpu_seconds(ours), "DoWhy", once(theirs), 100)
    for indirect, shape in (False, "confounders"), (True, "two-step confounders"):
        small, large = (cpu_seconds(identification(CausalModel, n, indirect)) for n in (100, 1000))
        yield Result(JOB, f"1,000 {shape}", large, note=f"{large / small:.1f} times that of 100")


if __name__ == "__main__":
    for result in results():
        print(result)
