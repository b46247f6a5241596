"""Write one self-contained web page about an effect, with the conclusion first.

With a graph alone, it has the formula, its proof and each library's verdict. Data add estimates
and tests. With data and no graph, a graph is discovered and presented as a hypothesis.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import causalbridge as cb
from causalbridge.cli import common

_AS_FOR_ESTIMATE = {
    "method": "the estimator, as for the command estimate",
    "treatment_value": "the value of the treatment to compare",
    "control_value": "the value to compare it with",
    "outcome_value": "the value whose chance is wanted",
    "target": "average, treated or controls",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("graph", type=Path, nargs="?", help="a graph in any format")
    parser.add_argument("--data", type=Path, help="delimited text, Parquet, Stata or xlsx")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        help="the .html file to write; by default, only the conclusion is printed",
    )
    common.add_effect(parser)
    parser.add_argument("--title", help="the page's heading")
    common.add_names(parser, "-z", "--adjust", help="adjust for this node; '' for none")
    common.add_names(parser, "--categorical", help="a column whose numbers are mere codes")
    for name, meaning in _AS_FOR_ESTIMATE.items():
        parser.add_argument(f"--{name.replace('_', '-')}", help=meaning)
    parser.add_argument("--confidence", type=float, default=0.95, help="default 0.95")
    parser.add_argument("--seed", type=int, default=0, help="default 0")
    parser.add_argument("--sheet", default=0, help="the sheet of a workbook, by default the first")
    parser.add_argument("--decimal", choices=".,", metavar="MARK", help="the decimal mark, . or ,")
    common.add_names(parser, "--drop", help="a column to leave out, such as an identifier")
    parser.add_argument(
        "--discover", metavar="METHOD", help="with no graph: pc (the default), fci, ges and so on"
    )
    parser.add_argument(
        "--knowledge", type=Path, metavar="FILE", help="with no graph: a Tetrad knowledge file"
    )
    common.add_backends(parser)
    parser.add_argument("--no-libraries", action="store_true", help="ask none, which is quicker")
    common.add_strict(parser)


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
    typed = {"x": args.x, "y": args.y, "adjust": args.adjust, "categorical": args.categorical}
    options: dict[str, Any] = {key: common.names(nodes, text) for key, text in typed.items()}
    options |= {name: getattr(args, name) for name in (*_AS_FOR_ESTIMATE, "confidence", "seed")}
    search = {"method": args.discover, "knowledge": args.knowledge}
    page = cb.report(
        graph,
        table,
        output=args.output,
        discovery={key: value for key, value in search.items() if value} or None,
        backends=[] if args.no_libraries else args.backend,
        python=args.python,
        title=args.title,
        sources=[file for file in (args.graph, args.data, args.knowledge) if file],
        **{key: value for key, value in options.items() if value is not None},
    )
    closing = f"Wrote {args.output}" if args.output else "Add -o report.html for the whole page."
    written = {"file": args.output and str(args.output)}
    common.emit(args, page.to_dict() | written if args.json else page, f"{page}\n{closing}")
    return common.status(args, page.rows)
