"""Show each library's version, whether it really works here, and its known faults."""

from argparse import ArgumentParser, Namespace

import causalbridge as cb
from causalbridge.cli import common


def add_arguments(parser: ArgumentParser) -> None:
    common.add_backends(parser)
    parser.add_argument("--all", action="store_true", help="show each known fault and its case")


def run(args: Namespace) -> int:
    health = cb.doctor(args.backend, args.python)
    common.emit(args, health, health.text(full=args.all))
    return 0
