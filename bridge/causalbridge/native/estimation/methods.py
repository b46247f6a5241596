"""The estimators by name, and the choice among them."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from causalbridge.errors import QueryError, require_choice
from causalbridge.native.estimation import arms, instrumental, mediated, plug_in, regression
from causalbridge.native.estimation.estimand import Strategy
from causalbridge.native.estimation.problem import Fit, Problem


class Method(NamedTuple):
    strategy: Strategy
    summary: str
    fit: Callable[[Problem], Fit]
    needs_arms: bool = False
    learners: tuple[str, ...] = ()


def _doubly_robust(problem: Problem) -> Fit:
    return (arms.doubly_robust if problem.contrast.has_arms else regression.dose_response)(problem)


METHODS = {
    "doubly_robust": Method(
        "adjustment",
        "flexible models of both the outcome and the treatment",
        _doubly_robust,
        learners=("outcome", "treatment"),
    ),
    "stratification": Method(
        "adjustment", "comparison within strata", arms.stratification, True, ("treatment",)
    ),
    "regression": Method(
        "adjustment",
        "the g-formula on a model of the outcome",
        regression.regression,
        False,
        ("outcome",),
    ),
    "linear": Method("adjustment", "ordinary least squares", regression.linear),
    "weighting": Method(
        "adjustment", "inverse-probability weighting", arms.weighting, True, ("treatment",)
    ),
    "matching": Method(
        "adjustment",
        "nearest propensity, corrected by regression",
        arms.matching,
        True,
        ("treatment",),
    ),
    "frontdoor": Method(
        "frontdoor", "the frontdoor formula on flexible models", mediated.frontdoor
    ),
    "plug_in": Method("formula", "the formula on counts or fitted models", plug_in.plug_in),
    "simulation": Method("formula", "the formula on fitted models", plug_in.simulation),
    "instrument": Method(
        "instrument",
        "two-stage least squares, flexible in any covariates",
        instrumental.flexible_two_stage,
    ),
    "2sls": Method("instrument", "two-stage least squares", instrumental.two_stage),
    "none": Method("no_effect", "nothing is estimated", lambda _: Fit(0.0, 0.0, "")),
}
_ALIASES = {
    **dict.fromkeys(["aipw", "dr", "dml", "double_ml"], "doubly_robust"),
    **dict.fromkeys(["ols", "linear_regression"], "linear"),
    **dict.fromkeys(["ipw", "iptw"], "weighting"),
    **dict.fromkeys(["iv", "instruments", "instrumental_variable"], "instrument"),
    **dict.fromkeys(["id", "formula", "plugin"], "plug_in"),
    "g_formula": "regression",
    "tsls": "2sls",
    "front_door": "frontdoor",
    "backdoor": "adjustment",
}
_DEFAULTS = {
    "no_effect": "none",
    "adjustment": "doubly_robust",
    "frontdoor": "frontdoor",
    "formula": "plug_in",
    "instrument": "instrument",
}


def parse_method(method: str | None) -> tuple[Strategy | None, str | None]:
    """The strategy and the estimator that `method` asks for. Either may be left open."""
    name = (
        "auto"
        if method is None
        else str(method).strip().lower().replace("-", "_").replace(" ", "_")
    )
    name = _ALIASES.get(name, name)
    require_choice("method", name, ["auto", "adjustment", *(m for m in METHODS if m != "none")])
    if name in METHODS:
        return METHODS[name].strategy, name
    return ("adjustment" if name == "adjustment" else None), None


def choose_method(problem: Problem, asked: str | None) -> tuple[str, str]:
    """The estimator's name, and why it is used."""
    strategy, contrast = problem.estimand.strategy, problem.contrast
    learners = {"outcome": problem.outcome_learner, "treatment": problem.treatment_learner}
    given = [role for role, learner in learners.items() if learner is not None]
    if strategy == "no_effect":
        return "none", METHODS["none"].summary
    if not (asked or given) and strategy == "adjustment" and contrast.has_arms:
        if not problem.estimand.adjustment:
            return "stratification", "with nothing to adjust for, the difference in means"
        if arms.exact_strata(problem, least=5) is not None:
            return "stratification", "every stratum holds both arms, so no model is needed"
    name = asked or _DEFAULTS[strategy]
    method = METHODS[name]
    for role in given:
        if role not in method.learners:
            raise QueryError(f"The method {name!r} takes no {role} learner. Leave it out.")
    if method.needs_arms and not contrast.has_arms:
        raise QueryError(
            f"The method {name!r} compares groups of rows, but {', '.join(map(repr, contrast.x))} "
            "is taken as a dose. Use 'doubly_robust' or 'regression', or name two of its values."
        )
    if strategy == "formula" and contrast.target != "average":
        raise QueryError("An ID formula gives only the average effect. Leave the target out.")
    robust = ", so that one may be wrong" if name == "doubly_robust" and contrast.has_arms else ""
    return name, method.summary + robust
