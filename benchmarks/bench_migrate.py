"""`migrate` on a project of 1,000 files, of which the old test programs use the libraries."""

import itertools
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage

import networkx
import scipy

from benchmarks.timing import Result

PROGRAMS = Path(__file__).parents[1] / "tests" / "migration" / "programs"
FILES = 1000


def results() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as name:
        project = Path(name)
        shutil.copytree(PROGRAMS, project / "analyses")
        old = len(list(project.rglob("*.py")))
        # The rest is real code that has nothing to do with these libraries.
        others = (
            (file, project / "vendor" / file.relative_to(home.parent))
            for home in (Path(package.__file__).parent for package in (networkx, scipy))
            for file in sorted(home.rglob("*.py"))
        )
        for file, copy in itertools.islice(others, FILES - old):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
        lines = sum(file.read_bytes().count(b"\n") for file in project.rglob("*.py"))
        before = sum(getrusage(RUSAGE_CHILDREN)[:2])
        command = [sys.executable, "-m", "causalbridge", "migrate", name, "--write"]
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        seconds = sum(getrusage(RUSAGE_CHILDREN)[:2]) - before
    size = f"{FILES:,} files, {lines:,} lines"
    yield Result("migrate, the whole command", size, seconds, note=printed.splitlines()[-1])


if __name__ == "__main__":
    for result in results():
        print(result)
