"""Discovery. The native engine runs the same search, and a difference is explained."""

from itertools import permutations
from typing import Any

import causalbridge as cb
from causalbridge.plugin import Claim, Unsupported, Watching, no_query, watches
from causalbridge.queries.dependence import IndependenceTest
from causalbridge.queries.discovery import FCI, GES, PC, DirectLiNGAM, Discovery, ICALiNGAM
from causalbridge.queries.oracle import OracleFCI, OraclePC
from causalbridge_causallearn.calls.discovery import PRIORITIES, TESTS

_SEARCHES, _OURS = "causallearn.search", "causalbridge_causallearn.dropin"
_TESTS = {theirs: ours for ours, theirs in TESTS.items() if ours != "kernel"}
_TESTS["mv_fisherz"] = "fisher-z"
_PRIORITIES = {theirs: ours for ours, theirs in PRIORITIES.items()}


def _table(data: Any, call: Any) -> Any:
    import numpy as np
    import pandas as pd

    names = getattr(call, "node_names", None)
    names = [f"X{k + 1}" for k in range(data.shape[1])] if names is None else list(names)
    return pd.DataFrame(np.asarray(data), columns=names)


def _testing(call: Any, test: Any, table: Any) -> dict[str, Any]:
    """The settings that `pc` and `fci` share."""
    if test not in _TESTS or call.kwargs.keys() - {"cache_path", "node_names"}:
        raise Unsupported("only Fisher-z, chi-square and G-squared, as they come, are compared")
    return {"alpha": call.alpha, "test": _TESTS[test], "knowledge": _knowledge(call, table)}


def _knowledge(call: Any, table: Any) -> cb.Knowledge | None:
    from causallearn.graph.GraphNode import GraphNode

    if not (known := call.background_knowledge):
        return None
    pairs = {pair: [*map(GraphNode, pair)] for pair in permutations(table.columns, 2)}
    return cb.Knowledge(
        [pair for pair, nodes in pairs.items() if known.is_required(*nodes)],
        [pair for pair, nodes in pairs.items() if known.is_forbidden(*nodes)],
    )


def _on_oracle(call: Any, table: Any, query: Any, kind: Any = None) -> Watching:
    """The true DAG numbers the columns first. Its other nodes are latent."""
    dag, names = call.kwargs["true_dag"], list(table.columns)
    truth = cb.Graph(list(dag.edges), list(dag), latents=set(dag) - set(range(len(names))))
    found = yield truth.rename(dict(enumerate(names)))
    marks = (found[0] if kind else found.G).graph
    asked = query(knowledge=_knowledge(call, table))
    yield Claim.of_graph(asked, lambda: cb.from_matrix(marks, "causal-learn", names, kind))


def _claim(query: Any, table: Any, matrix: Any, *how: Any) -> Claim:
    convention, *kind = how
    return Claim.of_graph(
        query, lambda: Discovery(cb.from_matrix(matrix, convention, list(table.columns), *kind))
    )


@watches(f"{_SEARCHES}.ConstraintBased.PC:pc", f"{_OURS}.pc:pc")
def pc(call: Any) -> Watching:
    usual = 3 if call.uc_rule else 2
    priority = _PRIORITIES.get(usual if call.uc_priority == -1 else call.uc_priority)
    if call.mvpc or not call.stable or call.uc_rule > 1 or priority is None:
        raise Unsupported("the native engine has no search with these settings")
    table, depth = _table(call.data, call), getattr(call, "max_k", None)
    if call.indep_test == "d_separation" and depth is None and not call.uc_rule:
        yield from _on_oracle(call, table, OraclePC)
        return
    settings = _testing(call, call.indep_test, table)
    found = yield table
    colliders = "max-p" if call.uc_rule else "union"
    query = PC(colliders=colliders, priority=priority, depth=depth, **settings)
    yield _claim(query, table, found.G.graph, "causal-learn")


@watches(f"{_SEARCHES}.ConstraintBased.FCI:fci", f"{_OURS}.fci:fci")
def fci(call: Any) -> Watching:
    if call.max_path_length != -1:
        raise Unsupported("the native engine has no search with these settings")
    table = _table(call.dataset, call)
    if call.independence_test_method == "d_separation" and call.depth < 0:
        yield from _on_oracle(call, table, OracleFCI, "pag")
        return
    settings = _testing(call, call.independence_test_method, table)
    found, _ = yield table
    query = FCI(colliders="union", depth=None if call.depth < 0 else call.depth, **settings)
    yield _claim(query, table, found.graph, "causal-learn", "pag")


@watches(f"{_SEARCHES}.ScoreBased.GES:ges", f"{_OURS}.ges:ges")
def ges(call: Any) -> Watching:
    if call.score_func != "local_score_BIC" or call.X is None:
        raise Unsupported("only its BIC on a table is compared")
    table = _table(call.X, call)
    found = yield table
    weight = getattr(call, "lambda_value", None) or (call.parameters or {}).get("lambda_value")
    # Before it had this parameter, its weight was that of a score on twice the scale.
    penalty = 2 * (weight or 0.5) if hasattr(call, "lambda_value") else weight or 2
    query = GES(score="gaussian-bic", penalty=penalty, max_parents=call.maxP, turning=False)
    yield _claim(query, table, found["G"].graph, "causal-learn")


@watches(
    f"{_SEARCHES}.FCMBased.lingam.direct_lingam:DirectLiNGAM.fit",
    f"{_SEARCHES}.FCMBased.lingam.ica_lingam:ICALiNGAM.fit",
    f"{_OURS}.lingam:DirectLiNGAM.fit",
    f"{_OURS}.lingam:ICALiNGAM.fit",
)
def lingam(call: Any) -> Watching:
    model, table = call.self, _table(call.X, call)
    direct = hasattr(model, "_measure")
    if direct and (model._Aknw is not None or model._measure != "pwling"):
        raise Unsupported("only its default measure, with no prior knowledge, is compared")
    yield table
    query = DirectLiNGAM() if direct else ICALiNGAM()
    yield _claim(query, table, model.adjacency_matrix_, "lingam")


@watches(
    *(f"causallearn.utils.cit:{c}.__call__" for c in ("FisherZ", "MV_FisherZ", "Chisq_or_Gsq"))
)
def independence_test(call: Any) -> Watching:
    import pandas as pd

    places = [call.X, call.Y, *(() if call.condition_set is None else call.condition_set)]
    x, y, *given = names = [f"X{k + 1}" for k in places]
    p_value = yield pd.DataFrame(call.self.data[:, places], columns=names)
    test = _TESTS[call.self.method]
    counted = None if test == "fisher-z" else names
    yield Claim(
        IndependenceTest(x, y, given, test=test, categorical=counted), float(p_value), "CIT"
    )


@watches(
    "causallearn.utils.cit:KCI.__call__",
    "causallearn.utils.TXT2GeneralGraph:txt2generalgraph",
    f"{_SEARCHES}.ConstraintBased.CDNOD:cdnod",
    f"{_SEARCHES}.PermutationBased.GRaSP:grasp",
    f"{_SEARCHES}.PermutationBased.BOSS:boss",
    f"{_SEARCHES}.ScoreBased.ExactSearch:bic_exact_search",
    f"{_SEARCHES}.FCMBased.ANM.ANM:ANM.cause_or_effect",
    f"{_SEARCHES}.FCMBased.PNL.PNL:PNL.cause_or_effect",
    f"{_SEARCHES}.FCMBased.lingam.var_lingam:VARLiNGAM.fit",
    f"{_SEARCHES}.FCMBased.lingam.rcd:RCD.fit",
)
def others(call: Any) -> Watching:
    yield from no_query(call)
