"""Print the formula for an effect, or the reason why there is none."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import causalbridge as cb
from causalbridge.cli import common


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a graph in any format, or a network")
    common.add_effect(parser)
    common.add_names(parser, "--given", help="a node that the effect is conditional on")
    parser.add_argument("--proof", action="store_true", help="derive it by the do-calculus")
    parser.add_argument("--latex", action="store_true", help="print LaTeX")


def run(args: Namespace) -> int:
    graph = common.read_graph(args.file, args)
    x, y, given = (common.names(graph.nodes, typed) for typed in (args.x, args.y, args.given))
    result = cb.identify(graph, x, y, given or ())
    if args.json:
        common.emit(args, result.to_dict(args.proof))
    elif args.latex:
        common.emit(args, result, result.to_latex(args.proof))
    else:
        common.emit(args, (args.proof and result.derivation) or result)
    return 0
