"""Build the pinned environments, measure them, and write the results and their tables."""

import json
import os
import shutil
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from compat_matrix import tables
from compat_matrix.building import PYTHONS, build
from compat_matrix.measuring import GRAPHS, measured, probed
from compat_matrix.probes import LIBRARIES

_AT_ONCE = 6  # Each is a process with a library loaded, so this bounds the memory.


def main() -> None:
    parser = ArgumentParser("python -m compat_matrix", description=__doc__)
    parser.add_argument(
        "--envs", type=Path, default=tables.ROOT / ".venv-matrix", help="where to build them"
    )
    parser.add_argument(
        "--only",
        nargs="*",
        choices=PYTHONS,
        default=PYTHONS,
        help="measure just these; with no names, just rewrite the tables",
    )
    args = parser.parse_args()
    if args.only and not shutil.which("uv"):
        parser.error("uv builds the environments. Install it: pip install uv")
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    pythons = {name: build(name, args.envs) for name in args.only}
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        running = {
            name: [
                pool.submit(probed, python),
                *(pool.submit(measured, library, python) for library in LIBRARIES),
            ]
            for name, python in pythons.items()
        }
        for name, parts in running.items():
            probes, *calls = (part.result() for part in parts)
            column = probes | {"graphs": GRAPHS, "calls": dict(zip(LIBRARIES, calls, strict=True))}
            text = json.dumps(column, indent=1) + "\n"
            (tables.RESULTS / f"{name}.json").write_text(text, encoding="utf-8")
            print(f"Measured {name}", flush=True)
    for path, text in tables.generated().items():
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
