"""The `causalbridge` command."""

import argparse
import atexit
import gc
import importlib
import io
import os
import pkgutil
import signal
import sys
from collections.abc import Sequence

from causalbridge import __version__
from causalbridge.cli import commands
from causalbridge.cli.common import emit
from causalbridge.errors import BridgeError
from causalbridge.report.text import inert
from causalbridge.signals import on_interruption

BAD_INPUT, INTERRUPTED = 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit with 0 if the run completed, 1 if --strict and a library failed, 2 on bad input."""
    if arguments is None:  # The process is ours. Spare it the collector's walks, above all at exit.
        arguments = sys.argv[1:]
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    args = _parser(arguments[0] if arguments else "").parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Names may be in any script.
    try:
        with on_interruption(signal.default_int_handler):
            return int(args.run(args))
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (BridgeError, OSError) as error:
        print(f"causalbridge: {inert(str(error))}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt as interruption:
        if (so_far := getattr(interruption, "report", None)) is not None:
            emit(args, so_far)
        print("causalbridge: interrupted", file=sys.stderr)
        return INTERRUPTED


def _parser(chosen: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="causalbridge",
        description="Ask pgmpy, DoWhy, causal-learn and a native engine, and see who is right.",
        epilog=main.__doc__,
    )
    parser.add_argument("--version", action="version", version=f"causalbridge {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [chosen] if chosen in names else names:
        command = importlib.import_module(f"{commands.__name__}.{name}")
        summary = (command.__doc__ or "").partition("\n")[0]
        subparser = subparsers.add_parser(name, help=summary, description=command.__doc__)
        command.add_arguments(subparser)
        subparser.add_argument("--json", action="store_true", help="print JSON")
        subparser.set_defaults(run=command.run)
    return parser
