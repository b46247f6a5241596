"""Learn a graph from data, and test one independence."""

from collections.abc import Iterable
from functools import partial
from typing import Any, TypeAlias, TypeVar

from causalbridge.api.comparison import compare_graphs, compare_methods, direction
from causalbridge.backends.conversion import graph
from causalbridge.errors import DataError, QueryError, require_choice
from causalbridge.formats.tables import as_table, hide_unmeasured, select_columns
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, Names, as_name, as_names
from causalbridge.native.discovery.dataset import Dataset, listed
from causalbridge.native.discovery.experiments import split_interventions
from causalbridge.native.discovery.independence import choose_test
from causalbridge.native.discovery.preparation import prepare
from causalbridge.native.discovery.problem import Problem
from causalbridge.native.discovery.result import Discovery, TestResult
from causalbridge.native.discovery.settings import TESTS, CustomTest, Settings, spelt
from causalbridge.native.discovery.study import Study

__all__ = ["compare_graphs", "compare_methods", "direction", "discover", "independence_test"]

T = TypeVar("T")
Swept: TypeAlias = T | Iterable[T] | None
"""A setting: one value, several for a sweep, or None for the default."""


def discover(
    data: Any,
    method: str = "pc",
    *,
    alpha: Swept[float] = None,
    test: Swept[str | CustomTest] | Graph = None,
    score: Swept[str] = None,
    knowledge: Any = None,
    seed: int | None = None,
    depth: Swept[int] = None,
    colliders: Swept[str] = None,
    priority: Swept[str] = None,
    selection_bias: bool | None = None,
    separate_fixed: bool | None = None,
    penalty: Swept[float] = None,
    prior: Swept[float] = None,
    max_parents: Swept[int] = None,
    turning: bool | None = None,
    interventions: Any = None,
    names: Iterable[Name] | None = None,
    categorical: Names | None = None,
    bootstrap: int = 0,
    n_jobs: int | None = None,
    backend: str = "native",
    fallback: bool = True,
) -> Discovery:
    """Learn a causal graph from data.

    A list of values for a setting, such as ``alpha=[0.01, 0.05]``, runs each and fills `.sweep`.

    Parameters
    ----------
    data
        A DataFrame, a 2-D array, a dict of columns or a path. PC and FCI also take a `Graph`,
        whose separations then answer their tests.
    method
        ``"pc"``, ``"fci"``, ``"ges"``, ``"gies"``, ``"direct-lingam"`` or ``"ica-lingam"``.
    alpha
        The level of each test, by default 0.01.
    test
        ``"fisher-z"``, ``"chi-square"``, ``"g-squared"``, ``"mixed"``, ``"kernel"``, ``"oracle"``
        or a function ``(x, y, given) -> p-value``. The default follows the columns' types.
    score
        ``"gaussian-bic"``, ``"discrete-bic"``, ``"bdeu"`` or ``"mixed-bic"``. The default is the
        BIC that suits the columns' types.
    knowledge
        A `Knowledge`, a dict of its arguments, or the path of a Tetrad knowledge file.
    seed
        For the bootstrap and ICA-LiNGAM, by default 0. Nothing else is random.
    depth
        The size of the largest separating set that is sought.
    colliders
        How a collider is told: ``"sepset"`` (the default), ``"max-p"``, ``"conservative"``,
        ``"majority"`` or ``"union"``.
    priority
        What PC does when colliders clash: ``"ambiguous"`` (the default), ``"stronger"``, or by
        the order of the columns ``"first"`` or ``"last"``.
    selection_bias
        False tells FCI that the rows were not selected by their values.
    separate_fixed
        True drops an edge when a set of columns fixes one of its ends, as the libraries' tests of
        counts do. By default such a test is passed over, as it can show no dependence.
    penalty, prior
        The weight of BIC's penalty, and BDeu's equivalent sample size. Each is 1 by default, but
        the Gaussian BIC's penalty is higher when the columns outnumber the root of the rows.
    max_parents, turning
        For GES and GIES: the most parents of a node, and False for Chickering's plain search.
    interventions
        For GIES: the columns that were set in each row, or the name of a column that lists them.
        If `data` is a list of tables, the columns that were set in each table.
    names
        The columns' names. An array's are otherwise X1, X2 and so on.
    categorical
        The numeric columns that hold categories. By default, those with at most 10 values, all
        whole numbers.
    bootstrap
        How many resamples to draw for `.frequencies`.
    n_jobs
        joblib's number of workers for a sweep or a bootstrap.
    backend, fallback
        The library to ask, and whether the native engine may answer if the library cannot.

    Examples
    --------
    >>> import numpy as np
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 1000))
    >>> found = discover({"A": a, "B": b, "C": a + b + noise})
    >>> found.graph, found.settings["test"]
    (<Graph cpdag: A -> C; B -> C>, 'fisher-z')
    """
    if isinstance(test, Graph):
        data, test = _measured(test, data, names), "oracle"
    elif isinstance(test, str) and spelt("test", test, TESTS) == "oracle":
        data = _oracle(data)
    settings = {
        "alpha": alpha,
        "test": test,
        "depth": depth,
        "colliders": colliders,
        "seed": seed,
        "priority": priority,
        "selection_bias": selection_bias,
        "separate_fixed": separate_fixed,
        "score": score,
        "prior": prior,
        "penalty": penalty,
        "max_parents": max_parents,
        "turning": turning,
    }
    study = Study(prepared(data, names, categorical, interventions), method, settings, knowledge)
    if backend == "native":
        return study.run(Problem.solve, bootstrap, n_jobs)
    from causalbridge.api.discovery_backends import solve_with

    return study.run(partial(solve_with, backend=backend, fallback=fallback), bootstrap, n_jobs)


def independence_test(
    data: Any,
    x: Name,
    y: Name,
    given: Names = (),
    *,
    test: str | None = None,
    alpha: float = 0.01,
    categorical: Names | None = None,
    backend: str = "native",
    fallback: bool = True,
) -> TestResult:
    """Test whether the columns `x` and `y` are independent, `given` some others.

    `test` and `categorical` are as in `discover`. The default test follows the types of the
    columns named here. Rows that lack one of their values are left out.

    Examples
    --------
    >>> import numpy as np
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 1000))
    >>> data = {"A": a, "B": b, "C": a + b + noise}
    >>> independence_test(data, "A", "B").independent
    True
    >>> independence_test(data, "A", "B", given="C").independent
    False
    """
    settings, given = Settings(alpha=alpha, test=test), as_names(given)
    asked = (x := as_name(x), y := as_name(y), *given)
    if len(set(asked)) < len(asked):
        raise QueryError("x, y and the columns given must not overlap. Name each column once.")
    if isinstance(data, Graph) or settings.test == "oracle":
        dataset = prepare(_oracle(data))
        for name in asked:
            require_choice("observed node", name, dataset.names)
    else:
        table = as_table(data)
        if categorical is not None:
            categorical = [
                name for name in select_columns(table, as_names(categorical)) if name in asked
            ]
        dataset = prepare(select_columns(table, asked), categorical=categorical)
    chosen = choose_test(dataset, settings.test)
    a, b, *rest = map(dataset.names.index, asked)
    outcome = chosen.one(a, b, rest)
    if outcome.p_value < 0:
        raise DataError(
            f"{outcome.rows} rows are too few to test {listed(asked)}. Add rows or give less."
        )
    if backend != "native":
        from causalbridge.api.discovery_backends import independence_with

        outcome = independence_with(dataset, a, b, rest, chosen.name, backend, fallback)
    return TestResult(x, y, given, chosen.name, settings.alpha, *outcome)


def prepared(
    data: Any, names: Iterable[Name] | None, categorical: Names | None, interventions: Any
) -> Dataset:
    if interventions is None:
        return prepare(data, names, categorical)
    table, targets = split_interventions(data, interventions, names)
    return prepare(table, None, categorical, targets)


def _oracle(source: Any) -> Graph:
    if hasattr(source, "shape") or isinstance(source, dict):
        raise QueryError("The oracle test needs a graph. Give one in place of the data.")
    return graph(source)


def _measured(oracle: Graph, data: Any, names: Iterable[Name] | None) -> Graph:
    """The `oracle`, with each node that is not a column of `data` hidden."""
    return oracle if data is None else hide_unmeasured(oracle, as_table(data, names))
