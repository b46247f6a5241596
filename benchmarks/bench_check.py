"""A cold `check`, beside merely importing the three libraries."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import causalbridge as cb
from benchmarks.inputs import Inputs
from benchmarks.timing import Result, wall_seconds

IMPORTS = "import pgmpy.inference, dowhy, causallearn.search.ConstraintBased.PC"


def hangs(graph: cb.Graph) -> bool:
    return any(row.status == "timed_out" for row in cb.crosscheck(graph))


def results() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        drawn = (Inputs(15, "nodes", seed, Path(folder)) for seed in range(20))
        for inputs in (each for each in drawn if not hangs(each.dag)):
            check = [sys.executable, "-m", "causalbridge", "check", inputs.graph_file]
            ours, imports = wall_seconds(check, [sys.executable, "-c", IMPORTS])
            size = f"15 nodes, seed {inputs.seed}"
            yield Result("check", size, ours, "the imports", imports, 1 / 1.5)


if __name__ == "__main__":
    for result in results():
        print(result)
