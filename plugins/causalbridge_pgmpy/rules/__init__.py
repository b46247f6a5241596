"""How `migrate` updates code for pgmpy 0.1 and 1.0. Nothing here imports pgmpy."""

from causalbridge.plugin import Rules
from causalbridge_pgmpy.rules import learning, models, searches, statistics

_NEW_IN_1 = "AIC BIC K2 BDeu BDs BICGauss AICGauss ExpertKnowledge GES"

RULES = Rules(
    "pgmpy",
    moved=models.MOVED | searches.MOVED,
    calls=[*models.CALLS, *learning.CALLS, *searches.CALLS, *statistics.CALLS],
    successions=[learning.ESTIMATORS, searches.SEARCHES],
    gone=models.GONE | statistics.GONE,
    returns=models.RETURNS,
    retired=[*models.NETWORKS[1:], "pgmpy.models.MarkovModel", *searches.OLD_SCORES],
    recent=(
        "pgmpy.causal_discovery",
        "pgmpy.ci_tests",
        "pgmpy.models.DiscreteBayesianNetwork",
        "pgmpy.models.DiscreteMarkovNetwork",
        "pgmpy.parameter_estimator",
        "pgmpy.structure_score",
        *(f"pgmpy.estimators.{name}" for name in _NEW_IN_1.split()),
    ),
    dropins={
        "pgmpy.inference.CausalInference": "causalbridge_pgmpy.CausalInference",
        "pgmpy.causal_discovery.PC": "causalbridge_pgmpy.PC",
        "pgmpy.causal_discovery.GES": "causalbridge_pgmpy.GES",
        "pgmpy.estimators.PC": "causalbridge_pgmpy.estimators.PC",
        "pgmpy.estimators.GES": "causalbridge_pgmpy.estimators.GES",
    },
)
