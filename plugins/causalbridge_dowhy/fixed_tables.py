"""Our discrete tables as mechanisms of DoWhy's gcm."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from dowhy.gcm.causal_mechanisms import (
    ClassifierFCM,
    FunctionalCausalModel,
    ProbabilityEstimatorModel,
    StochasticModel,
)

from causalbridge import Table


class _Fixed:
    """A table as a mechanism. Like gcm's own, it draws from numpy's global generator."""

    def __init__(self, table: Table, parent_states: Sequence[Sequence[Any]] = ()) -> None:
        self.table = table
        self._places = [{state: k for k, state in enumerate(each)} for each in parent_states]

    def fit(self, *_: Any, **__: Any) -> None:
        """The numbers are given, so data does not change them."""

    def clone(self) -> Any:
        return self

    def get_class_names(self, class_indices: Any) -> list[Any]:
        return [self.table.states[k] for k in class_indices]

    def _states(self, rows: Any, uniform: Any) -> Any:
        limits = rows.cumsum(axis=-1)
        chosen = (np.reshape(uniform, (-1, 1)) >= limits / limits[..., -1:]).sum(axis=1)
        states = self.table.states
        mixed = len(set(map(type, states))) > 1 or isinstance(states[0], tuple)
        return (np.fromiter(states, object) if mixed else np.array(states))[chosen, None]


class FixedDistribution(_Fixed, StochasticModel):  # type: ignore[misc]
    """The distribution of a discrete root."""

    def draw_samples(self, num_samples: int) -> Any:
        return self._states(self.table.probabilities, np.random.random(num_samples))


class FixedTable(_Fixed, FunctionalCausalModel, ProbabilityEstimatorModel):  # type: ignore[misc]
    """A conditional table. Its uniform noise serves for sampling, and cannot be inferred."""

    def estimate_probabilities(self, parent_samples: Any) -> Any:
        columns = np.reshape(parent_samples, (len(parent_samples), -1)).T
        places = [
            # gcm turns numbers into text when it stacks them beside text.
            [known[v] if v in known else [*map(str, known)].index(v) for v in column]
            for known, column in zip(self._places, columns, strict=True)
        ]
        return self.table.probabilities[tuple(places)]

    def draw_noise_samples(self, num_samples: int) -> Any:
        return np.random.random((num_samples, 1))

    def evaluate(self, parent_samples: Any, noise_samples: Any) -> Any:
        return self._states(self.estimate_probabilities(parent_samples), noise_samples)


class FixedLabels(FixedTable, ClassifierFCM):  # type: ignore[misc]
    """A table whose states are text. gcm knows a categorical node by this base class."""
