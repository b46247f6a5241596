"""What is computed natively. Any other argument sends the whole call to causal-learn."""

from numbers import Integral
from typing import Any

from causallearn.utils.PCUtils.BackgroundKnowledge import BackgroundKnowledge

from causalbridge.dropin import ChiSquare, Covered, FisherZ, GSquared, anything

TESTS: dict[str, type[FisherZ | ChiSquare]] = {
    "fisherz": FisherZ,
    "mv_fisherz": FisherZ,
    "chisq": ChiSquare,
    "gsq": GSquared,
}


def _knowledge(value: Any) -> bool:
    return value is None or type(value) is BackgroundKnowledge


_TESTING: Covered = {
    "alpha": anything,
    "background_knowledge": _knowledge,
    "node_names": anything,
    "show_progress": anything,
}
PC: Covered = {
    **_TESTING,
    "data": anything,
    "indep_test": list(TESTS),
    "uc_rule": (0, 1),
    "uc_priority": (-1, 0, 2, 3, 4),
    "max_k": anything,
}
FCI: Covered = {
    **_TESTING,
    "dataset": anything,
    "independence_test_method": list(TESTS),
    "depth": anything,
}
GES: Covered = {
    "X": lambda data: data is not None,
    "score_func": ("local_score_BIC", "local_score_BIC_from_cov", "local_score_BDeu"),
    "parameters": lambda given: set(given or ()) <= {"lambda_value"},
    "lambda_value": anything,
    "node_names": anything,
}
DIRECT_LINGAM: Covered = {
    "X": anything,
    "self": lambda model: model._measure == "pwling" and not model._apply_prior_knowledge_softly,
}
ICA_LINGAM: Covered = {
    "X": anything,
    "self": lambda model: (
        model._max_iter == 1000
        and (model._random_state is None or isinstance(model._random_state, Integral))
    ),
}
