"""Write one self-contained web page about an effect, with the conclusion first.

With a graph alone, it has the formula, its proof and each library's verdict. Data add estimates
and tests. With data and no graph, a graph is discovered and presented as a hypothesis.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import causalbridge as cb
from causalbridge.cli import common
from causalbridge.cli.commands import estimate


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("graph", type=Path, nargs="?", help="a graph in any format")
    parser.add_argument("--data", type=Path, help="delimited text, Parquet, Stata or xlsx")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        help="the .html file to write; by default, only the conclusion is printed",
    )
    parser.add_argument("--title", help="the page's heading")
    estimate.add_analysis(parser)
    common.add_names(parser, "--drop", help="a column to leave out, such as an identifier")
    parser.add_argument(
        "--discover", metavar="METHOD", help="with no graph: pc (the default), fci, ges and so on"
    )
    parser.add_argument(
        "--knowledge", type=Path, metavar="FILE", help="with no graph: a Tetrad knowledge file"
    )
    parser.add_argument("--no-libraries", action="store_true", help="ask none, which is quicker")


def run(args: Namespace) -> int:
    from causalbridge.formats.tables import select_columns

    if not (args.graph or args.data):
        raise cb.QueryError("Name a graph's file, or give --data with -x and -y.")
    if args.latent and not args.graph:
        raise cb.QueryError("--latent marks a node of a graph. To leave a column out, use --drop.")
    graph = args.graph and common.read_graph(args.graph, args)
    table, columns = None, []
    if args.data:
        table = cb.read_table(args.data, sheet=args.sheet, decimal=args.decimal)
        dropped = select_columns(table, common.names(table.columns, args.drop) or ())
        table = table.drop(columns=dropped.columns)
        columns = list(table.columns)
    nodes = graph.nodes if graph else columns
    sets, options = estimate.analysis(args, nodes)
    search = {"method": args.discover, "knowledge": args.knowledge}
    page = cb.report(
        graph,
        table,
        common.names(nodes, args.x),
        common.names(nodes, args.y),
        args.output,
        method=args.method,
        discovery={key: value for key, value in search.items() if value} or None,
        backends=[] if args.no_libraries else args.backend,
        python=args.python,
        title=args.title,
        sources=[file for file in (args.graph, args.data, args.knowledge) if file],
        **sets,
        **options,
    )
    closing = f"Wrote {args.output}" if args.output else "Add -o report.html for the whole page."
    written = {"file": args.output and str(args.output)}
    common.emit(args, page.to_dict() | written if args.json else page, f"{page}\n{closing}")
    return common.status(args, page.rows)
