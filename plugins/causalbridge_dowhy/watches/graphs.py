"""Parsing, separation and identification."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import causalbridge as cb
from causalbridge.plugin import Claim, Unsupported, Watching, as_names, watches
from causalbridge.queries.adjustment import AdjustmentSet, AdjustmentSets, IsAdjustmentSet
from causalbridge.queries.frontdoor import FrontdoorSet
from causalbridge.queries.identification import Identify
from causalbridge.queries.instruments import Instrument, Instruments
from causalbridge.queries.reading import AsWritten, Reading
from causalbridge.queries.separation import DSeparated
from causalbridge_dowhy.calls.criteria import backdoor_set
from causalbridge_dowhy.calls.identification import formula

_IDENTIFIERS = "dowhy.causal_identifier"
_NO_SET = "formed by observable variables does not exist"
_FILE = re.compile(r"[^\n{[]*\.(txt|dot|gml)")
_DRAWING = re.compile(r'\bdir\s*=\s*"?(back|both|none)|\bstyle\s*=[^\]=]*invis')


def in_model(method: str) -> list[str]:
    homes = ("dowhy.causal_model", "causalbridge_dowhy.dropin.model")
    return [f"{home}:CausalModel.{method}" for home in homes]


def _held(theirs: Any, observed: Any = None) -> cb.Graph:
    """The graph as DoWhy holds it, with whatever it made of the text."""
    latents = () if observed is None else set(theirs).difference(as_names(observed))
    return cb.Graph(list(theirs.edges()), list(theirs), latents=latents)


def graph_of(model: Any) -> cb.Graph:
    return _held(model._graph._graph, model._graph.get_all_nodes(include_unobserved=False))


def _written(text: str, theirs: Any, added: Any = ()) -> Claim:
    arrows = [(a, b) for a, b in theirs.edges() if a not in added]
    text = Path(text).read_text(errors="replace") if _FILE.fullmatch(text) else text
    undirected = re.search(r"\bgraph\s*[\[{]", text) and "digraph" not in text
    if undirected and arrows and all(theirs.has_edge(b, a) for a, b in arrows):
        raise Unsupported("the graph is not directed, so it takes each edge to point both ways")
    if _DRAWING.search(text):
        raise Unsupported("it takes each a -> b for a cause, however dir= or style= draws it")
    return Claim(AsWritten(), Reading(arrows))


@watches("dowhy.causal_model:CausalModel.__init__")
def causal_model(call: Any) -> Watching:
    if isinstance(call.graph, str):
        graph = cb.graph(call.graph)
        yield graph
        confounders = call.data.columns if call.missing_nodes_as_confounders else ()
        added = [name for name in confounders if name not in graph]
        yield _written(call.graph, call.self._graph._graph, added)._replace(call="CausalModel")


@watches("dowhy.graph:build_graph_from_str")
def build_graph_from_str(call: Any) -> Watching:
    theirs = yield cb.graph(call.graph_str)
    yield _written(call.graph_str, theirs)


@watches("dowhy.graph:check_dseparation")
def check_dseparation(call: Any) -> Watching:
    separated = yield _held(call.graph if call.new_graph is None else call.new_graph)
    query = DSeparated(call.nodes1, call.nodes2, call.nodes3)
    yield Claim(query, bool(separated), "graph.check_dseparation")


@watches("dowhy.graph:check_valid_backdoor_set")
def check_valid_backdoor_set(call: Any) -> Watching:
    if call.backdoor_paths is not None or call.new_graph is not None:
        raise Unsupported("it is given its own paths or graph")
    found = yield _held(call.graph)
    query = IsAdjustmentSet(call.nodes1, call.nodes2, call.nodes3)
    yield Claim(query, bool(found["is_dseparated"]), "graph.check_valid_backdoor_set")


@watches(*in_model("identify_effect"), none_on=_NO_SET)
def identify_in_model(call: Any) -> Watching:
    graph, effect = graph_of(call.self), (call.self._treatment, call.self._outcome)
    found = yield graph
    yield from _claims(graph, *effect, found, call.method_name, call.optimize_backdoor)


@watches(
    f"{_IDENTIFIERS}.identify_effect:identify_effect",
    f"{_IDENTIFIERS}.auto_identifier:identify_effect_auto",
    f"{_IDENTIFIERS}.auto_identifier:AutoIdentifier.identify_effect",
    f"{_IDENTIFIERS}.id_identifier:identify_effect_id",
    f"{_IDENTIFIERS}.id_identifier:IDIdentifier.identify_effect",
    "causalbridge_dowhy.dropin.identifier:identify_effect",
    none_on=_NO_SET,
)
def identify_in_graph(call: Any) -> Watching:
    options = vars(call) | vars(getattr(call, "self", call))
    if options.get("conditional_node_names") or options.get("costs"):
        raise Unsupported("it is given conditions or costs")
    graph = _held(call.graph, options.get("observed_nodes"))
    found = yield graph
    method = getattr(options.get("backdoor_adjustment"), "value", "default")
    optimize = options.get("optimize_backdoor", False)
    yield from _claims(graph, call.action_nodes, call.outcome_nodes, found, method, optimize)


def _claims(
    graph: cb.Graph, x: Any, y: Any, found: Any, method: str, optimize: bool
) -> Iterator[Claim]:
    chosen = "" if method == "default" else f'method_name="{method}"'
    call = f"identify_effect({'optimize_backdoor=True' if optimize else chosen})"
    if found is None and method.startswith("efficient"):
        yield Claim(AdjustmentSet(x, y), None, call)
        return
    if not hasattr(found, "estimands"):
        query, call = Identify(x, y), 'CausalModel.identify_effect(method_name="id-algorithm")'
        yield Claim(query, query.claim(graph, formula(found)), call)
        return
    if found.no_directed_path:
        raise Unsupported("it stops on finding no causal path")
    if not found.estimand_type.value.endswith("ate"):
        raise Unsupported("causalbridge has no query for direct and indirect effects")
    if method == "exhaustive-search" and not optimize:
        sets = dict.fromkeys(map(frozenset, found.backdoor_variables.values()))
        yield Claim(AdjustmentSets(x, y), list(sets), call)
    else:
        yield Claim(AdjustmentSet(x, y), backdoor_set(found), call)

    getter = "identify_effect().get_{}_variables".format
    if "general_adjustment" in found.estimands:
        exists = found.estimands["general_adjustment"] is not None
        general = frozenset(found.get_general_adjustment_variables()) if exists else None
        yield Claim(AdjustmentSet(x, y), general, getter("general_adjustment"))
    mediators = frozenset(found.get_frontdoor_variables() or ())
    yield Claim(FrontdoorSet(x, y), mediators or None, getter("frontdoor"))
    instruments = [Instrument(z, frozenset()) for z in sorted(found.get_instrumental_variables())]
    yield Claim(Instruments(x, y), instruments, getter("instrumental"))
