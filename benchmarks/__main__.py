"""Install the peers, run the benchmarks, and write their tables into docs/benchmarks.md."""

import argparse
import os
import platform
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from benchmarks import surface
from benchmarks.timing import HEADING

HERE = Path(__file__).parent
PAGE = HERE.parent / "docs" / "benchmarks.md"
TOPICS = {
    **{path.stem.removeprefix("bench_"): path.stem for path in sorted(HERE.glob("bench_*.py"))},
    "surface": "surface",
}
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
LIBRARIES = ("numpy", "numba", "pandas", "pgmpy", "dowhy", "causal-learn")
# Each topic runs in a process of its own, so that none inherits another's warmth or memory.
PRINT_RESULTS = "from benchmarks.{} import results\nfor row in results(): print(row, flush=True)"


def install_peers() -> None:
    pip = ["uv", "pip", "install", "-q", "--python", sys.executable]
    subprocess.run([*pip, "-r", HERE / "requirements.txt"], check=True)
    subprocess.run([*pip, "--no-deps", "-r", HERE / "requirements-no-deps.txt"], check=True)


def table(topic: str) -> str:
    heading = surface.HEADING if topic == "surface" else HEADING
    lines = [f"| {' | '.join(heading)} |\n", "|" + "---|" * len(heading) + "\n"]
    run = [sys.executable, "-W", "ignore", "-c", PRINT_RESULTS.format(TOPICS[topic])]
    with subprocess.Popen(
        run, cwd=HERE.parent, env=os.environ | ONE_THREAD, stdout=subprocess.PIPE, text=True
    ) as process:
        for line in process.stdout:
            print(line, end="", flush=True)
            lines += [line] * line.startswith("|")
    if process.returncode:
        sys.exit(f"The benchmark {topic} failed, and its table was left as it was.")
    return "".join(lines)


def machine() -> str:
    peers = re.findall(r"(?m)^[\w-]+", (HERE / "requirements.txt").read_text())
    versions = ", ".join(f"{name} {version(name)}" for name in (*LIBRARIES, *peers, "lingam"))
    system = f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores"
    return f"Measured on {system}, with Python {platform.python_version()}, {versions}.\n"


def write(section: str, text: str) -> None:
    start, end = f"<!-- {section} -->\n", f"<!-- /{section} -->"
    before, _, rest = PAGE.read_text().partition(start)
    PAGE.write_text(before + start + text + rest[rest.index(end) :])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", help=f"some of {', '.join(TOPICS)}; by default all")
    parser.add_argument("--no-install", action="store_true", help="the peers are installed")
    args = parser.parse_args()
    if unknown := set(args.topics) - set(TOPICS):
        parser.error(f"there is no topic {min(unknown)}")
    if not args.no_install:
        install_peers()
    for topic in args.topics or TOPICS:
        write(topic, table(topic))
    write("machine", machine())


if __name__ == "__main__":
    main()
