"""Estimate an effect from a graph and a table of data.

With no --method, the graph decides how the effect is identified, and the data which estimator
is used. The output says which, and why. A CPDAG or PDAG that leaves the effect open gives each
possible effect.
"""

import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import causalbridge as cb
from causalbridge.cli import common


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("graph", type=Path, help="a graph in any format")
    parser.add_argument("data", type=Path, help="delimited text, Parquet, Stata or xlsx")
    add_analysis(parser)
    common.add_names(parser, "--modifier", help="also give the effect in each group of this node")
    more = parser.add_mutually_exclusive_group()
    more.add_argument("--compare", action="store_true", help="estimate from several valid sets")
    more.add_argument("--check", action="store_true", help="cross-check through the libraries")


def add_analysis(parser: ArgumentParser) -> None:
    """Add the options that `analysis` reads, and those for the table and the libraries."""
    common.add_effect(parser)
    parser.add_argument(
        "--method",
        help="doubly_robust, stratification, regression, linear, weighting, matching, "
        "frontdoor, plug_in, simulation, instrument or 2sls",
    )
    common.add_names(parser, "-z", "--adjust", help="adjust for this node; '' for none")
    common.add_names(parser, "--frontdoor", help="a node of the frontdoor set")
    common.add_names(parser, "--instrument", help="an instrument")
    common.add_names(parser, "--categorical", help="a column whose numbers are mere codes")
    for role in ("treatment", "control"):
        parser.add_argument(
            f"--{role}-value", action="append", metavar="VALUE", help="once, or for each treatment"
        )
    parser.add_argument("--outcome-value", metavar="VALUE", help="the value whose chance is wanted")
    parser.add_argument("--target", default="average", help="average, treated or controls")
    parser.add_argument("--confidence", type=float, default=0.95, help="default 0.95")
    parser.add_argument("--seed", type=int, default=0, help="default 0")
    parser.add_argument(
        "--sheet", help="the sheet of a workbook, by default the first with a table"
    )
    parser.add_argument("--decimal", choices=".,", metavar="MARK", help="the decimal mark, . or ,")
    common.add_backends(parser)
    common.add_strict(parser)


def analysis(args: Namespace, nodes: Sequence[Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The sets that were named, and the other options, as keywords of `cb.estimate`."""
    typed = {"adjust": args.adjust, "frontdoor": args.frontdoor, "instruments": args.instrument}
    sets = {key: common.names(nodes, text) for key, text in typed.items() if text is not None}
    return sets, {
        "treatment_value": _values(args.treatment_value),
        "control_value": _values(args.control_value),
        "categorical": common.names(nodes, args.categorical),
        **{key: getattr(args, key) for key in ("outcome_value", "target", "confidence", "seed")},
    }


def run(args: Namespace) -> int:
    graph = common.read_graph(args.graph, args)
    table = cb.read_table(args.data, sheet=args.sheet, decimal=args.decimal)
    x, y = (common.names(graph.nodes, typed) for typed in (args.x, args.y))
    sets, options = analysis(args, graph.nodes)
    contrast = args.treatment_value, args.control_value, args.outcome_value, args.categorical
    if args.check and (any(contrast) or args.target != "average"):
        raise cb.QueryError("--check compares the default contrast. Give it no values or target.")
    if args.compare and (sets or args.modifier):
        raise cb.QueryError("--compare chooses the sets itself. Name none, and no modifier.")
    if args.compare:
        common.emit(args, cb.compare_estimates(graph, table, x, y, args.method, **options))
        return 0
    options["modifiers"] = common.names(graph.nodes, args.modifier) or ()
    may_list = graph.kind in ("cpdag", "pdag") and not (sets or args.check)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # The result shows them.
        if may_list and cb.unsettled_edges(graph, x, y):
            common.emit(args, cb.possible_effects(graph, table, x, y, args.method, **options))
            return 0
        result = cb.estimate(graph, table, x, y, args.method, **sets, **options)
    if not args.check:
        common.emit(args, result)
        return 0
    asked = {"x": x, "y": y, "data": table, "method": args.method, **sets}
    member = result.estimand.graph or graph  # The libraries take no class.
    report = cb.crosscheck(member, "estimate", backends=args.backend, python=args.python, **asked)
    both = result.to_dict() | {"rows": [row.to_dict() for row in report.rows]}
    common.emit(args, both, f"{result}\n\n{report.text(full=True)}")
    return common.status(args, report.rows)


def _values(typed: list[str] | None) -> Any:
    return typed[0] if typed and len(typed) == 1 else typed
