"""Forward sampling, one column at a time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np

from causalbridge.errors import LimitError, QueryError
from causalbridge.graph.names import Name
from causalbridge.network.mechanisms import Linear, Mechanism, Table
from causalbridge.progress import progress

if TYPE_CHECKING:
    import pandas as pd

MAX_DRAWS = 2**31


def draw(
    mechanisms: Mapping[Name, Mechanism],
    rows: int,
    do: Mapping[Name, Any],
    seed: int | None,
    columns: Sequence[Name],
) -> pd.DataFrame:
    """`rows` units from `mechanisms`, which come parents first. `do` is already encoded."""
    import pandas as pd

    for what, number in (("rows", rows), ("seed", 0 if seed is None else seed)):
        if not isinstance(number, Integral) or isinstance(number, bool) or number < 0:
            raise QueryError(f"`{what}` must be a whole number, 0 or more, and it is {number!r}.")
    if rows * len(mechanisms) > MAX_DRAWS:
        raise LimitError(
            f"That many rows of {len(mechanisms):,} nodes are past the limit of {MAX_DRAWS:,} "
            "values. Draw them in parts, each with its own seed."
        )
    rng = np.random.default_rng(seed)
    drawn: dict[Name, Any] = {}
    for node, mechanism in progress(mechanisms.items(), "Simulating"):
        # A node that is set draws its noise all the same, so that the others keep theirs.
        if isinstance(mechanism, Linear):
            column = rng.normal(mechanism.intercept, mechanism.sd, rows)
            for parent, slope in mechanism.coefficients.items():
                column += slope * drawn[parent]
        else:
            parents = [drawn[parent] for parent in mechanism.parents]
            column = _pick(mechanism, parents, rng.random(rows))
        drawn[node] = np.full_like(column, do[node]) if node in do else column
    return pd.DataFrame({node: _decoded(mechanisms[node], drawn[node]) for node in columns})


def _pick(table: Table, parents: Sequence[Any], uniform: Any) -> Any:
    """The place of the state that each `uniform` number selects, given those of the parents."""
    limits = table.probabilities.reshape(-1, len(table.states)).cumsum(axis=1)
    row = np.ravel_multi_index(tuple(parents), table.probabilities.shape[:-1]) if parents else 0
    places = np.zeros(len(uniform), np.min_scalar_type(-len(table.states)))
    for limit in (limits / limits[:, -1:]).T[:-1]:
        places += uniform >= limit[row]
    return places


def _decoded(mechanism: Mechanism, column: Any) -> Any:
    import pandas as pd

    if isinstance(mechanism, Linear):
        return column
    states = pd.Index(mechanism.states, tupleize_cols=False)
    if states.hasnans or all(isinstance(state, Real) for state in mechanism.states):
        return states.to_numpy()[column]
    return pd.Categorical.from_codes(column, states)
