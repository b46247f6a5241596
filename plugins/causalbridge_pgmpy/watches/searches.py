"""Discovery, in both of pgmpy's styles. The native engine runs the same search."""

from typing import Any

import causalbridge as cb
from causalbridge.plugin import Claim, Unsupported, Watching, watches
from causalbridge.queries.discovery import GES, PC, Discovery
from causalbridge_pgmpy.calls.discovery import TEST_NAMES
from causalbridge_pgmpy.graphs import from_library

_OURS = "causalbridge_pgmpy.dropin"
_TESTS = {"pearsonr": "fisher-z"} | {theirs: ours for ours, theirs in TEST_NAMES.items()}
_SCORES = {"bic-g": "gaussian-bic", "bic-d": "discrete-bic"}


@watches(
    "pgmpy.causal_discovery._base:_BaseCausalDiscovery.fit",
    "pgmpy.causal_discovery._base:_ConstraintMixin.fit",
    f"{_OURS}.discovery:PC.fit",
    f"{_OURS}.discovery:GES.fit",
)
def fit(call: Any) -> Watching:
    method = _method(call.self)
    query = _query(method, vars(call.self), call.X)
    yield call.X
    yield _claim(query, call.self.causal_graph_, call.X)._replace(call=f"{method}.fit")


@watches(
    "pgmpy.estimators.PC:PC.estimate",
    "pgmpy.estimators.GES:GES.estimate",
    f"{_OURS}.estimators:PC.estimate",
    f"{_OURS}.estimators:GES.estimate",
)
def estimate(call: Any) -> Watching:
    query = _query(_method(call.self), vars(call), call.self.data)
    found = yield call.self.data
    yield _claim(query, found, call.self.data)


def _method(search: Any) -> str:
    """The library's own class, of which the program may have made a subclass."""
    theirs = ("pgmpy.", _OURS)
    return next(c.__name__ for c in type(search).__mro__ if c.__module__.startswith(theirs))


def _query(method: str, options: dict[str, Any], data: Any) -> PC | GES:
    if method not in ("PC", "GES"):
        raise Unsupported(f"causalbridge has no query for {method}")
    if not hasattr(data, "columns") or options.get("return_type") == "skeleton":
        raise Unsupported("only a whole graph from a DataFrame is compared")
    if options.get("expert_knowledge") or options.get("variant") == "orig":
        raise Unsupported("the native engine has no search with these settings")
    if method == "GES":
        return GES(score=_ours(_SCORES, options["scoring_method"], data, "bic-g", "bic-d"))
    by_p_value = options.get("orient_rule") == "pvalue"
    return PC(
        alpha=options["significance_level"],
        test=_ours(_TESTS, options["ci_test"], data, "pearsonr", "chi_square"),
        depth=options["max_cond_vars"],
        colliders="max-p" if by_p_value else "union",
        priority="stronger" if by_p_value else "first",
    )


def _ours(names: dict[str, str], name: Any, data: Any, continuous: str, discrete: str) -> str:
    if name is None:
        # pgmpy's own function for this would add lines to the program's log.
        numeric = {dtype.kind in "biuf" for dtype in data.dtypes}
        name = None if len(numeric) > 1 else continuous if True in numeric else discrete
    if not isinstance(name, str) or name.lower() not in names:
        raise Unsupported(f"only these are compared: {', '.join(names)}")
    return names[name.lower()]


def _claim(query: PC | GES, found: Any, data: Any) -> Claim:
    def pattern() -> Discovery:
        graph = cb.graph(from_library(found), nodes=list(data.columns))
        # Asked for a DAG, it picks a member of the class that it found.
        return Discovery(cb.cpdag(graph) if type(found).__name__ == "DAG" else graph)

    return Claim.of_graph(query, pattern)
