"""Draw a graph as SVG, PNG, Mermaid or TikZ.

The suffix of the new file chooses: .svg, .png, .mmd or .tex. With no file, prints the SVG.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import causalbridge as cb
from causalbridge.cli import common


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a graph in any format, or a network")
    parser.add_argument("-o", "--output", type=Path, help="the file to write")
    common.add_effect(parser)
    common.add_names(parser, "-z", "--adjust", help="a node to show as adjusted for")
    parser.add_argument("--path", help='a path to highlight, such as "X <- Z -> Y"')
    parser.add_argument("--against", type=Path, metavar="FILE", help="mark how this graph differs")
    parser.add_argument(
        "--direction", choices=["right", "down"], help="lay out afresh, with arrows this way"
    )
    parser.add_argument("--title", help="a line above the picture")
    parser.add_argument("--no-legend", action="store_true", help="leave the legend out")


def run(args: Namespace) -> int:
    graph = common.read_graph(args.file, args)
    x, y, adjusted = (common.names(graph.nodes, typed) for typed in (args.x, args.y, args.adjust))
    drawing = cb.draw(
        graph,
        x,
        y,
        adjusted=adjusted,
        path=args.path,
        against=args.against,
        direction=args.direction,
        title=args.title,
        legend=not args.no_legend,
    )
    if args.output is None:
        # Character references keep the SVG valid whatever the terminal's encoding.
        common.emit(
            args, {"svg": drawing.svg}, drawing.svg.encode("ascii", "xmlcharrefreplace").decode()
        )
    else:
        drawing.save(args.output)
        common.emit(args, {"file": str(args.output)}, f"Wrote {args.output}")
    return 0
