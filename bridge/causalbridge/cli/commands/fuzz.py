"""Look for faults in the libraries with random graphs, and write a script for each one found."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import causalbridge as cb
from causalbridge.cli import common


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--seconds", type=float, help="how long to run (default 60)")
    parser.add_argument("--cases", type=int, help="or how many cases to give each call")
    parser.add_argument("--seed", type=int, default=0, help="fixes the sequence of cases")
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("findings"),
        metavar="DIR",
        help="the folder for the scripts (default findings)",
    )
    parser.add_argument("--query", action="append", help="only this query; repeatable")
    parser.add_argument("--jobs", type=int, help="how many cores to fill (default all)")
    common.add_backends(parser)
    common.add_strict(parser)


def run(args: Namespace) -> int:
    found = cb.fuzz(
        args.seconds,
        args.seed,
        args.out,
        cases=args.cases,
        backends=args.backend,
        python=args.python,
        queries=args.query,
        jobs=args.jobs,
    )
    common.emit(args, found)
    return common.status(args, found.rows)
