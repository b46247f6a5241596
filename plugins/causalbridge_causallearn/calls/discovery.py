"""causal-learn's searches and tests. It knows columns by place, so the names go back on after."""

from collections.abc import Mapping
from dataclasses import replace
from inspect import signature
from typing import Any

from causalbridge import Graph, Knowledge, from_matrix
from causalbridge.plugin import Unsupported, handles, needs
from causalbridge.queries.dependence import AdditiveNoise, Direction, IndependenceTest
from causalbridge.queries.discovery import (
    FCI,
    GES,
    PC,
    DirectLiNGAM,
    Discovery,
    ICALiNGAM,
    arrows,
    columns,
)
from causalbridge.queries.oracle import OracleFCI, OraclePC

TESTS = {"fisher-z": "fisherz", "chi-square": "chisq", "g-squared": "gsq", "kernel": "kci"}
_SCORES = {"gaussian-bic": "local_score_BIC", "bdeu": "local_score_BDeu"}
_RULES = {"sepset": 0, "union": 0, "max-p": 1}
PRIORITIES = {"last": 0, "first": 2, "stronger": 3}
_SEARCHES = "causallearn.search"
_PC = f"{_SEARCHES}.ConstraintBased.PC:pc"


@handles(
    PC,
    "pc",
    honours=("alpha", "test", "depth", "colliders", "separate_fixed", "priority", "knowledge"),
    note="it pools a pair's separating sets, and where colliders clash it keeps one",
)
def pc(table: Any, query: PC) -> Discovery:
    problem = query.problem(table)
    if query.colliders not in _RULES:
        raise Unsupported(f"it has no {query.colliders} rule")
    matrix, test = _test(problem.data, problem.settings.test)
    usual = PRIORITIES["stronger" if query.colliders == "max-p" else "first"]
    settings = {
        "uc_rule": _RULES[query.colliders],
        "uc_priority": PRIORITIES.get(query.priority, usual),
    }
    if query.depth is not None:
        # An older one hands any keyword that it does not know to the test, which drops it.
        if "max_k" not in signature(needs(_PC)).parameters:
            raise Unsupported("this version has no option like depth=")
        settings["max_k"] = query.depth
    return Discovery(_pc(matrix, test, problem, **settings))


def _required_only_orient(graph: Graph, query: OraclePC) -> Mapping[str, Any]:
    known: Knowledge = query.problem(graph).knowledge
    joined = {frozenset(edge[::2]) for edge in graph.edges}
    kept = tuple(pair for pair in known.required if set(pair) in joined)
    return {"knowledge": replace(known, required=kept)}


@handles(
    OraclePC,
    "pc",
    definition=_required_only_orient,
    note="a required edge is directed if the tests keep it, and is not added",
)
def pc_on_oracle(graph: Graph, query: OraclePC) -> Graph:
    problem = query.problem(graph)
    matrix, truth = _oracle(graph, problem)
    return _pc(matrix, "d_separation", problem, true_dag=truth)


@handles(
    FCI,
    "fci",
    honours=("alpha", "test", "depth", "colliders", "separate_fixed", "knowledge"),
    note="it finds colliders by pooling a pair's separating sets",
)
def fci(table: Any, query: FCI) -> Discovery:
    problem = query.problem(table)
    if _RULES.get(query.colliders) != 0:
        raise Unsupported(f"it has no {query.colliders} rule")
    depth = -1 if query.depth is None else query.depth
    return Discovery(_fci(*_test(problem.data, problem.settings.test), problem, depth=depth))


@handles(OracleFCI, "fci", honours=("knowledge",))
def fci_on_oracle(graph: Graph, query: OracleFCI) -> Graph:
    problem = query.problem(graph)
    matrix, truth = _oracle(graph, problem)
    return _fci(matrix, "d_separation", problem, true_dag=truth)


@handles(
    GES,
    "ges",
    honours=("score", "penalty", "max_parents", "turning"),
    note="it turns no edges, and its BDeu adds a prior over structures",
)
def ges(table: Any, query: GES) -> Discovery:
    problem = query.problem(table)
    name = problem.settings.score
    if name not in _SCORES:
        raise Unsupported(f"it has no {name} score")
    search, penalty = needs(f"{_SEARCHES}.ScoreBased.GES:ges"), problem.settings.penalty
    weighs = name == "gaussian-bic" and "lambda_value" in signature(search).parameters
    if name == "gaussian-bic" and not weighs and penalty != 2:
        raise Unsupported("this version takes only penalty=2")
    record = search(
        _matrix(problem.data, categories=name == "bdeu"),
        _SCORES[name],
        # Left to itself, an older one allows half of the columns.
        len(problem.data.nodes) if query.max_parents is None else query.max_parents,
        **({"lambda_value": penalty / 2} if weighs and penalty is not None else {}),
    )
    return Discovery(from_matrix(record["G"].graph, "causal-learn", problem.data.nodes))


@handles(ICALiNGAM, "ICALiNGAM.fit", honours=("alpha", "seed"))
def ica_lingam(table: Any, query: ICALiNGAM) -> Discovery:
    return _lingam("ICALiNGAM", query.problem(table), random_state=query.seed)


@handles(DirectLiNGAM, "DirectLiNGAM.fit", honours=("alpha", "knowledge"))
def direct_lingam(table: Any, query: DirectLiNGAM) -> Discovery:
    import numpy as np

    problem = query.problem(table)
    known, nodes = problem.knowledge, problem.data.nodes
    if known.required or known.forbidden or known.forbid_within or known.next_only:
        raise Unsupported("its knowledge is about paths, so of ours it takes only tiers")
    barred = set(arrows(problem)[1])
    paths = np.array([[0 if (a, b) in barred else -1 for a in nodes] for b in nodes])
    return _lingam("DirectLiNGAM", problem, prior_knowledge=paths if barred else None)


@handles(AdditiveNoise, "ANM.cause_or_effect", honours=("alpha",))
def additive_noise(table: Any, query: AdditiveNoise) -> Direction:
    pair = _matrix(query.dataset(table)[0], categories=False)
    model = needs(f"{_SEARCHES}.FCMBased.ANM.ANM:ANM")()
    return query.given_p_values(*model.cause_or_effect(pair[:, :1], pair[:, 1:]))


@handles(IndependenceTest, "CIT", honours=("test", "categorical"))
def independence_test(table: Any, query: IndependenceTest) -> float:
    matrix, test = _test(query.dataset(table)[0], query.chosen(table))
    return float(needs("causallearn.utils.cit:CIT")(matrix, test)(0, 1, range(2, matrix.shape[1])))


def _matrix(data: Any, categories: bool, gaps: bool = False) -> Any:
    import numpy as np

    if data.incomplete and not gaps:
        raise Unsupported("this call takes no missing values")
    return np.column_stack(list(columns(data, categories).values())).astype(float)


def _test(data: Any, name: Any) -> tuple[Any, str]:
    if name not in TESTS or (name == "kernel" and data.text):
        raise Unsupported(f"it has no test like {name} for these columns")
    if name == "fisher-z" and data.incomplete:
        return _matrix(data, categories=False, gaps=True), "mv_fisherz"
    return _matrix(data, categories=name in ("chi-square", "g-squared")), TESTS[name]


def _oracle(graph: Graph, problem: Any) -> tuple[Any, Any]:
    """Data of the right width, and the DAG with the observed nodes numbered first."""
    import networkx as nx
    import numpy as np

    observed = problem.data.nodes
    place = {name: k for k, name in enumerate(dict.fromkeys([*observed, *graph.nodes]))}
    truth = nx.DiGraph([(place[a], place[b]) for a, _, b in graph.edges])
    truth.add_nodes_from(place.values())
    return np.zeros((len(observed), len(observed))), truth


def _knowledge(problem: Any) -> Any:
    if not problem.knowledge:
        return None
    known = needs("causallearn.utils.PCUtils.BackgroundKnowledge:BackgroundKnowledge")()
    make = needs("causallearn.graph.GraphNode:GraphNode")
    node = {name: make(f"X{k + 1}") for k, name in enumerate(problem.data.nodes)}
    required, forbidden = arrows(problem)
    for a, b in required:
        known.add_required_by_node(node[a], node[b])
    for a, b in forbidden:
        known.add_forbidden_by_node(node[a], node[b])
    return known


def _pc(matrix: Any, test: str, problem: Any, **settings: Any) -> Graph:
    found = needs(_PC)(
        matrix,
        problem.settings.alpha,
        test,
        background_knowledge=_knowledge(problem),
        show_progress=False,
        **settings,
    )
    return from_matrix(found.G.graph, "causal-learn", problem.data.nodes)


def _fci(matrix: Any, test: str, problem: Any, **settings: Any) -> Graph:
    found, _ = needs(f"{_SEARCHES}.ConstraintBased.FCI:fci")(
        matrix,
        test,
        problem.settings.alpha,
        background_knowledge=_knowledge(problem),
        show_progress=False,
        **settings,
    )
    return from_matrix(found.graph, "causal-learn", problem.data.nodes, "pag")


def _lingam(estimator: str, problem: Any, **settings: Any) -> Discovery:
    nodes = problem.data.nodes
    model = needs(f"{_SEARCHES}.FCMBased.lingam:{estimator}")(**settings)
    weights = model.fit(_matrix(problem.data, categories=False)).adjacency_matrix_
    return Discovery(
        from_matrix(weights, "lingam", nodes),
        order=tuple(nodes[place] for place in model.causal_order_),
        weights={
            (nodes[a], nodes[b]): weights[b, a] for b, a in zip(*weights.nonzero(), strict=True)
        },
    )
