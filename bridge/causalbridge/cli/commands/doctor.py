"""Show each library's version, whether it really works here, and the mend if not."""

from argparse import ArgumentParser, Namespace

import causalbridge as cb
from causalbridge.cli import common


def add_arguments(parser: ArgumentParser) -> None:
    common.add_backends(parser)


def run(args: Namespace) -> int:
    common.emit(args, cb.doctor(args.backend, args.python))
    return 0
