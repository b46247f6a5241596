"""A program that meets the libraries' faults. Its comments say what audit is to find."""

import networkx as nx
import numpy as np
import pandas as pd
from causallearn.search.ConstraintBased.FCI import fci
from dowhy import CausalModel
from pgmpy.base import ADMG, DAG
from pgmpy.inference import CausalInference
from pgmpy.models import DiscreteBayesianNetwork

chain = DAG([("X", "M"), ("M", "Y")])
CausalInference(chain).is_valid_backdoor_adjustment_set("X", "Y", ["M"])  # wrong
DAG([("U", "X")], latents={"U"}).to_dagitty()  # wrong
ADMG([], [("X", "Y")]).to_dag()  # wrong
DAG.from_dagitty("dag { X -- Z }")  # wrong
DAG.from_dagitty("dag {\nU [unobserved]\nU -> X\n}")  # wrong

network = DiscreteBayesianNetwork([("Z", "X"), ("X", "Y"), ("W", "Y")])
network.get_random_cpds(n_states=2, inplace=True, seed=1)
CausalInference(network).query(["Y"], {"X": 1}, {"W": 1}, show_progress=False)  # wrong
inference = CausalInference(network)
inference.query(["Z"], {"W": 1}, None, {"Y"}, show_progress=False)  # not checked
network.add_edge("Z", "Y")
inference.is_valid_backdoor_adjustment_set("X", "Y")  # not checked

truth = nx.DiGraph([(0, 1), (1, 3), (1, 4), (0, 4), (0, 3), (0, 2), (3, 2)])
fci(np.zeros((9, 5)), "d_separation", true_dag=truth, show_progress=False)  # wrong

data = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 2)), columns=["X", "Y"])
model = CausalModel(data, "X", "Y", graph="digraph { U -> X; X -> Y }")
estimand = model.identify_effect()  # wrong
estimate = model.estimate_effect(estimand, "backdoor.linear_regression")
model.refute_estimate(estimand, estimate, "data_subset_refuter", num_simulations=2)  # not checked

model = CausalModel(data, "X", "Y", graph="digraph { U -> X; U -> Y; X -> Y }")
model.identify_effect(method_name="id-algorithm")  # wrong

CausalModel(data, "X", "Y", graph="dag {\nX -> Y\nX <-> Y\n}")  # wrong
CausalModel(data, "X", "Y", graph="digraph {X->Y; subgraph s {Z -> X; Z->Y}}")  # wrong
CausalModel(data, "X", "Y", graph="dag {\nX -> Y\nexposure_a -> X\n}")  # wrong
