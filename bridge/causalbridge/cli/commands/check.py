"""Put a graph to every library, and say who is right.

With no --query, asks a bounded battery of questions about the treatment and outcome.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import causalbridge as cb
from causalbridge.cli import common


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a graph in any format, or a network")
    common.add_effect(parser)
    parser.add_argument("--query", help="only this query, such as d_separated or adjustment_set")
    common.add_names(parser, "--given", help="ask whether these nodes separate x from y")
    common.add_names(parser, "-z", "--adjust", help="ask whether these nodes are an adjustment set")
    common.add_backends(parser)
    parser.add_argument(
        "--timeout", type=float, metavar="SECONDS", help="for each call (default 5)"
    )
    parser.add_argument("--all", action="store_true", help="show every row, not just the faults")
    common.add_strict(parser)


def run(args: Namespace) -> int:
    subject = common.read_graph(args.file, args) if args.latent else cb.read(args.file)
    nodes = cb.graph(subject).nodes
    typed = {"x": args.x, "y": args.y, "given": args.given, "z": args.adjust}
    named = {key: common.names(nodes, text) for key, text in typed.items() if text is not None}
    implied = "is_adjustment_set" if args.adjust else "d_separated" if args.given else None
    report = cb.crosscheck(
        subject,
        args.query or implied,
        backends=args.backend,
        python=args.python,
        timeout=args.timeout,
        **named,
    )
    common.emit(args, report, None if args.json else report.text(full=args.all))
    return common.status(args, report.rows)
