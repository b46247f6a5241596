"""Structure search and its scores."""

import ast

from causalbridge.plugin import CallRule, CallSite, Succession, Unsafe
from causalbridge_pgmpy.rules.models import members
from causalbridge_pgmpy.rules.statistics import name_the_test

_OLD, _NEW = "pgmpy.estimators", "pgmpy.causal_discovery"
_PC, _CLIMB, _GES = f"{_OLD}.PC", f"{_OLD}.HillClimbSearch", f"{_OLD}.GES"
_RENAMED = {
    "K2Score": "K2",
    "BDeuScore": "BDeu",
    "BDsScore": "BDs",
    "BicScore": "BIC",
    "AICScore": "AIC",
}
_CLASS_OF_TEXT = {old.lower(): new for old, new in _RENAMED.items()}
_TEXTS = {
    "k2score": "k2",
    "bdeuscore": "bdeu",
    "bdsscore": "bds",
    "bicscore": "bic-d",
    "aicscore": "aic-d",
}
_SCORES = {
    f"{_OLD}.{old}": f"pgmpy.structure_score.{new}"
    for old, new in [
        *_RENAMED.items(),
        *((name, name) for name in _RENAMED.values()),
        *((f"{a}{b}Gauss",) * 2 for a in ("AIC", "BIC", "LogLikelihood") for b in ("", "Cond")),
    ]
}
_LISTS = {
    "black_list": "forbidden_edges",
    "white_list": "search_space",
    "fixed_edges": "required_edges",
}
_PC_DEFAULTS = {"variant": '"stable"', "ci_test": '"chi_square"', "return_type": '"dag"'}
_SEARCH = "$callee($**).fit($data).causal_graph_"


def _require_known_score(site: CallSite) -> None:
    is_known = site.path("scoring_method").removesuffix("()") in _SCORES
    if site.literal("scoring_method") is ... and not is_known:
        raise Unsafe("What scoring_method is cannot be told.")


def _gather_lists(site: CallSite) -> None:
    # ExpertKnowledge also takes a barred edge out of the graph that the search starts from.
    given = {name for name in site.arguments if site.literal(name) is not None}
    if {"white_list", "fixed_edges"} <= given:
        raise Unsafe("Add the fixed edges to search_space, or they are dropped.")
    if "start_dag" in given and given & {"black_list", "white_list"}:
        raise Unsafe("Edges of start_dag that the lists bar would now be dropped.")
    site.fold("expert_knowledge", f"{_NEW}.ExpertKnowledge", _LISTS)


def _climb_to_a_dag(site: CallSite) -> None:
    _gather_lists(site)
    _require_known_score(site)
    site["return_type"] = site.fill('"dag"')


def _data_of(search: str) -> str | None:
    """Code for a search's data that calls nothing a second time."""
    if "(" not in search:
        return f"{search}.data"
    match ast.parse(f"({search})", mode="eval").body:
        case ast.Call(ast.Name("HillClimbSearch"), [data], []) | ast.Call(
            ast.Name("HillClimbSearch"), [], [ast.keyword("data", data)]
        ) if "(" not in (code := ast.unparse(data)):
            return code
    return None


def _score_as_object(site: CallSite) -> None:
    _gather_lists(site)
    if "scoring_method" not in site and site.era == "unknown":
        site.notes.append("If this call was written for pgmpy 0.1, pass scoring_method=K2(data).")
    # By name, the deprecated search refuses a discrete score on columns of integers.
    text = str(site.literal("scoring_method", "k2score" if site.era == "old" else "")).lower()
    name = _CLASS_OF_TEXT.get(text)
    if name and (data := _data_of(site.receiver)):
        site["scoring_method"] = f"{site.local_name(f'{_OLD}.{name}')}({data})"
    elif name:
        site["scoring_method"] = site.fill(f'"{_TEXTS[text]}"')
        site.notes.append(f"If the columns are numbers, pass scoring_method={name}(data).")
    elif site.literal("scoring_method") is ... and not site.path("scoring_method"):
        site.notes.append(
            'If scoring_method is a name such as "bicscore" or "k2score", pass BIC(data) or '
            "K2(data) from pgmpy.estimators instead."
        )


def _score_by_k2(site: CallSite) -> None:
    if site.era != "old" or site.is_call("data") or "state_names" in site:
        raise Unsafe("")
    site["scoring_method"] = site.fill(f"{{{_OLD}.K2}}($data)")


def _depth_by_keyword(site: CallSite) -> None:
    depth = site.arguments.get("max_cond_vars")
    if depth and depth.positional and site.literal("max_cond_vars") is ... and site.era != "old":
        raise Unsafe("")
    site.by_keyword("max_cond_vars")


def _pc_to_a_graph(site: CallSite) -> None:
    if site.literal("return_type") in (..., "skeleton"):
        raise Unsafe("The new PC keeps its skeleton in skeleton_ and separating_sets_.")
    name_the_test(site)


def _parents_as_tuple(site: CallSite) -> None:
    code = site["parents"]
    if not code.startswith(("tuple(", "(")):
        site["parents"] = "()" if code == "[]" else site.fill("tuple($parents)")


OLD_SCORES = [f"{_OLD}.{old}" for old in _RENAMED]
MOVED = {
    **{f"{_OLD}.{old}": f"{_OLD}.{new}" for old, new in _RENAMED.items()},
    f"{_OLD}.ExpertKnowledge": f"{_NEW}.ExpertKnowledge",
}

CALLS = [
    CallRule(
        f"{_CLIMB}().estimate",
        "black_list, white_list and fixed_edges became expert_knowledge=ExpertKnowledge(...), and "
        "the default score is no longer K2.",
        "scoring_method start_dag",
        needs=f"{_CLIMB}.estimate(expert_knowledge)",
        signs=list(_LISTS),
        edit=_score_as_object,
    ),
    CallRule(
        _CLIMB,
        "scoring_method is an argument of estimate(). Move it there.",
        "data",
        when=["scoring_method"],
    ),
    CallRule(
        f"{_PC}().estimate",
        'The defaults were variant="stable", ci_test="chi_square" and return_type="dag", and the '
        "third argument was max_cond_vars. Pass them by keyword.",
        "variant ci_test max_cond_vars return_type significance_level",
        needs=f"{_PC}.estimate(expert_knowledge)",
        when=lambda site: not isinstance(site.literal("max_cond_vars"), str),  # A return_type.
        defaults=_PC_DEFAULTS,
        edit=_depth_by_keyword,
    ),
    CallRule(
        [f"{_PC}().skeleton_to_pdag", f"{_PC}.skeleton_to_pdag"],
        "skeleton_to_pdag() is gone. Call orient_colliders() with the same arguments, and "
        "apply_meeks_rules() on its result.",
        needs=f"not {_PC}.skeleton_to_pdag",
    ),
    CallRule(
        f"{_OLD}.ExhaustiveSearch",
        "The default score is no longer K2. For the old one, pass scoring_method=K2(data).",
        "data scoring_method use_cache",
        needs=f"{_OLD}.K2",
        when=lambda site: "scoring_method" not in site and site.era != "recent",
        edit=_score_by_k2,
    ),
]

_CHANGE = (
    "The searches and scores of pgmpy.estimators are deprecated for those of "
    "pgmpy.causal_discovery and pgmpy.structure_score."
)
_DIFFERS = "The new searches refuse missing values and can find another graph."
SEARCHES = Succession(
    {**{old: old.replace(_OLD, _NEW) for old in (_PC, _CLIMB, _GES)}, **_SCORES},
    [
        CallRule([_PC, _CLIMB, _GES], _CHANGE, "data", deferred=True, differs=_DIFFERS),
        CallRule(
            list(_SCORES),
            _CHANGE,
            "data equivalent_sample_size",
            only="data equivalent_sample_size state_names",
        ),
        CallRule(members(_SCORES, "score"), _CHANGE, "model", only="model"),
        CallRule(
            members(_SCORES, "local_score"), _CHANGE, "variable parents", edit=_parents_as_tuple
        ),
        CallRule(
            f"{_CLIMB}().estimate",
            _CHANGE,
            "scoring_method start_dag",
            drop=["use_cache"],
            defaults={"scoring_method": '"k2"'},
            values={"scoring_method": _TEXTS},
            signs=list(_LISTS),
            edit=_climb_to_a_dag,
            only="data scoring_method start_dag tabu_length max_indegree expert_knowledge "
            "return_type epsilon max_iter show_progress",
            becomes=_SEARCH,
        ),
        CallRule(
            f"{_PC}().estimate",
            _CHANGE,
            "variant ci_test",
            defaults=_PC_DEFAULTS,
            edit=_pc_to_a_graph,
            only="data variant ci_test return_type significance_level max_cond_vars "
            "expert_knowledge enforce_expert_knowledge n_jobs show_progress",
            becomes=_SEARCH,
        ),
        CallRule(
            f"{_GES}().estimate",
            _CHANGE,
            "scoring_method",
            drop=["use_cache"],
            edit=_require_known_score,
            only="data scoring_method min_improvement",
            becomes=_SEARCH,
        ),
    ],
    f"{_CHANGE} This file keeps them, and they still work.",
    blockers=[f"{_OLD}.{name}" for name in ("ExhaustiveSearch", "MmhcEstimator", "ScoreCache")],
)
