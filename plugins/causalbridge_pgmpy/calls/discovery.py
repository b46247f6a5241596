"""pgmpy's PC, GES and tests of independence, on data and on exact answers."""

from collections.abc import Mapping
from typing import Any

from causalbridge import Graph, Knowledge, d_separated
from causalbridge.plugin import Name, Unsupported, fresh_name, handles, needs
from causalbridge.queries.dependence import IndependenceTest
from causalbridge.queries.discovery import GES, PC, Discovery, arrows, columns
from causalbridge.queries.oracle import OraclePC

TESTS = {"fisher-z": "FisherZ", "chi-square": "ChiSquare", "g-squared": "GSq"}
TEST_NAMES = {"fisher-z": "fisher_z", "chi-square": "chi_square", "g-squared": "g_sq"}
"""What its `ci_test=` calls them."""
_SCORES = {"gaussian-bic": "BICGauss", "discrete-bic": "BIC", "bdeu": "BDeu"}
_ORIENT_RULES = {
    "sepset": (None, "first"),
    "union": (None, "first"),
    "max-p": ("pvalue", "stronger"),
}
"""Its name for each rule, and the priority that comes with it."""


@handles(
    PC,
    "PC.fit",
    honours=("alpha", "test", "depth", "colliders", "separate_fixed", "priority", "knowledge"),
    note="it pools a pair's separating sets, and where colliders clash it keeps one",
)
def pc(table: Any, query: PC) -> Discovery:
    problem = query.problem(table)
    rule, priority = _ORIENT_RULES.get(query.colliders, (None, None))
    if priority is None or query.priority not in (priority, "ambiguous"):
        raise Unsupported(f"it has no {query.colliders} rule with priority {query.priority}")
    frame, test = _test(problem.data, problem.settings.test)
    settings = {"significance_level": query.alpha, "orient_rule": rule}
    return Discovery(_pc(frame, test, problem, query.depth, **settings))


@handles(OraclePC, "PC.fit", honours=("knowledge",))
def pc_on_oracle(graph: Graph, query: OraclePC, **settings: Any) -> Graph:
    import pandas as pd

    def independent(x: str, y: str, given: Any, **_: Any) -> bool:
        return d_separated(graph, names[x], names[y], [names[each] for each in given])

    problem = query.problem(graph)
    names = _names(problem.data)
    frame = pd.DataFrame([[0.0] * len(names), [1.0] * len(names)], columns=list(names))
    return _pc(frame, independent, problem, None, **settings)


def _as_enforced(graph: Graph, query: OraclePC) -> Mapping[str, Any]:
    _, forbidden = arrows(query.problem(graph))
    if not forbidden:
        raise Unsupported("with no forbidden edge it has nothing to enforce")
    return {"knowledge": Knowledge(forbidden=[*forbidden, *((b, a) for a, b in forbidden)])}


@handles(
    OraclePC,
    "PC(enforce_expert_knowledge=True).fit",
    definition=_as_enforced,
    note="a forbidden edge goes in both directions, and a required one is given no direction",
)
def pc_enforcing(graph: Graph, query: OraclePC) -> Graph:
    return pc_on_oracle(graph, query, enforce_expert_knowledge=True)


@handles(GES, "GES.fit", honours=("score", "penalty", "prior"))
def ges(table: Any, query: GES) -> Discovery:
    problem = query.problem(table)
    name = problem.settings.score
    if name not in _SCORES:
        raise Unsupported(f"it has no {name} score")
    if problem.settings.penalty != 1:
        raise Unsupported(f"it takes only penalty=1, not {problem.settings.penalty}")
    frame = _frame(problem.data, categories=name != "gaussian-bic")
    prior = {"equivalent_sample_size": query.prior} if name == "bdeu" else {}
    score = needs(f"pgmpy.structure_score:{_SCORES[name]}")(frame, **prior)
    found = needs("pgmpy.causal_discovery:GES")(scoring_method=score).fit(frame)
    return Discovery(_pattern(found.causal_graph_, problem.data))


@handles(IndependenceTest, "ci_tests", honours=("test", "categorical"))
def independence_test(table: Any, query: IndependenceTest) -> float:
    frame, test = _test(query.dataset(table)[0], query.chosen(table))
    x, y, *given = frame.columns
    return float(test.run_test(x, y, given)[1])


def _test(data: Any, name: Any) -> tuple[Any, Any]:
    if name not in TESTS:
        raise Unsupported(f"it has no test like {name}")
    frame = _frame(data, categories=name != "fisher-z")
    return frame, needs(f"pgmpy.ci_tests:{TESTS[name]}")(frame)


def _frame(data: Any, categories: bool) -> Any:
    import pandas as pd

    if data.incomplete:
        raise Unsupported("it takes no missing values")
    values = columns(data, categories)
    frame = pd.DataFrame({text: values[name] for text, name in _names(data).items()})
    return frame.astype("category" if categories else float)


def _names(data: Any) -> dict[str, Name]:
    """Each node by the name of its column. It takes no mix of text and integers."""
    taken = set(data.nodes)
    return {n if isinstance(n, str) else fresh_name(f"node{n}", taken): n for n in data.nodes}


def _pc(frame: Any, test: Any, problem: Any, depth: int | None, **settings: Any) -> Graph:
    text = {name: text for text, name in _names(problem.data).items()}
    required, forbidden = ([(text[a], text[b]) for a, b in pairs] for pairs in arrows(problem))
    tiers = [[text[name] for name in tier] for tier in problem.knowledge.tiers if tier]
    # It takes tiers only if every column has one. The forbidden edges say the same in any case.
    whole = len(tiers) > 1 and sum(map(len, tiers)) == frame.shape[1]
    knowledge = needs("pgmpy.causal_discovery:ExpertKnowledge")(
        forbidden, required, tiers if whole else None
    )
    search = needs("pgmpy.causal_discovery:PC")(
        variant="stable",
        ci_test=test,
        max_cond_vars=frame.shape[1] if depth is None else depth,
        expert_knowledge=knowledge,
        show_progress=False,
        **settings,
    )
    return _pattern(search.fit(frame).causal_graph_, problem.data)


def _pattern(pdag: Any, data: Any) -> Graph:
    names = _names(data)
    edges = {(names[a], "--" if pdag.has_edge(b, a) else "->", names[b]) for a, b in pdag.edges()}
    return Graph(edges, data.nodes)
