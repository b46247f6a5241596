"""Every public function and command: cold and warm, small and large, with growth and memory."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import causalbridge as cb
from benchmarks.inputs import Inputs
from benchmarks.timing import duration

HEADING = ["Job", "Small", "First call", "Warm", "Large", "Warm", "Growth at 10x", "Peak memory"]
SMALL = {"nodes": 15, "rows": 300, "lines": 10, "calls": 10}
SEEDS = (101, 102, 103)

# Each line: the large size, its unit, the function or command, and its arguments as `Inputs`.
FUNCTIONS = """
30000 nodes graph edges
30000 nodes read graph_file
30000 nodes write dag out.dagitty
10000 nodes convert dag networkx
1000 nodes to_matrix cpdag pcalg-cpdag 1
1000 nodes from_matrix matrix pcalg-cpdag
30000 nodes d_separated dag x y z
30000 nodes d_separated_many dag statements
1000 nodes paths dag x y
30000 nodes minimal_separator dag x y
10000 nodes implied_independencies dag
30000 nodes markov_blanket hidden x
30000 nodes is_adjustment_set dag x y z
30000 nodes adjustment_mistake dag x y
30000 nodes adjustment_set hidden x y
30000 nodes adjustment_sets hidden x y
30000 nodes frontdoor_set hidden x y
10000 nodes frontdoor_sets hidden x y
2000 nodes instruments hidden x y
30000 nodes cpdag dag
10000 nodes meek pdag
10000 nodes consistent_extension pdag
10000 nodes markov_equivalent dag cpdag
1000 nodes mag hidden
1000 nodes pag hidden
10000 nodes count_dags cpdag
1000 nodes dags cpdag
10000 nodes unsettled_edges cpdag x y
30000 nodes identify hidden
30000 nodes rule_applies dag 2 y x
10000 nodes check_derivation dag derivation
1000 nodes as_network network_file
1000 nodes probability discrete event None action
1000 nodes distribution linear y action
1000 nodes counterfactual linear y unit_seen action
1000 nodes counterfactual_bounds discrete x y
1000000 rows fit dag data
100000 rows read_table data_file
1000000 rows as_table data
1000 nodes hide_unmeasured dag data
100000 rows estimate dag data
100000 rows compare_estimates dag data
100000 rows possible_effects cpdag data x y
100000 rows test_graph dag data
200 nodes edge_sensitivity dag
1000000 rows independence_test data x y z
10000 rows direction data x y
1000 nodes discover data
150 nodes compare_methods data
10000 nodes compare_graphs cpdag dag
150 nodes draw dag
150 nodes report dag data
150 nodes ask dag meek pgmpy
150 nodes crosscheck dag
1000 calls audit_program script
1000 lines migrate script
"""
COMMANDS = """
150 nodes check graph_file
30000 nodes convert graph_file out.json
30000 nodes identify graph_file
100000 rows estimate graph_file data_file
1000 nodes discover data_file
150 nodes draw graph_file -o out.svg
150 nodes report graph_file --data data_file -o out.html
1000 calls audit script
1000 lines migrate script
"""
ELSEWHERE = {"audit", "doctor", "fuzz", "P"}
"""Timed as a command or in a table of their own, or too small to time."""
SIZELESS = {
    "python -c pass": ["-c", "pass"],
    "import causalbridge": ["-c", "import causalbridge"],
    "causalbridge --help": ["-m", "causalbridge", "--help"],
    "causalbridge doctor": ["-m", "causalbridge", "doctor"],
    "causalbridge fuzz --cases 20": ["-m", "causalbridge", "fuzz", "--cases", "20"],
}


class Job(NamedTuple):
    large: int
    unit: str
    name: str
    arguments: list[str]

    @property
    def sizes(self) -> tuple[int, int, int]:
        return SMALL[self.unit], self.large // 10, self.large


def jobs(table: str) -> list[Job]:
    lines = map(str.split, table.strip().splitlines())
    return [Job(int(large), unit, name, rest) for large, unit, name, *rest in lines]


def call(job: Job, size: int, seed: int) -> float:
    """Seconds for one call on new inputs. Of a lazy answer, it takes the first 100."""
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(size, job.unit, seed, Path(folder))
        arguments = [None if word == "None" else inputs[word] for word in job.arguments]
        began = time.perf_counter()
        answer = getattr(cb, job.name)(*arguments)
        if isinstance(answer, Iterator):
            list(islice(answer, 100))
        for lazy in ("formula", "svg", "html"):
            getattr(answer, lazy, None)
        return time.perf_counter() - began


def in_one_process(job: Job) -> tuple[float, list[float], float]:
    cold = call(job, job.sizes[0], seed=100)
    call(job, job.large, seed=100)
    warm = [statistics.median(call(job, size, seed) for seed in SEEDS) for size in job.sizes]
    return cold, warm, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def process(arguments: list[object]) -> tuple[float, float]:
    """The time and the peak memory of a whole process, the second time that it runs."""
    command = [sys.executable, *map(str, arguments)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with tempfile.TemporaryDirectory() as folder:  # `fuzz` writes where it runs
        for _ in range(2):
            began = time.perf_counter()
            with subprocess.Popen(command, cwd=folder, **quiet) as child:
                _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - began
            assert status == 0, arguments
    return seconds, usage.ru_maxrss


def command_line(job: Job, size: int, folder: str) -> list[object]:
    inputs = Inputs(size, job.unit, SEEDS[0], Path(folder))
    return ["-m", "causalbridge", job.name, *(inputs[word] for word in job.arguments)]


def apart(function, *arguments):
    """In a new process, so that it starts cold, and this one stays small."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def row(name: str, job: Job, cold: float, warm: list[float | None], peak: float) -> list[str]:
    small, tenth, large = warm
    return [
        f"`{name}`",
        f"{job.sizes[0]:,} {job.unit}",
        duration(cold),
        duration(small) if small else "",
        f"{job.large:,}",
        duration(large),
        f"{large / tenth:.1f}x",
        megabytes(peak),
    ]


def megabytes(resident: float) -> str:
    return f"{resident / (1e6 if sys.platform == 'darwin' else 1e3):,.0f} MB"


def rows(only: Sequence[str]) -> Iterator[list[str]]:
    for job in jobs(FUNCTIONS):
        if not only or job.name in only:
            yield row(f"cb.{job.name}", job, *apart(in_one_process, job))
    for job in jobs(COMMANDS):
        if not only or job.name in only:
            with tempfile.TemporaryDirectory() as folder:
                runs = [process(apart(command_line, job, size, folder)) for size in job.sizes]
            (cold, _), (tenth, _), (large, peak) = runs
            yield row(f"causalbridge {job.name}", job, cold, [None, tenth, large], peak)
    for name, arguments in SIZELESS.items() if not only else ():
        seconds, peak = process(arguments)
        yield [f"`{name}`", "", duration(seconds), "", "", "", "", megabytes(peak)]


def results(only: Sequence[str] = ()) -> Iterator[str]:
    return (f"| {' | '.join(cells)} |" for cells in rows(only))


if __name__ == "__main__":
    for line in results(sys.argv[1:]):
        print(line, flush=True)
