"""Learn a causal graph from a table of data.

Several values for --alpha, --test, --score or --penalty, with commas between, make a sweep.
"""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

import causalbridge as cb
from causalbridge.cli.common import add_backends, add_names, add_strict, emit, names, status

_SETTINGS = (
    *("alpha", "test", "depth", "colliders", "priority"),
    *("score", "penalty", "prior", "max_parents", "seed", "separate_fixed"),
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="CSV, TSV, Parquet, Stata or xlsx")
    add = parser.add_argument_group("the search").add_argument
    add(
        "--method",
        "-m",
        type=_listed(str),
        action="extend",
        help="pc (the default), fci, ges, gies, direct-lingam or ica-lingam; several are compared",
    )
    for flag, kind, meaning in (
        ("--alpha", float, "the level of each test (0.01)"),
        ("--test", str, "fisher-z, chi-square, g-squared, mixed or kernel (by the columns' types)"),
        ("--depth", int, "the size of the largest separating set sought"),
        ("--colliders", str, "sepset (the default), max-p, conservative, majority or union"),
        (
            "--priority",
            str,
            "when colliders clash: ambiguous (the default), stronger, first or last",
        ),
        ("--score", str, "gaussian-bic, discrete-bic, bdeu or mixed-bic (by the columns' types)"),
        ("--penalty", float, "the weight of BIC's penalty (1, or more for wide tables)"),
        ("--prior", float, "BDeu's equivalent sample size (1)"),
        ("--max-parents", int, "the most parents of a node"),
    ):
        add(flag, type=_listed(kind), action="extend", help=meaning)
    add(
        "--separate-fixed",
        action="store_const",
        const=True,
        help="drop an edge if other columns fix one of its ends, as the libraries do",
    )
    add("--bootstrap", type=int, default=0, metavar="N", help="count edges over N resamples")
    add("--seed", type=int, help="for the bootstrap and ICA-LiNGAM (0)")
    add("--jobs", type=int, metavar="N", help="workers for a sweep or bootstrap; -1 for all")
    add("--knowledge", type=Path, metavar="FILE", help="a Tetrad knowledge file")
    add(
        "--rename",
        type=_listed(_renaming),
        action="extend",
        default=[],
        metavar="OLD=NEW",
        help="the column that a name in the knowledge stands for",
    )
    add("--interventions", metavar="COLUMN", help="for gies: the column with each row's targets")
    add_names(parser, "--drop", help="a column to leave out")
    add_names(parser, "--categorical", help="a numeric column that holds categories")
    parser.add_argument(
        "--decimal", choices=".,", metavar="MARK", help="if the file leaves it open"
    )
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write the graph here")
    parser.add_argument("--truth", type=Path, metavar="FILE", help="a graph to measure against")
    parser.add_argument(
        "--check", action="store_true", help="run the libraries too, and say why they differ"
    )
    add_backends(parser)
    add_strict(parser)


def run(args: Namespace) -> int:
    methods, check = args.method or ["pc"], args.check or args.strict or args.python
    libraries = args.backend or []
    _require_sense(args, methods, check)
    table = _table(args)
    settings = {name: _one_or_several(getattr(args, name)) for name in _SETTINGS}
    settings = {name: value for name, value in settings.items() if value is not None}
    columns = {"categorical": names(table, args.categorical), "interventions": args.interventions}
    knowledge = args.knowledge and cb.Knowledge.read(args.knowledge).rename(dict(args.rename))
    truth = args.truth and cb.graph(args.truth)
    options: dict[str, Any] = settings | columns | {"knowledge": knowledge}
    options |= {"bootstrap": args.bootstrap, "n_jobs": args.jobs}
    options["backend"] = libraries[0] if libraries and not check else "native"
    if len(methods) > 1:
        emit(args, cb.compare_methods(table, methods, **options))
        return 0

    found = cb.discover(table, methods[0], **options)
    content, parts, rows = found.to_dict(), [str(found)], []
    if truth is not None:
        # Knowledge, experiments and LiNGAM direct edges that the reference's class leaves open.
        as_class = not (knowledge or args.interventions or found.order)
        distance = cb.compare_graphs(found, truth, as_class=as_class)
        content["distance"] = {k: v if v == v else None for k, v in vars(distance).items()}
        parts.append(f"Against {'the class of ' * as_class}{args.truth}:\n{distance}")
    if check:
        from causalbridge.api.discovery import prepared
        from causalbridge.api.discovery_backends import check_discovery
        from causalbridge.native.discovery.study import Study

        study = Study(prepared(table, None, **columns), methods[0], settings, knowledge)
        report = check_discovery(study.problems[0], args.backend, args.python)
        content["rows"], rows = report.to_dict()["rows"], list(report.rows)
        parts.append(str(report))
    emit(args, content, "\n\n".join(parts))
    if args.output:  # Last, so that a long search is not lost to a bad path.
        cb.write(found.graph, args.output)
    return status(args, rows)


def _require_sense(args: Namespace, methods: list[str], check: bool) -> None:
    if len(methods) > 1 and (check or args.output or args.truth):
        raise cb.QueryError("--check, --output and --truth are for one method. Choose one.")
    if len(args.backend or ()) > 1 and not check:
        raise cb.QueryError("One library can give the graph. Add --check to compare several.")
    if args.rename and not args.knowledge:
        raise cb.QueryError("--rename is for names in a knowledge file. Add --knowledge.")
    for source in filter(None, (args.data, args.knowledge, args.truth)):
        if args.output and args.output.exists() and args.output.samefile(source):
            raise cb.QueryError(f"--output would overwrite {source}. Choose another file.")


def _table(args: Namespace) -> Any:
    from causalbridge.formats.tables import select_columns

    table = cb.read_table(args.data, decimal=args.decimal)
    return table.drop(columns=list(select_columns(table, names(table, args.drop) or ())))


def _listed(kind: Callable[[str], object]) -> Callable[[str], list[object]]:
    def values(text: str) -> list[object]:
        return [kind(part.strip()) for part in text.split(",")]

    values.__name__ = kind.__name__  # argparse names the type in its error.
    return values


def _renaming(text: str) -> tuple[str, str]:
    old, _, new = map(str.strip, text.partition("="))
    if not old or not new:
        raise ArgumentTypeError(f"write OLD=NEW, not {text!r}")
    return old, new


def _one_or_several(values: Any) -> Any:
    return values[0] if isinstance(values, list) and len(values) == 1 else values
