"""``pgmpy.causal_discovery``'s ``PC`` and ``GES``, fitted natively."""

from functools import wraps
from inspect import signature
from typing import Any, Self

import networkx as nx
import pandas as pd
from pgmpy import causal_discovery as library
from pgmpy import ci_tests

from causalbridge.dropin import Covered, Function, anything, bars_if, covers, instead_of
from causalbridge_pgmpy.dropin import covered, searches


def _in_either_style(theirs: type) -> Function:
    """A ``__new__`` that makes the older estimator if it is given data, which no option can be."""

    @wraps(theirs.__init__)  # type: ignore[misc]
    def new(cls: type, *positional: Any, **named: Any) -> Any:
        if named.keys() & {"data", "independencies"} or any(map(covered.is_table, positional[:1])):
            from causalbridge_pgmpy.dropin import estimators

            return getattr(estimators, theirs.__name__)(*positional, **named)
        return object.__new__(cls)

    return new


def _fitting(theirs: Any, options: Covered) -> Function:
    def is_covered(estimator: Any) -> bool:
        chosen = {name: getattr(estimator, name) for name in theirs._get_param_names()}
        return covers(options, signature(theirs), chosen)

    return instead_of(theirs.fit, {"self": is_covered, "X": covered.is_table, "y": anything})


class PC(library.PC):
    """pgmpy's ``PC``, fitted natively. ``PC(data)`` gives the older estimator."""

    __new__ = _in_either_style(library.PC)

    @_fitting(library.PC, covered.PC)
    def fit(self, X: Any) -> Self:
        """Learn `causal_graph_`, `skeleton_` and `separating_sets_`."""
        X = _frame(self, X)
        with bars_if(self.show_progress):
            search = searches.PCSearch(X, self.ci_test, self.significance_level, self.max_cond_vars)
        _keep(self, search.pdag(self.orient_rule, self.expert_knowledge))
        self.skeleton_, self.separating_sets_ = search.skeleton()
        self.ci_test_ = getattr(ci_tests, search.test_class)(X)
        return self


class GES(library.GES):
    """pgmpy's ``GES``, fitted natively. ``GES(data)`` gives the older estimator."""

    __new__ = _in_either_style(library.GES)

    @_fitting(library.GES, covered.GES)
    def fit(self, X: Any) -> Self:
        """Learn `causal_graph_`."""
        X = _frame(self, X)
        _keep(self, searches.ges(X, self.scoring_method, self.min_improvement))
        self.variables_ = list(X.columns)
        return self


def _frame(estimator: Any, data: Any) -> Any:
    """The data under pgmpy's names. Its check sets scikit-learn's attributes, but visits every
    cell in Python, so it sees only the head."""
    names = estimator._check_fit_data(data[:2]).columns
    return pd.DataFrame(data, columns=names, copy=False)


def _keep(estimator: Any, pdag: Any) -> None:
    graph = searches.as_dag(pdag) if estimator.return_type.lower() == "dag" else pdag
    estimator.causal_graph_ = graph
    estimator.adjacency_matrix_ = nx.to_pandas_adjacency(graph, weight=None, dtype="int")
