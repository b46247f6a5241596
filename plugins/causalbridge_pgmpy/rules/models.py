"""Graphs, networks, their tables and their files."""

from collections.abc import Iterable

from causalbridge.plugin import CallRule, CallSite, Unsafe

NETWORK = "pgmpy.models.DiscreteBayesianNetwork"
NETWORKS = [NETWORK, "pgmpy.models.BayesianNetwork", "pgmpy.models.BayesianModel"]
_LINEAR = "pgmpy.models.LinearGaussianBayesianNetwork"
_LINEAR_CPD = "pgmpy.factors.continuous.LinearGaussianCPD"
_DAGS = ["pgmpy.base.DAG", *NETWORKS, _LINEAR, "pgmpy.models.NaiveBayes"]
_INFERENCE = "pgmpy.inference.CausalInference"
_FORMATS = ["BIF", "NET", "UAI", "XDSL", "XMLBIF", "XBN"]
_PREDICT = (
    "predict() now gives the input's columns as well as the predicted ones. "
    "For the old result, add .drop(columns=data.columns)."
)
_BIF_FIELDS = {
    "get_edges": "variable_edges",
    "get_network_name": "network_name",
    "get_parents": "variable_parents",
    "get_states": "variable_states",
    "get_values": "variable_cpds",
    "get_variables": "variable_names",
}


def members(classes: Iterable[str], *names: str) -> list[str]:
    return [f"{kind}().{name}" for kind in classes for name in names]


def _variance_to_deviation(site: CallSite) -> None:
    if "evidence_variance" in site:
        site["evidence_variance"] = site.fill("$evidence_variance ** 0.5")
        site.rename("evidence_variance", "std")
    elif "spread" in site:
        raise Unsafe("Given by position, it could be either: write std= to settle it.")


def _predict(site: CallSite) -> None:
    if isinstance(site.literal("stochastic"), bool):  # The second argument is now `algo`.
        site.by_keyword("stochastic")
    site.notes.append(_PREDICT)


def _changes_latents(site: CallSite) -> bool:
    return site.literal("latent", False) is not False


MOVED = {
    "pgmpy.models.BayesianModel": NETWORK,
    "pgmpy.models.BayesianNetwork": NETWORK,
    "pgmpy.models.MarkovModel": "pgmpy.models.DiscreteMarkovNetwork",
    "pgmpy.models.MarkovNetwork": "pgmpy.models.DiscreteMarkovNetwork",
}

RETURNS = {
    **{f"{kind}().copy()": f"{kind}()" for kind in _DAGS},
    **{f"pgmpy.readwrite.{name}Reader().get_model()": f"{NETWORK}()" for name in _FORMATS},
    **{f"{kind}.{name}()": f"{kind}()" for kind in NETWORKS for name in ("load", "get_random")},
    **{f"{kind}().do()": f"{kind}()" for kind in NETWORKS},
    "pgmpy.utils.get_example_model()": f"{NETWORK}()",
    f"{_LINEAR}().get_cpds()": f"{_LINEAR_CPD}()",
}

_NO_SUCCESSOR = "It was removed with no successor. Keep pgmpy 0.1.26 for this code."
GONE = {
    "pgmpy.models.NoisyOrModel": "Put a pgmpy.factors.discrete.NoisyORCPD in a network.",
    "pgmpy.factors.continuous.ContinuousFactor": _NO_SUCCESSOR,
    "pgmpy.factors.distributions.GaussianDistribution": "Use scipy.stats.multivariate_normal.",
    "pgmpy.sampling.HamiltonianMC": _NO_SUCCESSOR,
    "pgmpy.sampling.NoUTurnSampler": _NO_SUCCESSOR,
}

CALLS = [
    CallRule(
        members(_DAGS, "add_node"),
        "add_node(latent=...) no longer marks the node, and does not say so. "
        "Add the node, then write `model.latents |= {node}`.",
        "node weight latent",
        needs="not pgmpy.base.DAG.add_node(latent)",
        when=_changes_latents,
        signs=["latent"],
    ),
    CallRule(
        members(_DAGS, "add_nodes_from"),
        "add_nodes_from(latent=...) no longer marks the nodes, and does not say so. "
        "Add the nodes, then write `model.latents |= set(hidden_nodes)`.",
        "nodes weights latent",
        needs="not pgmpy.base.DAG.add_nodes_from(latent)",
        when=_changes_latents,
        signs=["latent"],
    ),
    CallRule(
        members(_DAGS, "add_nodes_from"),
        "add_nodes_from(weights=...) no longer gives each node its own weight. "
        "Call add_node(node, weight=...) for each.",
        "nodes weights",
        needs="not pgmpy.base.DAG.add_nodes_from(weights)",
        when=["weights"],
    ),
    CallRule(
        members(_DAGS, *(f"latents.{name}" for name in ("add", "update", "remove", "discard"))),
        "`latents` is now a copy, so changing it in place does nothing. "
        "Assign to it, as in `model.latents |= {node}`.",
        needs="not pgmpy.base.DAG.add_node(latent)",
    ),
    *(
        CallRule(
            _DAGS,
            f"{syntax}_str= is gone. Call the class's from_{syntax}(text).",
            "ebunch latents",
            needs=f"pgmpy.base.DAG.from_{syntax}",
            when=[f"{syntax}_str"],
            only=f"{syntax}_str",
            becomes=f"$callee.from_{syntax}(${syntax}_str)",
        )
        for syntax in ("dagitty", "lavaan")
    ),
    CallRule(
        _LINEAR_CPD,
        "LinearGaussianCPD takes beta and a standard deviation, where it took evidence_mean and "
        "a variance.",
        "variable beta spread evidence",
        needs=f"{_LINEAR_CPD}.__init__(std)",
        when=["evidence_mean", "evidence_variance", "spread"],
        rename={"evidence_mean": "beta"},
        edit=_variance_to_deviation,
    ),
    *(
        CallRule(
            f"{_LINEAR_CPD}().{old}",
            f"A LinearGaussianCPD has beta and std in place of {old}.",
            needs=f"{_LINEAR_CPD}.__init__(std)",
            becomes=new,
            attribute=True,
        )
        for old, new in (("mean", "$self.beta"), ("variance", "($self.std ** 2)"))
    ),
    CallRule(
        f"{_LINEAR}().simulate",
        "simulate(n, seed) is now simulate(n_samples, ..., seed=).",
        "n_samples seed",
        needs=f"{_LINEAR}.simulate(n_samples)",
        when=lambda site: "n" in site or isinstance(site.literal("seed"), int),
        rename={"n": "n_samples"},
        edit=lambda site: site.by_keyword("seed"),
    ),
    CallRule(
        f"{_LINEAR}().fit",
        "fit() has no method=. Leave it out.",
        "data",
        needs=f"not {_LINEAR}.fit(method)",
        when=["method"],
        drop=["method"],
    ),
    CallRule(
        f"{_LINEAR}().predict",
        "predict() now gives a DataFrame of means. For the old (variables, mean, covariance), "
        "call predict_probability().",
        needs=f"not {_LINEAR}.predict(distribution)",
    ),
    CallRule(
        members(NETWORKS, "predict"),
        _PREDICT,
        "data stochastic n_jobs",
        needs=f"{NETWORK}.predict(algo)",
        edit=_predict,
    ),
    CallRule(
        members(NETWORKS, "simulate"),
        "simulate() now gives categorical columns. For arithmetic, convert them with astype().",
        needs=f"{NETWORK}.simulate(missing_prob)",
        when=lambda site: site.era != "recent",
    ),
    CallRule(
        members(NETWORKS, "get_random_cpds"),
        "get_random_cpds() now gives the tables, not a network. Call it on a copy, with "
        "inplace=True.",
        "n_states inplace",
        needs=f"{NETWORK}.get_random_cpds(seed)",
        when=lambda site: site.literal("inplace") is not True and "seed" not in site,
    ),
    CallRule(
        members(_DAGS, "get_immoralities"),
        "get_immoralities() now gives a dict by collider. For the old set of pairs, take "
        "set().union(*result.values()).",
        needs=NETWORK,
    ),
    CallRule(
        members(_DAGS, "get_independencies"),
        "get_independencies() now gives one statement for each pair of nodes with no edge. "
        "Ask is_dconnected() about any other.",
        needs=NETWORK,
    ),
    CallRule(
        [f"{kind}.get_random" for kind in ("pgmpy.base.DAG", *NETWORKS)],
        "The second argument of get_random() is now n_edges. Pass edge_prob= by keyword.",
        "n_nodes edge_prob",
        needs="pgmpy.base.DAG.get_random(n_edges)",
        when=lambda site: isinstance(site.literal("edge_prob"), float),
        edit=lambda site: site.by_keyword("edge_prob"),
    ),
    CallRule(
        "pgmpy.factors.discrete.TabularCPD.get_random",
        "TabularCPD.get_random() no longer defaults to seed=42. Pass one to repeat a table.",
        "variable evidence cardinality state_names seed",
        needs=NETWORK,
        when=lambda site: "seed" not in site,
    ),
    *(
        CallRule(
            f"pgmpy.readwrite.{name}Writer().write_{name.lower()}",
            f"write_{name.lower()}() is now write().",
            "filename",
            needs=f"pgmpy.readwrite.{name}Writer.write",
            signs=[f"write_{name.lower()}"],
            becomes="$self.write($*)",
        )
        for name in _FORMATS
    ),
    CallRule(
        "pgmpy.readwrite.BIFReader",
        "BIFReader has no n_jobs. Leave it out.",
        "path string include_properties n_jobs",
        needs="not pgmpy.readwrite.BIFReader.__init__(n_jobs)",
        when=["n_jobs"],
        drop=["n_jobs"],
    ),
    *(
        CallRule(
            f"pgmpy.readwrite.BIFReader().{method}",
            f"{method}() is gone. Read the attribute {field}.",
            needs=f"not pgmpy.readwrite.BIFReader.{method}",
            becomes=f"$self.{field}",
        )
        for method, field in _BIF_FIELDS.items()
    ),
    CallRule(
        "pgmpy.utils.get_example_model",
        "get_example_model() is deprecated. Its successor, pgmpy.example_models.load_model(), "
        'takes names such as "bnlearn/asia" and downloads them.',
        needs="pgmpy.example_models.load_model",
    ),
    *(
        CallRule(
            members(
                [_INFERENCE], f"is_valid_{kind}_adjustment_set", f"get_all_{kind}_adjustment_sets"
            ),
            f"This method is deprecated, and pgmpy.identification.{successor} answers in "
            "another form. `--to bridge` keeps the call as it is.",
            needs=f"pgmpy.identification.{successor}",
            when=lambda site: not site.bridged,
        )
        for kind, successor in (("backdoor", "Adjustment"), ("frontdoor", "Frontdoor"))
    ),
    CallRule(
        members(["pgmpy.models.SEMGraph"], "get_ivs", "get_conditional_ivs"),
        "This method moved. Call it on pgmpy.inference.CausalInference(model).",
        needs="not pgmpy.models.SEMGraph.get_ivs",
    ),
]
