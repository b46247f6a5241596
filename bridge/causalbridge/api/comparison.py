"""One graph against another, one method against another, and the direction of one pair."""

from collections.abc import Iterable
from typing import Any

from causalbridge.api.routing import answer
from causalbridge.backends.conversion import graph
from causalbridge.errors import DataError, QueryError
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name
from causalbridge.native.discovery.metrics import Distance, comparable, distance
from causalbridge.native.discovery.result import Discovery
from causalbridge.native.discovery.settings import METHODS, spelt
from causalbridge.queries.dependence import AdditiveNoise, Direction
from causalbridge.report.methods import MethodComparison


def compare_graphs(estimate: Any, reference: Any, *, as_class: bool = False) -> Distance:
    """The structural Hamming distance, and precision and recall of adjacencies and arrowheads.

    Parameters
    ----------
    estimate, reference
        Graphs, or results of `discover`. If the reference has latent nodes that the estimate
        lacks, its MAG stands for it.
    as_class
        Compare a DAG by its CPDAG, or by its PAG if either graph allows hidden causes. Directions
        that no independence can show then count against neither graph.

    Examples
    --------
    >>> print(compare_graphs("A -- B -- C", "A -> B -> C -> D"))
    SHD 3: 1 missing, 0 extra, 2 marked differently
    adjacencies: precision 1.00, recall 0.67
    arrowheads: precision nan, recall 0.00
    >>> compare_graphs("A -- B -- C", "A -> B -> C", as_class=True).shd
    0
    """
    return distance(*comparable(_graph(estimate), _graph(reference), as_class))


def compare_methods(
    data: Any, methods: Iterable[str] | str | None = None, **settings: Any
) -> MethodComparison:
    """Run several methods on one table, and set their edges side by side.

    Parameters
    ----------
    methods
        By default PC, GES and DirectLiNGAM. One of those that cannot take the data is left out,
        and the comparison says why.
    **settings
        As for `discover`. Each method gets those that it reads.

    Examples
    --------
    >>> import numpy as np
    >>> a, b, noise = np.random.default_rng(0).uniform(size=(3, 1000))
    >>> print(compare_methods({"A": a, "B": b, "C": a + b + noise}))
    pair     pc  ges  direct-lingam
    A     C  ->  ->   ->
    B     C  ->  ->   ->
    All methods join 2 of these 2 pairs, and agree on the marks of 2.
    """
    from causalbridge.api.discovery import discover

    asked = [methods] if isinstance(methods, str) else methods
    names = [spelt("method", name, METHODS) for name in asked or ("pc", "ges", "lingam")]
    particular = {key for method in METHODS.values() for key in method.settings} - {"seed"}
    for key in particular.intersection(settings):
        if all(key not in METHODS[name].settings for name in names):
            raise QueryError(f"None of {', '.join(names)} reads {key}=. Leave it out.")
    results: dict[str, Discovery] = {}
    refusals: dict[str, DataError] = {}
    for name in names:
        unread = particular.difference(METHODS[name].settings)
        try:
            results[name] = discover(
                data, name, **{key: value for key, value in settings.items() if key not in unread}
            )
        except DataError as error:
            if asked:
                raise
            refusals[name] = error
    if not results:
        raise refusals[names[0]]
    return MethodComparison(results, {name: str(error) for name, error in refusals.items()})


def direction(
    data: Any,
    x: Name,
    y: Name,
    *,
    alpha: float = 0.01,
    backend: str = "native",
    fallback: bool = True,
) -> Direction:
    """Which of two columns causes the other, if the effect is a function of the cause plus noise.

    Each column is regressed on the other, and the residuals are tested for independence of the
    regressor. The direction is found when just one test passes. Both pass when the relation is
    linear with Gaussian noise, or weak. Neither passes when the model is wrong, as with a hidden
    common cause. `cause` and `effect` are then `None`.

    Examples
    --------
    >>> import numpy as np
    >>> dose, noise = np.random.default_rng(0).uniform(-1, 1, (2, 500))
    >>> direction({"response": 3 * dose**3 + noise, "dose": dose}, "response", "dose").cause
    'dose'
    """
    return answer(data, AdditiveNoise(x, y, alpha=alpha), backend, fallback)


def _graph(source: Any) -> Graph:
    return source.graph if isinstance(source, Discovery) else graph(source)
