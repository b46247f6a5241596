"""A cold `check`, beside merely importing the three libraries."""

import sys
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import causalbridge as cb
from benchmarks.inputs import Inputs
from benchmarks.timing import Result, wall_seconds

GRAPHS = 4
IMPORTS = "import pgmpy.inference, dowhy, causallearn.search.ConstraintBased.PC"


def hangs(graph: cb.Graph) -> bool:
    return any(row.status == "timed_out" for row in cb.crosscheck(graph))


def results() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        drawn = (Inputs(15, "nodes", seed, Path(folder)) for seed in range(40))
        for inputs in islice((each for each in drawn if not hangs(each.dag)), GRAPHS):
            ours = wall_seconds([sys.executable, "-m", "causalbridge", "check", inputs.graph_file])
            imports = wall_seconds([sys.executable, "-c", IMPORTS])
            size = f"15 nodes, seed {inputs.seed}"
            yield Result("check", size, ours, "the imports", imports, 1 / 1.5)


if __name__ == "__main__":
    for result in results():
        print(result)
