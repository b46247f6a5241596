"""Update scripts, packages and notebooks that were written for older releases of the libraries.

It prints a diff, and lists by line what it cannot rewrite safely. Only --verify runs the code.
"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import causalbridge as cb
from causalbridge.cli import common
from causalbridge.report.text import inert


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", type=Path, nargs="+", metavar="PATH", help="a file or folder")
    parser.add_argument(
        "--to",
        choices=["current", "next", "bridge"],
        default="current",
        help="the installed libraries' calls (default); also successors that can answer otherwise; "
        "or our drop-ins",
    )
    parser.add_argument("--write", action="store_true", help="replace the files")
    parser.add_argument(
        "--verify",
        action="store_true",
        help="run the original in the old environment and the rewrite here, and compare answers",
    )
    parser.add_argument("--python", metavar="OLD", help="the old environment, for --verify")


def run(args: Namespace) -> int:
    if args.verify != bool(args.python):
        raise cb.QueryError("--verify and --python go together: --verify --python OLD.")
    migration = cb.migrate(args.paths, to=args.to, write=args.write, verify=args.python)
    if migration.changed and not args.json:
        diff = migration.diff
        if sys.stdout.isatty():  # Elsewhere it stays exact, for `patch`.
            diff = inert(diff.replace("\r\n", "\n").expandtabs())
        print(diff)
    common.emit(args, migration, migration.summary())
    return 2 if any(file.unwritable for file in migration.files) else int(not migration.verified)
