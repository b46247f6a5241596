"""Run a script or notebook unchanged, and judge the answers that it gets from the libraries.

Options go before the script; all that follows it is the script's own. The report goes to stderr.
With --json it goes to stdout, and the script's output to stderr. The exit status is the script's.
"""

import sys
from argparse import REMAINDER, ArgumentParser, Namespace

import causalbridge as cb
from causalbridge.cli import common


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--python", metavar="PATH", help="run it in this interpreter")
    parser.add_argument("-m", action="store_true", help="SCRIPT is a module, as for python -m")
    common.add_strict(parser)
    parser.add_argument("command", nargs=REMAINDER, metavar="SCRIPT [ARGS]", help="what to run")


def run(args: Namespace) -> int:
    if not args.command:
        raise cb.QueryError("Name a script or a notebook to audit.")
    script, *arguments = args.command
    output = {"stdout": sys.__stderr__} if args.json else {}
    report = cb.audit_program(script, arguments, python=args.python, as_module=args.m, **output)
    if args.json:
        common.emit(args, report)
    else:
        print(f"\n{report}", file=sys.stderr)
    for option in ("--json", "--strict"):
        if option in arguments and not vars(args)[option[2:]]:
            print(f"{option} went to the script. For audit, put it before it.", file=sys.stderr)
    status = report.status or common.status(args, report.rows)
    return status if status >= 0 else 128 - status  # As a shell reports a signal.
