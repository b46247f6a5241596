"""How `migrate` updates code for causal-learn 0.1.3. Nothing here imports causal-learn."""

from causalbridge.plugin import CallRule, CallSite, Rules

_GES = "causallearn.search.ScoreBased.GES.ges"
_HELPER = "causallearn.utils.PCUtils.Helper"
_TO_PYDOT = "causallearn.utils.GraphUtils.GraphUtils.to_pydot"


def _has_default_penalty(site: CallSite) -> bool:
    score = site.literal("score_func", "local_score_BIC")
    is_recent = "lambda_value" in site or "cov" in site
    return score in (..., "local_score_BIC", "local_score_BIC_from_cov") and not is_recent


RULES = Rules(
    "causallearn",
    moved={f"{_HELPER}.get_indx_complete_rows": f"{_HELPER}.get_index_complete_rows"},
    calls=[
        # The old score was n log(v) + 2 k log(n). The new one is -1/2 of n log(v) + 2 λ k log(n).
        CallRule(
            _GES,
            "GES's BIC penalty is now half the old one, so it can find more edges, and its score "
            "has the opposite sign. Pass lambda_value=1 for the old penalty, or 0.5 for the new.",
            "X score_func maxP parameters node_names",
            needs=f"{_GES}(lambda_value)",
            when=_has_default_penalty,
        ),
        CallRule(
            [f"causallearn.score.LocalScoreFunction.local_score_BIC{s}" for s in ("", "_from_cov")],
            "This score is now -1/2 of the old one, plus a constant: higher is better. "
            "Halve any lambda_value, and turn your comparisons round.",
            needs=f"{_GES}(lambda_value)",
        ),
        CallRule(
            "causallearn.search.PermutationBased.GRaSP.grasp",
            "grasp() has no maxP, and its fourth argument is now parameters. Leave maxP out.",
            "X score_func depth",
            needs="not causallearn.search.PermutationBased.GRaSP.grasp(maxP)",
            when=["maxP"],
        ),
        CallRule(
            _TO_PYDOT,
            "The fourth argument of to_pydot() is now colors. Pass title= by keyword.",
            "G edges labels title dpi",
            needs=f"{_TO_PYDOT}(colors)",
            when=lambda site: isinstance(site.literal("title"), str),
            edit=lambda site: site.by_keyword("title"),
        ),
    ],
    dropins={
        "causallearn.search.ConstraintBased.PC.pc": "causalbridge_causallearn.pc",
        "causallearn.search.ConstraintBased.FCI.fci": "causalbridge_causallearn.fci",
        _GES: "causalbridge_causallearn.ges",
        "causallearn.search.FCMBased.lingam.ICALiNGAM": "causalbridge_causallearn.ICALiNGAM",
        "causallearn.search.FCMBased.lingam.DirectLiNGAM": "causalbridge_causallearn.DirectLiNGAM",
    },
)
