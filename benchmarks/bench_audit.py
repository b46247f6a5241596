"""A script's whole running time under audit, beside its time alone."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Result, wall_seconds

SCRIPTS = {
    "pgmpy: validate sets, 200 queries": """
from pgmpy.inference import CausalInference, VariableElimination
from pgmpy.models import DiscreteBayesianNetwork
network = DiscreteBayesianNetwork.get_random(n_nodes=12, edge_prob=0.3, n_states=2, seed=4)
*others, x, y = sorted(network)
for z in others:
    CausalInference(network).is_valid_adjustment_set([x], [y], [z])
    for k in range(20):
        VariableElimination(network).query([y], {z: k % 2})
""",
    "DoWhy: identify, estimate, refute": """
import dowhy.datasets
data = dowhy.datasets.linear_dataset(10, 5, 10_000, num_instruments=1, treatment_is_binary=False)
model = dowhy.CausalModel(data["df"], "v0", "y", graph=data["gml_graph"])
estimand = model.identify_effect()
estimate = model.estimate_effect(estimand, "backdoor.linear_regression")
model.refute_estimate(estimand, estimate, "placebo_treatment_refuter", num_simulations=20)
""",
    "causal-learn: pc, 20 columns": """
import numpy as np
from causallearn.search.ConstraintBased.PC import pc
rng = np.random.default_rng(0)
weights = np.triu(rng.uniform(0.3, 1, (20, 20)) * (rng.random((20, 20)) < 0.2), 1)
pc(rng.normal(size=(2000, 20)) @ np.linalg.inv(np.eye(20) - weights), show_progress=False)
""",
}


def results() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "script.py")
        for name, text in SCRIPTS.items():
            script.write_text(text)
            audit = [sys.executable, "-m", "causalbridge", "audit", script]
            audited, alone = wall_seconds(audit, [sys.executable, script])
            yield Result("audit", name, audited, "the script alone", alone, 1 / 1.2)


if __name__ == "__main__":
    for result in results():
        print(result)
