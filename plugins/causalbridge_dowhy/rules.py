"""How `migrate` updates code for DoWhy 0.8 to 0.12. Nothing here imports DoWhy."""

from causalbridge.plugin import CallRule, CallSite, Rules

_IDENTIFIER = "dowhy.causal_identifier"
_AUTO = f"{_IDENTIFIER}.auto_identifier"
_MECHANISMS = "dowhy.gcm.causal_mechanisms"
_MOVES = [
    ("dowhy.causal_identifiers.backdoor", f"{_IDENTIFIER}.backdoor", "Backdoor"),
    ("dowhy.causal_identifiers.id_identifier", f"{_IDENTIFIER}.id_identifier", "IDExpression"),
    (
        "dowhy.gcm.cms",
        "dowhy.gcm",
        "ProbabilisticCausalModel StructuralCausalModel InvertibleStructuralCausalModel",
    ),
    ("dowhy.gcm.fcms", "dowhy.gcm", "AdditiveNoiseModel ClassifierFCM PostNonlinearModel"),
    ("dowhy.gcm.fcms", "dowhy.gcm.ml", "ClassificationModel PredictionModel"),
    ("dowhy.gcm.feature", "dowhy.gcm", "feature_relevance_distribution parent_relevance"),
    ("dowhy.gcm", _MECHANISMS, "StochasticModel ConditionalStochasticModel FunctionalCausalModel"),
    ("dowhy.gcm", "dowhy.graph", "DirectedGraph is_root_node get_ordered_predecessors"),
    ("dowhy.gcm.util", "dowhy.utils.plotting", "plot plot_adjacency_matrix bar_plot"),
]


def _ask_for_observed_nodes(site: CallSite) -> None:
    if "observed_nodes" not in site:
        site.notes.append("It now takes a networkx graph, and needs observed_nodes= as well.")


def _keep_sorting(site: CallSite) -> None:
    if "sort_names" not in site:
        site["sort_names"] = "True"


RULES = Rules(
    "dowhy",
    moved={
        **{
            f"{old}.{name}": f"{new}.{name}" for old, new, names in _MOVES for name in names.split()
        },
        f"{_IDENTIFIER}.construct_backdoor_estimand": (
            f"{_IDENTIFIER}.construct_adjustment_estimand"
        ),
        f"{_AUTO}.get_default_backdoor_set_id": f"{_AUTO}.get_default_adjustment_set_id",
        "dowhy.gcm.stats.quantile_based_fwer": "dowhy.gcm.stats.merge_p_values_quantile",
        "dowhy.gcm.divergence.estimate_kl_divergence_continuous": (
            "dowhy.gcm.divergence.estimate_kl_divergence_continuous_knn"
        ),
    },
    calls=[
        CallRule(
            [
                "dowhy.identify_effect",
                "dowhy.identify_effect_auto",
                f"{_IDENTIFIER}.AutoIdentifier().identify_effect",
            ],
            "treatment_name and outcome_name are now action_nodes and outcome_nodes.",
            "graph action_nodes outcome_nodes observed_nodes",
            needs="dowhy.identify_effect(action_nodes)",
            when=["treatment_name", "outcome_name"],
            rename={"treatment_name": "action_nodes", "outcome_name": "outcome_nodes"},
            edit=_ask_for_observed_nodes,
        ),
        CallRule(
            ["dowhy.causal_graph.CausalGraph().has_directed_path", "dowhy.graph.has_directed_path"],
            "nodes1 and nodes2 are now action_nodes and outcome_nodes.",
            "first second",
            needs="dowhy.graph.has_directed_path(action_nodes)",
            when=["nodes1", "nodes2"],
            signs=["nodes1"],
            rename={"nodes1": "action_nodes", "nodes2": "outcome_nodes"},
        ),
        CallRule(
            f"{_AUTO}.get_default_backdoor_set_id",
            "backdoor_sets_dict is now adjustment_sets_dict.",
            "graph action_nodes outcome_nodes",
            needs=f"{_AUTO}.get_default_adjustment_set_id",
            when=["backdoor_sets_dict"],
            rename={"backdoor_sets_dict": "adjustment_sets_dict"},
        ),
        CallRule(
            "dowhy.gcm.util.plot",
            "The second argument of plot() is now layout_prog. Pass the others by keyword.",
            "causal_graph causal_strengths colors filename display_plot figure_size",
            needs="dowhy.utils.plotting.plot(layout_prog)",
            edit=lambda site: site.by_keyword("causal_strengths"),
        ),
        CallRule(
            "dowhy.gcm.util.bar_plot",
            "bar_plot() no longer sorts by default. Pass sort_names=True.",
            "values uncertainties ylabel filename display_plot figure_size",
            needs="dowhy.utils.plotting.bar_plot(sort_names)",
            edit=_keep_sorting,
        ),
        CallRule(
            ["dowhy.gcm.approx_kernel_based", "dowhy.gcm.regression_based"],
            "This test now merges p-values by their average. For the old answers, pass "
            "p_value_adjust_func=dowhy.gcm.stats.merge_p_values_quantile.",
            needs="dowhy.gcm.stats.merge_p_values_average",
            when=lambda site: "p_value_adjust_func" not in site,
        ),
    ],
    gone={
        f"{_AUTO}.build_backdoor_estimands_dict": (
            "build_adjustment_set_estimands_dict takes AdjustmentSet objects in place of dicts."
        ),
        f"{_IDENTIFIER}.CausalIdentifier": "Use AutoIdentifier, or identify_effect_auto().",
        "dowhy.gcm.bootstrap_training_and_sampling": (
            "Use dowhy.gcm.fit_and_compute, and pass the function's own arguments by keyword."
        ),
    },
    dropins={
        "dowhy.CausalModel": "causalbridge_dowhy.CausalModel",
        "dowhy.identify_effect": "causalbridge_dowhy.identify_effect",
    },
)
