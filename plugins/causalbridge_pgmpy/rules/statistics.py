"""Tests of independence, and metrics of a model's fit."""

from functools import partial

from causalbridge.plugin import CallRule, CallSite, Unsafe

_OLD = "pgmpy.estimators.CITests"
_TESTS = {
    "chi_square": "{pgmpy.ci_tests.ChiSquare}($data)",
    "g_sq": "{pgmpy.ci_tests.GSq}($data)",
    "log_likelihood": "{pgmpy.ci_tests.LogLikelihood}($data)",
    "modified_log_likelihood": "{pgmpy.ci_tests.ModifiedLogLikelihood}($data)",
    "pearsonr": "{pgmpy.ci_tests.Pearsonr}($data)",
    "cressie_read": '{pgmpy.ci_tests.PowerDivergence}($data, lambda_="cressie-read")',
    "freeman_tuckey": '{pgmpy.ci_tests.PowerDivergence}($data, lambda_="freeman-tukey")',
    "neyman": '{pgmpy.ci_tests.PowerDivergence}($data, lambda_="neyman")',
}
_PEARSON = (
    "Pearson's test now fits an intercept and counts the given variables in its degrees of "
    "freedom, so its answers can differ from the old ones, above all on uncentred data."
)


def name_the_test(site: CallSite) -> None:
    """Give ``ci_test`` as the new classes take it."""
    name = site.path("ci_test").removeprefix(f"{_OLD}.") or site.literal("ci_test")
    if name == "pearsonr":
        site.notes.append(_PEARSON)
    if name is ...:
        raise Unsafe("What ci_test is cannot be told, and a function now gets other arguments.")
    if "lambda_" in _TESTS.get(str(name), ""):  # These have no name of their own now.
        if site.is_call("data"):
            raise Unsafe("Its data would be computed twice. Put them in a variable.")
        site["ci_test"] = site.fill(_TESTS[str(name)])
    elif site.path("ci_test").startswith(_OLD):
        site["ci_test"] = site.fill(f'"{name}"')


def _run_test(name: str, site: CallSite) -> None:
    boolean = site.literal("boolean", True)
    site.arguments.pop("boolean", None)
    if boolean is True:
        site.template = f"{_TESTS[name]}.is_independent($*)"
    elif boolean is False and name == "pearsonr":
        site.arguments.pop("significance_level", None)
        site.template = f"{_TESTS[name]}.run_test($*)"
    else:
        raise Unsafe("Its run_test(X, Y, Z) gives (statistic, p), and leaves the third in dof_.")


def _with_chi_square(site: CallSite) -> None:
    if "ci_test" not in site:
        site["ci_test"] = site.fill('"chi_square"')
    name_the_test(site)


def _with_bic(site: CallSite) -> None:
    if "scoring_method" not in site and site.era == "unknown":
        raise Unsafe('Pass the default that it meant: "bic-d" for pgmpy 0.1, "bic-g" for 1.0.')
    if "scoring_method" not in site and site.era == "recent":
        site["scoring_method"] = site.fill('"bic-g"')
    elif site.literal("scoring_method", "bic") == "bic":
        site["scoring_method"] = site.fill('"bic-d"')
    elif site.literal("scoring_method") is ...:
        site.notes.append('If scoring_method can be "bic", write "bic-d" for it.')


_METRICS = [
    (
        "correlation_score",
        "CorrelationScore",
        "test significance_level score return_summary",
        _with_chi_square,
    ),
    ("structure_score", "StructureScore", "scoring_method", _with_bic),
    ("fisher_c", "FisherC", "ci_test show_progress", name_the_test),
    ("implied_cis", "ImpliedCIs", "ci_test show_progress", name_the_test),
]
_LIKELIHOOD = 'StructureScore("ll-d").evaluate(data, model) is the likelihood after refitting.'
GONE = {
    **{f"pgmpy.metrics.{old}": f"Use pgmpy.metrics.{new}." for old, new, _, _ in _METRICS},
    **{f"{_OLD}.{name}": "Use a class of pgmpy.ci_tests." for name in _TESTS},
    "pgmpy.metrics.log_likelihood_score": _LIKELIHOOD,
    "pgmpy.metrics.BayesianModelProbability": _LIKELIHOOD,
}

CALLS = [
    CallRule(
        "pgmpy.metrics.SHD",
        "SHD is now a class. Call SHD().evaluate(true_graph, found_graph).",
        "true_model est_model",
        needs="pgmpy.metrics.SHD._evaluate",
        when=["est_model"],
        only="true_model est_model",
        becomes="$callee().evaluate($true_model, $est_model)",
    ),
    *(
        CallRule(
            f"{_OLD}.{name}",
            f"{name}() has given way to a class of pgmpy.ci_tests.",
            "X Y Z data boolean",
            needs="pgmpy.ci_tests",
            edit=partial(_run_test, name),
            only="X Y Z data significance_level",
            differs=_PEARSON if name == "pearsonr" else "The class refuses missing values.",
        )
        for name in _TESTS
    ),
    *(
        CallRule(
            f"pgmpy.metrics.{old}",
            f"{old}() is now pgmpy.metrics.{new}(...).evaluate(data, model).",
            f"model data {options}",
            needs=f"pgmpy.metrics.{new}",
            rename={"test": "ci_test"},
            edit=edit,
            only=f"model data ci_test {options}",
            becomes=f"{{pgmpy.metrics.{new}}}($**).evaluate($data, $model)",
        )
        for old, new, options, edit in _METRICS
    ),
]
