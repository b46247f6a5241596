"""What is computed natively. Any other argument sends the whole call to pgmpy."""

from typing import Any

import numpy as np
import pandas as pd
from pgmpy.utils import get_dataset_type

from causalbridge.dropin import (
    Covered,
    FisherZ,
    StudentT,
    Uncovered,
    Yates,
    YatesGSquared,
    anything,
)

TESTS: dict[str, tuple[type[FisherZ | StudentT | Yates | YatesGSquared], str]] = {
    "pearsonr": (StudentT, "Pearsonr"),
    "fisher_z": (FisherZ, "FisherZ"),
    "chi_square": (Yates, "ChiSquare"),
    "g_sq": (YatesGSquared, "GSq"),
    "log_likelihood": (YatesGSquared, "LogLikelihood"),
}
"""Our test, and the name of pgmpy's class."""
SCORES = ("bic-g", "aic-g", "bic-d", "aic-d", "bdeu")


def chosen(name: str | None, data: Any, **defaults: str) -> str:
    """The test or score of this `name`, or else the default for pgmpy's reading of the columns."""
    if name := name or defaults.get(get_dataset_type(data)):
        return name.lower()
    raise Uncovered("its default for mixed columns is not one of ours")


def _named(*names: str | None) -> Any:
    return lambda value: (value.lower() if isinstance(value, str) else value) in names


def _plain_knowledge(known: Any) -> bool:
    return known is None or not (known.temporal_ordering or known.search_space)


def is_table(data: Any) -> bool:
    return isinstance(data, pd.DataFrame | np.ndarray) and data.ndim == 2


PC: Covered = {
    "variant": ("parallel", "stable"),
    "ci_test": _named(None, *TESTS),
    "return_type": ("pdag", "cpdag", "dag"),
    "significance_level": anything,
    "max_cond_vars": anything,
    "orient_rule": (None, "pvalue"),
    "expert_knowledge": _plain_knowledge,
    "n_jobs": anything,
    "show_progress": anything,
}
GES: Covered = {
    "scoring_method": _named(None, *SCORES),
    "return_type": _named("pdag", "dag"),
    "min_improvement": lambda least: least > 0,
}


def _has_whole_data(estimator: Any) -> bool:
    """The older estimators have their own way with missing values."""
    data = estimator.data
    return data is not None and estimator.independencies is None and not data.isna().any(axis=None)


_HAS_DATA: Covered = {"self": _has_whole_data}
OLDER_PC: Covered = {**PC, **_HAS_DATA, "return_type": _named("pdag", "cpdag", "dag", "skeleton")}
OLDER_GES: Covered = {**GES, **_HAS_DATA}

EFFECT: Covered = dict.fromkeys(("self", "X", "Y", "Z", "adjustment_set", "inplace"), anything)
"""``scaling_indicators`` is not among these."""
ESTIMATE: Covered = {
    **EFFECT,
    "data": anything,
    "estimand_strategy": lambda how: isinstance(how, frozenset) or how in ("smallest", "all"),
    "kwargs": [{}, *({"missing": how} for how in ("none", "drop", "raise"))],
}
QUERY: Covered = {
    **EFFECT,
    "variables": lambda names: isinstance(names, list | tuple | set | frozenset) and names,
    "do": lambda states: isinstance(states, dict | None),
    "evidence": lambda states: isinstance(states, dict | None),
    "inference_algo": ("ve", "bp"),
    "show_progress": anything,
}
