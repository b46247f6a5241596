"""The size of an effect: the same estimand and estimator through each library."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field, replace
from math import isclose
from random import Random
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from causalbridge.errors import NotIdentifiable, QueryError
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, as_names, fresh_name
from causalbridge.native.adjustment import adjustment_set, causal_nodes
from causalbridge.queries.base import RIGHT, EffectQuery, Judgement, draw_effect, wrong

if TYPE_CHECKING:
    import pandas as pd

    from causalbridge.native.estimation.estimand import Estimand
    from causalbridge.native.estimation.result import Estimate

Setting: TypeAlias = "tuple[Graph, pd.DataFrame, Estimand]"

ROUNDING = 1e-4
"""The relative gap allowed between two runs of least squares. DoWhy uses single precision."""
STANDARD_ERRORS = 2.0
"""The gap allowed between other estimators, whose folds, strata and penalties differ."""

SETS = ("adjust", "frontdoor", "instruments")
"""The options that name the nodes to use."""

_EXACT = ("linear", "2sls")
_BATTERY_NODES = 30


@dataclass(frozen=True)
class EstimateQuery(EffectQuery[float]):
    """The average effect of one more unit of x, or of a binary x, on y.

    With no `data`, the rows come from a linear model of the graph and have its exact covariances,
    so the right answer is known.
    """

    name = "estimate"
    seconds = 60.0

    data: Any = field(default=None, compare=False, repr=False)
    _: KW_ONLY
    method: str | None = None
    adjust: Any = None
    frontdoor: Any = None
    instruments: Any = None

    def __post_init__(self) -> None:
        sets = {key: getattr(self, key) for key in SETS}
        vars(self).update({key: as_names(s) for key, s in sets.items() if s is not None})
        if self.data is not None:
            from causalbridge.formats.tables import as_table

            vars(self)["data"] = as_table(self.data)

    def check(self, subject: Graph) -> None:
        super().check(subject)
        if len(self.y) > 1:
            raise QueryError("An estimate has one outcome. Ask for each in turn.")

    def arguments(self) -> dict[str, Any]:
        return {key: value for key, value in super().arguments().items() if value is not None}

    def setting(self, graph: Graph) -> Setting:
        """The graph with unmeasured nodes latent, the columns of the others, and the estimand."""
        from causalbridge.formats.tables import hide_unmeasured, select_columns
        from causalbridge.native.estimation.estimand import Wish, choose_estimand
        from causalbridge.native.estimation.exact import example_table
        from causalbridge.native.estimation.methods import parse_method

        table = self.data
        if table is None:  # Example rows are of the whole population.
            graph = graph.replace(selected=()) if graph.selected else graph
            table = example_table(graph)
        select_columns(table, self.x + self.y)
        graph, strategy = hide_unmeasured(graph, table), parse_method(self.method)[0]
        wish = Wish(self.x, self.y[0], strategy, self.adjust, self.frontdoor, self.instruments)
        return graph, select_columns(table, graph.observed), choose_estimand(graph, wish)

    def library_setting(self, graph: Graph, method: str) -> Setting | str:
        """The `setting` for a call that is the estimator `method`, or why there is none."""
        from causalbridge.native.estimation.methods import parse_method

        strategy, asked = parse_method(self.method)
        fixed = {"instrument": self.instruments, "frontdoor": self.frontdoor}
        implied = {strategy, *(key for key, nodes in fixed.items() if nodes is not None)}
        if asked not in (None, method) or not implied <= {None, parse_method(method)[0]}:
            return f"it is the method {method!r}"
        if self.data is None and method not in _EXACT:
            return "it is compared only on data that are given"
        if not all(isinstance(name, str) for name in graph.nodes):
            return "it is compared on nodes with text for names"
        return replace(self, method=method)._numeric_setting(graph)

    def _numeric_setting(self, graph: Graph) -> Setting | str:
        try:
            graph, table, estimand = self.setting(graph)
        except NotIdentifiable:
            return "the graph has no set of the kind that it needs"
        table = table.select_dtypes(["number", "bool"]).dropna(axis=1)
        if estimand.strategy == "no_effect":
            return "the graph has no causal path to estimate"
        if len(self.x) > 1:
            return "it is compared for one treatment"
        if not all(name in table for name in estimand.variables):
            return "it is compared on numeric columns with no gaps"
        if table[self.x[0]].nunique() == 2 and not table[self.x[0]].isin([0, 1]).all():
            return "it needs a binary treatment to be 0 or 1"
        return graph, table.astype(float), estimand

    def answer(self, subject: Graph) -> float:
        return self._native(subject).value

    def judge(self, subject: Graph, answer: float) -> Judgement:
        if self.data is None and self.method in _EXACT and len(self.x) == 1:
            from causalbridge.native.estimation.exact import example_coefficients, path_sum

            dag = subject.canonical_dag()  # The model's own effect needs no table and no fit.
            effect = path_sum(dag, example_coefficients(dag), *self.x, *self.y)
            if isclose(answer, effect, rel_tol=ROUNDING):
                return RIGHT
            # Far past any rounding. A weak instrument alone can stretch that further.
            far = self.method == "linear" and abs(answer - effect) > 0.01 * (1 + abs(effect))
            if far and (known := self._known_effect(subject)):
                return wrong(known[1])
        ours = self._native(subject)
        error, exact = ours.standard_error or 0.0, ours.method in _EXACT
        allowed = ROUNDING * (abs(ours.value) + error) if exact else STANDARD_ERRORS * error
        gap = abs(answer - ours.value)
        # A question that names no method may have been meant for one that is not linear.
        provable = exact or (self.method is None and gap > 5 * error)
        if provable and (known := self._known_effect(subject)):
            return (
                RIGHT
                if isclose(answer, known[0], rel_tol=ROUNDING, abs_tol=allowed)
                else wrong(known[1])
            )
        if gap <= allowed + 1e-12:
            return RIGHT
        apart = f", {gap / error:.2g} standard errors away" if error and gap > 0 else ""
        return Judgement(
            "differs",
            f"the native {ours.method} estimate by {ours.estimand} is {ours.value:.6g}{apart}",
        )

    @classmethod
    def battery(cls, subject: Graph, x: tuple[Name, ...], y: tuple[Name, ...]) -> Iterable[Self]:
        simple = len(x) == len(y) == 1 and len(subject.nodes) <= _BATTERY_NODES
        if simple and causal_nodes(subject, x, y) and adjustment_set(subject, x, y) is not None:
            yield cls(x, y)

    @classmethod
    def draw(cls, graph: Graph, rng: Random) -> tuple[Graph, Self] | None:
        x, y = draw_effect(graph, rng) or ([], [])
        if x and rng.random() < 0.2:  # By chance, few treatments have two instruments.
            graph = graph.add([(fresh_name(name, set(graph.nodes)), x[0]) for name in "IJ"])
        asked = cls.battery(graph, tuple(x[:1]), tuple(y[-1:]))
        return next(((graph, query) for query in asked), None)

    def _native(self, graph: Graph) -> Estimate:
        from causalbridge.native.estimation.engine import Options, estimate
        from causalbridge.native.estimation.methods import parse_method

        _, table, estimand = self.setting(graph)
        linear = {"adjustment": "linear", "instrument": "2sls"} if self.data is None else {}
        method = parse_method(self.method)[1] or linear.get(estimand.strategy)
        return estimate(table, estimand, Options(method, diagnostics=False))

    def _known_effect(self, subject: Graph) -> tuple[float, str] | None:
        """The effect and the evidence for it, if the data fit a linear model exactly."""
        from causalbridge.native.estimation import exact

        if isinstance(setting := self._numeric_setting(subject), str):
            return None
        graph, table, estimand = setting
        coefficients: exact.Coefficients | None = None
        if self.data is None:
            graph, coefficients = graph.canonical_dag(), exact.example_coefficients(graph)
        else:
            graph = graph.latent_projection()
            graph = graph.remove(nodes=set(graph.nodes) - graph.ancestors(estimand.variables))
            if graph.kind == "dag" and all(name in table for name in graph.nodes):
                coefficients = exact.exact_coefficients(graph, table)
        if coefficients is None:
            return None
        effect, between = (
            exact.path_sum(graph, coefficients, *self.x, *self.y),
            {*self.x, *causal_nodes(graph, self.x, self.y)},
        )
        edges = (f"{a} -> {b} {c:.4g}" for (a, b), c in coefficients.items() if {a, b} <= between)
        return effect, (
            f"the data have the exact covariances of a linear model with {', '.join(edges)}; "
            f"the products along its causal paths sum to {effect:.6g}"
        )
