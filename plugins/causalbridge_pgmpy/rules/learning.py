"""Fitting a network's tables."""

from causalbridge.plugin import CallRule, CallSite, Succession, Unsafe
from causalbridge_pgmpy.rules.models import NETWORK, NETWORKS, members

_MLE = "pgmpy.estimators.MaximumLikelihoodEstimator"
_BAYES = "pgmpy.estimators.BayesianEstimator"
_EM = "pgmpy.estimators.ExpectationMaximization"
_SUCCESSORS = {
    _MLE: "pgmpy.parameter_estimator.DiscreteMLE",
    _BAYES: "pgmpy.parameter_estimator.DiscreteBayesianEstimator",
    _EM: "pgmpy.parameter_estimator.DiscreteEM",
}
_OPTIONS = {
    _MLE: "state_names n_jobs",
    _BAYES: "state_names prior_type equivalent_sample_size pseudo_counts n_jobs",
    _EM: "state_names latent_card max_iter atol n_jobs batch_size seed init_cpds show_progress",
}
_POSITIONAL = {
    _MLE: "n_jobs weighted",
    _BAYES: "prior_type equivalent_sample_size pseudo_counts n_jobs weighted",
    _EM: "latent_card",
}


def _is_old_fit(site: CallSite) -> bool:
    is_instance = site.path("estimator").endswith("()") or site.is_call("estimator")
    has_class = site.literal("estimator") is not None and not is_instance
    options = site.arguments.keys() - {"data", "estimator", "sample_weight"}
    return bool(has_class or options or site.hidden)


def _make_estimator(site: CallSite) -> None:
    kind = _MLE if site.literal("estimator") is None else site.path("estimator")
    if kind not in _SUCCESSORS:
        raise Unsafe("Which estimator this is cannot be told.")
    site.arguments.pop("estimator", None)
    site.fold("estimator", _SUCCESSORS[kind], {name: name for name in _OPTIONS[kind].split()})
    if "estimator" not in site:
        site["estimator"] = site.fill(f"{{{_SUCCESSORS[kind]}}}()")


def _require_a_network(site: CallSite) -> None:
    if site.path("model").removesuffix("()") not in NETWORKS:
        raise Unsafe("Its model may be a plain DAG, which has no fit().")


CALLS = [
    CallRule(
        members(NETWORKS, "fit"),
        "fit() takes an estimator that holds its own options, as in "
        'fit(data, estimator=DiscreteBayesianEstimator(prior_type="K2")), '
        "from pgmpy.parameter_estimator.",
        "data estimator state_names",
        needs=f"{NETWORK}.fit(sample_weight)",
        when=_is_old_fit,
        signs=["prior_type", "state_names", *(kind.rpartition(".")[2] for kind in _SUCCESSORS)],
        edit=_make_estimator,
        only="data estimator",
    ),
    CallRule(
        "pgmpy.models.NaiveBayes().fit",
        "fit() takes an instance from pgmpy.parameter_estimator, such as DiscreteMLE().",
        "data parent_node estimator",
        needs=f"{NETWORK}.fit(sample_weight)",
        when=lambda site: site.path("estimator") in _SUCCESSORS,
        edit=_make_estimator,
    ),
]

_CHANGE = (
    "The estimators of pgmpy.estimators are deprecated for those of pgmpy.parameter_estimator."
)
ESTIMATORS = Succession(
    _SUCCESSORS,
    [
        CallRule(list(_SUCCESSORS), _CHANGE, "model data", deferred=True),
        *(
            CallRule(
                f"{kind}().get_parameters",
                _CHANGE,
                _POSITIONAL[kind],
                only=f"model data {_OPTIONS[kind]}",
                becomes="$callee($**).fit($model, $data).parameters_",
                differs="The tables come in another order." if kind == _EM else "",
            )
            for kind in _SUCCESSORS
        ),
        CallRule(
            members([_MLE, _BAYES], "estimate_cpd"),
            _CHANGE,
            "node",
            edit=_require_a_network,
            only="model data node state_names prior_type equivalent_sample_size",
            becomes="$model.copy().fit($data, estimator=$callee($**)).get_cpds($node)",
        ),
    ],
    f"{_CHANGE} This file keeps them, and they still work.",
)
