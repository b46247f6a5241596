"""The parts of a report, each from the public function that a user would call for it."""

import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeAlias

import pandas as pd

from causalbridge.api.checking import crosscheck
from causalbridge.api.classes import possible_effects
from causalbridge.api.estimation import compare_estimates, estimate
from causalbridge.api.identification import check_derivation, identify
from causalbridge.api.robustness import edge_sensitivity, test_graph
from causalbridge.errors import DataError, LimitError, NotIdentifiable, QueryError
from causalbridge.graph.kinds import CAUSAL
from causalbridge.native.classes.adjustment import adjustment_mistake, obstacle
from causalbridge.native.classes.members import PATTERNS, class_of
from causalbridge.native.estimation.estimand import Wish, choose_estimand
from causalbridge.native.estimation.result import Comparison, Estimate
from causalbridge.report.page.findings import Findings

Arguments: TypeAlias = Mapping[str, Any]

_OTHER_SETS = 3
_OTHER_ESTIMATORS = ("linear", "weighting")
_WIDEST = 15  # Times the reported interval. A weak instrument would flatten the whole plot.
_REMEDIES = 12
_MOST_ANCESTORS_TO_PROVE = 60
_MOST_ROWS_FOR_LIBRARIES = 20_000
_SECONDS_FOR_AN_ESTIMATE = 15


def add_identification(found: Findings, wish: Wish) -> None:
    """The estimand and its proof; or why there is none, and a path that shows it."""
    graph, x, y = found.graph, found.x, (found.y,)
    with found.attempt("estimand"):
        found.unsettled = list(class_of(graph, x, y).unsettled(x, y))
    if "estimand" in found.gaps:
        return
    try:
        found.estimand, found.verdict = choose_estimand(graph, wish), "identified"
    except NotIdentifiable as error:
        found.gaps["estimand"] = str(error)
        _add_obstacle(found, wish)
    if found.verdict != "unsettled":
        with found.attempt("proof"):
            _add_proof(found)


def _add_obstacle(found: Findings, wish: Wish) -> None:
    graph, x, y = found.graph, found.x, (found.y,)
    if found.unsettled:
        found.verdict, found.witness = "unsettled", class_of(graph, x, y).unsettled_path(x, y)
        return
    z = wish.adjustment if wish.mediators is None and wish.instruments is None else None
    if z is not None and (mistake := adjustment_mistake(graph, x, y, z)):
        found.verdict, found.refused, found.witness = "refused", z, mistake.path
    elif wish != Wish(x, found.y, gappy=wish.gappy):
        found.verdict = "refused"
    else:
        found.verdict, found.witness = "unidentifiable", obstacle(graph, x, y)


def _add_proof(found: Findings) -> None:
    found.identification = identified = identify(found.graph, found.x, found.y)
    general = not found.estimand or found.estimand.strategy == "formula"
    if identified and general and len(found.graph.ancestors(found.y)) > _MOST_ANCESTORS_TO_PROVE:
        raise LimitError(
            f"The formula and its proof are left out, since the outcome has more than "
            f"{_MOST_ANCESTORS_TO_PROVE} ancestors. The command `identify` prints them."
        )
    found.derivation = identified.derivation if identified else None
    if found.derivation is not None:
        found.proof_check = check_derivation(identified.graph, found.derivation)


def add_estimates(
    found: Findings, table: pd.DataFrame, chosen: Arguments, options: Arguments
) -> None:
    question = found.graph, table, found.x, found.y
    # The page shows the warnings.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        with found.attempt("estimate"):
            if found.unsettled and found.graph.kind in PATTERNS:
                found.possible = possible_effects(*question, chosen["method"], **options)
            elif found.estimand and found.estimand.strategy != "no_effect":
                found.estimate = estimate(found.graph, table, found.x, found.y, **chosen, **options)
        if found.estimate:
            with found.attempt("comparison"):
                _add_comparison(found, found.estimate, table, {**options, "diagnostics": False})


def _add_comparison(
    found: Findings, main: Estimate, table: pd.DataFrame, options: Arguments
) -> None:
    others: list[Estimate] = []
    same_set = {"adjust": main.estimand.adjustment, **options}
    for method in _OTHER_ESTIMATORS if main.estimand.strategy == "adjustment" else ():
        with suppress(DataError, QueryError):  # Each suits only some treatments.
            others.append(estimate(found.graph, table, found.x, found.y, method, **same_set))
    skipped: dict[str, str] = {}
    with found.attempt("other sets"):
        by_set = compare_estimates(
            found.graph, table, found.x, found.y, limit=_OTHER_SETS, **options
        )
        others, skipped = [*others, *by_set.estimates], dict(by_set.skipped)
        if len(by_set) + len(skipped) >= _OTHER_SETS:
            found.gaps["other sets"] = f"At most {_OTHER_SETS} other sets of each kind were tried."
    distinct = {(str(main.estimand), main.method): main}
    for each in others:
        # An estimator that takes the treatment as a dose may answer another question.
        if each.question != main.question:
            continue
        if _width(each) > _WIDEST * _width(main) > 0:
            skipped[str(each.estimand)] = f"its interval is over {_WIDEST} times as wide."
        else:
            distinct.setdefault((str(each.estimand), each.method), each)
    found.comparison = Comparison(tuple(distinct.values()), skipped)


def _width(found: Estimate) -> float:
    return found.interval[1] - found.interval[0] if found.interval else 0


def add_test(found: Findings, table: pd.DataFrame, options: Arguments) -> None:
    with found.attempt("test"):
        found.test = test_graph(found.graph, table, categorical=options.get("categorical") or None)


def add_edits(
    found: Findings, table: pd.DataFrame | None, chosen: Arguments, options: Arguments
) -> None:
    if found.estimand:
        usable = table is not None and "estimate" not in found.gaps
        with_data = {"data": table, "estimates": _REMEDIES, **options} if usable else {}
        if found.estimand.strategy == "adjustment":  # Missing values may have swayed the choice.
            chosen = {**chosen, "adjust": found.estimand.adjustment}
        with found.attempt("edits"):
            found.edits = edge_sensitivity(found.graph, x=found.x, y=found.y, **chosen, **with_data)


def add_libraries(
    found: Findings,
    table: pd.DataFrame | None,
    chosen: Arguments,
    options: Arguments,
    backends: Any,
    python: Any,
) -> None:
    if backends == []:
        return
    asked = {"x": found.x, "y": found.y, "backends": backends, "python": python}
    with found.attempt("libraries"):
        found.rows += crosscheck(found.graph, **asked).rows
    if table is None or not found.estimate or found.graph.kind not in CAUSAL:
        return
    contrast = ("treatment_value", "control_value", "outcome_value")
    with found.attempt("library estimates"):
        if len(table) > _MOST_ROWS_FOR_LIBRARIES:
            raise LimitError(
                "The libraries were not asked for estimates, which the page does for up to "
                f"{_MOST_ROWS_FOR_LIBRARIES:,} rows."
            )
        if (
            found.estimate.target != "average"
            or options.get("categorical")
            or any(options.get(name) is not None for name in contrast)
        ):
            raise QueryError(
                "The libraries were not asked for estimates, since they take no such options."
            )
        sets = {name: value for name, value in chosen.items() if name != "method"}
        found.rows += crosscheck(
            found.graph, "estimate", data=table, timeout=_SECONDS_FOR_AN_ESTIMATE, **asked, **sets
        ).rows
