"""Choose how the graph identifies an effect, or check the way that the user chose."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from causalbridge.errors import DataError, NotIdentifiable, QueryError
from causalbridge.formula.expression import Formula, P, summed
from causalbridge.graph.core import Graph
from causalbridge.graph.kinds import CAUSAL
from causalbridge.graph.names import Name, Names, as_names, braces, ordered
from causalbridge.native.adjustment import (
    adjustment_mistake,
    adjustment_set,
    causal_nodes,
    obstacle,
)
from causalbridge.native.classes.identification import settled_member
from causalbridge.native.frontdoor import frontdoor_mistake, frontdoor_set
from causalbridge.native.identification import identify
from causalbridge.native.instruments import instrument_mistake, instruments
from causalbridge.native.separation import d_separated

Group: TypeAlias = tuple[Name, ...]
Strategy: TypeAlias = Literal["no_effect", "adjustment", "frontdoor", "formula", "instrument"]


@dataclass(frozen=True, repr=False)
class Estimand:
    """What is computed from the data, and why that is the effect of `x` on `y`."""

    strategy: Strategy
    x: Group
    y: Name
    adjustment: Group = ()
    """What is adjusted for, or what the mediators or instruments are conditioned on."""
    mediators: Group = ()
    instruments: Group = ()
    modifiers: Group = ()
    reason: str = ""
    graph: Graph | None = field(default=None, compare=False)

    @property
    def formula(self) -> Formula | None:
        """P(y | do(x)) in observed probabilities. Instruments give none."""
        z = self.adjustment
        if self.strategy == "adjustment":
            return summed(z, P(self.y, self.x + z) * P(z)) if z else P(self.y, self.x)
        if self.strategy == "frontdoor":
            inner = summed(self.x, P(self.y, self.mediators + self.x + z) * P(self.x, z))
            outer = P(self.mediators, self.x + z) * inner
            return summed(z + self.mediators, P(z) * outer if z else outer)
        if self.graph is None or self.strategy == "instrument":
            return None
        return identify(self.graph, self.x, self.y).formula

    @property
    def variables(self) -> Group:
        """The nodes whose columns are needed."""
        others = (*self.adjustment, *self.mediators, *self.instruments)
        if self.strategy == "formula" and self.graph:
            others = ordered(self.graph.ancestors(self.y) - self.graph.latents)
        return tuple(dict.fromkeys((*self.x, self.y, *others)))

    def require_no_selection_bias(self) -> None:
        """Raise if the graph marks rows as selected in a way that can bias this."""
        if self.graph is None or self.strategy == "no_effect":
            return
        selected = ordered(self.graph.selected.difference(self.x, self.adjustment))
        if selected and not self._survives(self.graph, selected):
            raise DataError(
                f"The graph says that the rows were selected on {braces(selected)}, which biases "
                f"an estimate by {self}. Give rows that were not, or remove the mark."
            )

    def _survives(self, graph: Graph, selected: Group) -> bool:
        used = {self.y, *self.mediators, *self.instruments}
        if self.strategy == "formula" or used.intersection(selected):
            return False
        graph, given = graph.replace(latents=graph.latents.difference(selected)), self.adjustment
        if self.strategy == "adjustment" and d_separated(graph, self.y, selected, self.x + given):
            return True
        # Rows selected by what could be adjusted for give the effect among such rows.
        return not estimand_mistake(graph, replace(self, adjustment=given + selected))

    def __repr__(self) -> str:
        given = f" given {braces(self.adjustment)}" if self.adjustment else ""
        match self.strategy:
            case "adjustment":
                return f"adjustment for {braces(self.adjustment) if given else 'nothing'}"
            case "frontdoor":
                return f"frontdoor through {braces(self.mediators)}{given}"
            case "instrument":
                plural = "s" * (len(self.instruments) > 1)
                return f"instrument{plural} {braces(self.instruments)}{given}"
            case "formula":
                return f"the ID formula {self.formula}"
        return "no effect"


@dataclass(frozen=True)
class Wish:
    """What the user fixed. `None` leaves the choice to the graph."""

    x: Group
    y: Name
    strategy: Strategy | None = None
    adjustment: Group | None = None
    mediators: Group | None = None
    instruments: Group | None = None
    modifiers: Group = ()
    gappy: Group = ()
    """Nodes with missing values, which an adjustment set does without if it can."""

    def fixing(self, strategy: Strategy | None, *sets: Names | None) -> Wish:
        """This wish with a strategy and with the adjustment set, mediators and instruments."""
        z, mediators, movers = (None if each is None else as_names(each) for each in sets)
        return replace(
            self, strategy=strategy, adjustment=z, mediators=mediators, instruments=movers
        )


def causal_graph(graph: Graph, wish: Wish) -> Graph:
    """`graph`, or for a class a member that stands for them all. It raises if none can."""
    if graph.kind in CAUSAL:
        return graph
    sets = (wish.adjustment, wish.mediators, wish.instruments)
    return settled_member(graph, wish.x, (wish.y,), wish.modifiers, *filter(None, sets))


def choose_estimand(graph: Graph | None, wish: Wish) -> Estimand:
    """The estimand that was wished for, or else the first that the graph allows."""
    if graph is not None:
        graph = causal_graph(graph, wish)
        graph.flat.require_effect(*graph.flat.checked(wish.x, wish.y))
    wish = replace(wish, strategy=_implied_strategy(wish))
    fixed = wish.adjustment, wish.mediators, wish.instruments
    named = {"frontdoor": wish.mediators, "instrument": wish.instruments, "formula": None}
    if named.get(wish.strategy or "", wish.adjustment) is not None:
        return _as_wished(graph, wish)
    if graph is None:
        raise QueryError("With no graph, name the adjustment set, frontdoor set or instruments.")
    if fixed == (None, None, None) and not causal_nodes(graph, wish.x, wish.y):
        why = f"the graph has no causal path from {braces(wish.x)} to {wish.y}"
        return Estimand("no_effect", wish.x, wish.y, reason=why, graph=graph)
    for strategy, find in _FINDERS.items():
        if wish.strategy in (None, strategy) and (found := find(graph, wish)):
            return found
    raise NotIdentifiable(_why_not(graph, wish))


def _implied_strategy(wish: Wish) -> Strategy | None:
    implied: list[Strategy] = [wish.strategy] if wish.strategy else []
    implied += ["frontdoor"] if wish.mediators is not None else []
    implied += ["instrument"] if wish.instruments is not None else []
    if wish.adjustment is not None and implied in ([], ["formula"]):
        implied.append("adjustment")
    if len(set(implied)) > 1:
        raise QueryError(
            f"The method and the sets that are given ask for both {implied[0]} and {implied[-1]}. "
            "Keep one."
        )
    return implied[0] if implied else None


def _as_wished(graph: Graph | None, wish: Wish) -> Estimand:
    given = wish.adjustment
    if given is None and graph and wish.instruments:
        needs = dict(instruments(graph, wish.x, wish.y))
        given = ordered({node for name in wish.instruments for node in needs.get(name, ())})
    assert wish.strategy
    reason = "as asked; " + ("the graph allows it" if graph else "no graph was given to check it")
    estimand = _estimand(graph, wish, wish.strategy, given or (), reason)
    estimand = replace(estimand, mediators=wish.mediators or (), instruments=wish.instruments or ())
    groups = [estimand.x, (wish.y,), estimand.adjustment, estimand.mediators, estimand.instruments]
    (graph or Graph(nodes=estimand.variables)).flat.checked(*groups)
    if () in (wish.mediators, wish.instruments):
        raise QueryError("The frontdoor set or the set of instruments is empty. Name a node.")
    if graph and (mistake := estimand_mistake(graph, estimand)):
        raise NotIdentifiable(
            f"The {estimand} does not give the effect of {braces(wish.x)} on {wish.y}: {mistake}. "
            "Choose other nodes, or leave the choice to the graph."
        )
    return estimand


def _estimand(
    graph: Graph | None, wish: Wish, strategy: Strategy, given: Group, reason: str
) -> Estimand:
    given = ordered({*given, *wish.modifiers})
    return Estimand(
        strategy, wish.x, wish.y, given, modifiers=wish.modifiers, reason=reason, graph=graph
    )


def estimand_mistake(graph: Graph, estimand: Estimand) -> str | None:
    x, y, given, mediators = estimand.x, estimand.y, estimand.adjustment, estimand.mediators
    for name in ordered(graph.descendants(x).intersection(estimand.modifiers)):
        return f"the effect modifier {name} is itself affected by the treatment"
    if estimand.strategy == "adjustment":
        mistake = adjustment_mistake(graph, x, y, given)
        return None if mistake is None else str(mistake)
    if estimand.strategy == "instrument":
        mistakes = (instrument_mistake(graph, x, y, name, given) for name in estimand.instruments)
        return next(filter(None, mistakes), None)
    if not given:
        return frontdoor_mistake(graph, x, y, mediators)
    holds = (
        graph.latents.isdisjoint(given + mediators)
        and graph.descendants(x + mediators).isdisjoint(given)
        and y not in graph.descendants(x, not_past=mediators)
        and d_separated(graph.cut_outgoing(x), x, mediators, given)
        and d_separated(graph.cut_outgoing(mediators), mediators, y, x + given)
    )
    return None if holds else f"the frontdoor criterion fails given {braces(given)}"


def _adjustment(graph: Graph, wish: Wish) -> Estimand | None:
    avoided = [name for name in wish.gappy if name not in (*wish.x, wish.y, *wish.modifiers)]
    sets = "sets that close every backdoor path"
    found = adjustment_set(graph, wish.x, wish.y, "optimal", wish.modifiers)
    if found is None:
        return None
    if found.intersection(avoided):
        whole = adjustment_set(graph, wish.x, wish.y, "optimal", wish.modifiers, avoided)
        found, sets = (found, sets) if whole is None else (whole, f"{sets} and have no gaps")
    if graph.selected and (among := _among_selected(graph, wish)) is not None:
        found, sets = among, f"{sets} among the selected rows"
    reason = f"of the {sets}, this one should be the most precise"
    estimand = _estimand(graph, wish, "adjustment", ordered(found), reason)
    if not found:
        return replace(estimand, reason="no backdoor path is open")
    return None if wish.modifiers and estimand_mistake(graph, estimand) else estimand


def _among_selected(graph: Graph, wish: Wish) -> frozenset[Name] | None:
    """A set that also closes the paths that selection opens, if there is one."""
    selected = graph.selected.difference(wish.x, [wish.y])
    graph = graph.replace(latents=graph.latents - selected)
    found = adjustment_set(graph, wish.x, wish.y, "optimal", selected.union(wish.modifiers))
    return found and found - selected


def _frontdoor(graph: Graph, wish: Wish) -> Estimand | None:
    x, y = wish.x, wish.y
    reason = "these nodes carry the whole effect, and the treatment's confounders miss them"
    # Causes of the treatment that also touch the mediators are given, if that is needed.
    earlier = ordered(graph.ancestors(y) - graph.descendants(x) - graph.latents)
    for given in [(), earlier] if wish.adjustment is None else [wish.adjustment]:
        estimand = _estimand(graph, wish, "frontdoor", given, reason)
        graph.flat.checked(x, y, estimand.adjustment)
        rest = graph.remove(nodes=estimand.adjustment) if estimand.adjustment else graph
        estimand = replace(estimand, mediators=ordered(frontdoor_set(rest, x, y) or ()))
        if estimand.mediators and not estimand_mistake(graph, estimand):
            return estimand
    return None


def _formula(graph: Graph, wish: Wish) -> Estimand | None:
    if not identify(graph, wish.x, wish.y).identifiable:
        return None
    if wish.modifiers:
        raise QueryError(
            "Effect modifiers need an adjustment set, a frontdoor set or instruments that hold "
            f"given {braces(wish.modifiers)}, and the treatment must not affect them. "
            "Leave them out to get the average effect."
        )
    return _estimand(graph, wish, "formula", (), "do-calculus identifies the effect")


def _instrument(graph: Graph, wish: Wish) -> Estimand | None:
    listed = instruments(graph, wish.x, wish.y)
    sets = sorted({ordered(given) for _, given in listed}, key=lambda z: (len(z), str(z)))
    reason = "an instrument moves the treatment, and reaches the outcome only through it"
    for given in sets if wish.adjustment is None else [wish.adjustment]:
        estimand = _estimand(graph, wish, "instrument", given, reason)
        valid = [
            name
            for name, _ in listed
            if name not in estimand.adjustment
            and not estimand_mistake(graph, replace(estimand, instruments=(name,)))
        ]
        if len(valid) >= len(wish.x):
            return replace(estimand, instruments=ordered(valid))
    return None


# An instrument comes last, since it alone needs an assumption that no graph can state.
_FINDERS: dict[Strategy, Callable[[Graph, Wish], Estimand | None]] = {
    "adjustment": _adjustment,
    "frontdoor": _frontdoor,
    "formula": _formula,
    "instrument": _instrument,
}


def _why_not(graph: Graph, wish: Wish) -> str:
    effect = f"effect of {', '.join(map(str, wish.x))} on {wish.y}"
    hidden = graph.latents & graph.ancestors((*wish.x, wish.y))
    unseen = f" These nodes are latent or have no column: {braces(hidden)}." if hidden else ""
    if wish.strategy in (None, "formula"):
        hedge = str(identify(graph, wish.x, wish.y).hedge).rstrip(".")
        return f"The {effect} is not identifiable. {hedge}.{unseen}"
    lacking = {"adjustment": "adjustment set", "frontdoor": "frontdoor set"}
    path = obstacle(graph, wish.x, wish.y) if wish.strategy == "adjustment" else None
    return (
        f"The {effect} has no {lacking.get(wish.strategy, 'instrument')}"
        f"{f' given {braces(wish.modifiers)}' if wish.modifiers else ''}"
        f"{f': the path {path} stays open' if path else ''}.{unseen} "
        "Leave the method out, and any other way that the graph allows is used."
    )
