"""A program whose every answer is right. A comment marks each line that audit is to check."""

import networkx as nx
import numpy as np
import pandas as pd
from causallearn.graph.GeneralGraph import GeneralGraph
from causallearn.graph.GraphNode import GraphNode
from causallearn.search.ConstraintBased.FCI import fci
from causallearn.search.ConstraintBased.PC import pc
from causallearn.search.FCMBased.lingam import DirectLiNGAM
from causallearn.search.ScoreBased.GES import ges
from causallearn.utils.cit import CIT
from causallearn.utils.DAG2CPDAG import dag2cpdag
from causallearn.utils.DAG2PAG import dag2pag
from causallearn.utils.PCUtils.BackgroundKnowledge import BackgroundKnowledge
from causallearn.utils.PDAG2DAG import pdag2dag
from dowhy import CausalModel, gcm, graph, identify_effect
from pgmpy import causal_discovery, ci_tests, estimators
from pgmpy.base import ADMG, DAG
from pgmpy.factors.discrete import TabularCPD
from pgmpy.identification import Adjustment, Frontdoor
from pgmpy.inference import BeliefPropagation, CausalInference, VariableElimination
from pgmpy.models import DiscreteBayesianNetwork

edges = [("X", "M"), ("M", "Y"), ("Z", "X"), ("Z", "Y"), ("I", "X")]
rng = np.random.default_rng(0)
data = pd.DataFrame(rng.uniform(-1, 1, size=(3000, 5)), columns=["I", "Z", "X", "M", "Y"])
data["X"] += data.I + data.Z
data["M"] += data.X
data["Y"] += data.M + data.Z

dag = DAG(edges, exposures="X", outcomes="Y")
inference = CausalInference(dag)
inference.is_valid_adjustment_set(["X"], ["Y"], ["Z"])  # right
inference.is_valid_backdoor_adjustment_set("X", "Y")  # right
inference.get_all_backdoor_adjustment_sets("X", "Y")  # right
inference.get_minimal_adjustment_set("X", "Y")  # right
inference.get_all_frontdoor_adjustment_sets("X", "Y")  # right
inference.is_valid_frontdoor_adjustment_set("X", "Y", ["M"])  # right
inference.get_ivs("X", "M")  # right
marked, _ = Adjustment().identify(dag)  # right
Adjustment().validate(marked)  # right
marked, _ = Frontdoor().identify(dag)  # right
Frontdoor().validate(marked)  # right
dag.is_dconnected("X", "Y", ["M", "Z"])  # right
dag.minimal_dseparator("X", "Y")  # right
dag.get_markov_blanket("X")  # right
dag.get_independencies()  # right
dag.local_independencies("Y")  # right
dag.active_trail_nodes(["I", "M"], observed="X")  # right
dag.to_dagitty()  # right
dag.is_iequivalent(dag)  # right
pdag = dag.to_pdag()  # right
pdag.to_dag()  # right
pdag.apply_meeks_rules(apply_r4=True, inplace=True)  # right
ADMG([("X", "M"), ("M", "Y")], [("X", "Y")]).is_mconnected("X", "Y", ["M"])  # right
DAG.from_dagitty("dag {\nU [latent]\nU -> X\nX <-> Y\n}")  # right
try:
    CausalInference(DAG(edges, latents={"Z"})).get_all_backdoor_adjustment_sets("X", "Y")  # right
except ValueError:
    print("no set exists")

network = DiscreteBayesianNetwork(edges)
network.get_random_cpds(n_states=2, inplace=True, seed=1)
network.get_markov_blanket("X")  # right
VariableElimination(network).query(["Y", "I"], {"Z": 0}, joint=False)  # right
BeliefPropagation(network).query(["Y", "I"], {"Z": 0}, show_progress=False)  # right
CausalInference(network).query(["Y"], {"X": 1}, show_progress=False)  # right
CausalInference(network).query(["Y"], {"X": 1}, None, {"Z"}, show_progress=False)  # right
network.get_state_probability({"X": 1, "Y": 0})  # right
network.get_cpds("Z").values[:] = 0.9, 0.1
VariableElimination(network).query(["Y"])  # right
spelt = DiscreteBayesianNetwork([("Z", "Y")])
states = {"Z": ["1", "0"], "Y": ["no", "yes"]}
spelt.add_cpds(TabularCPD("Z", 2, [[0.5], [0.5]], state_names={"Z": states["Z"]}))
spelt.add_cpds(TabularCPD("Y", 2, [[0.1, 0.7], [0.9, 0.3]], ["Z"], [2], states))
VariableElimination(spelt).query(["Y"], {"Z": 0}, None, "MinFill", show_progress=False)  # right

ci_tests.FisherZ(data)("I", "Y", ["X", "Z"])  # right
causal_discovery.PC(n_jobs=1, show_progress=False).fit(data)  # right
causal_discovery.GES().fit(data)  # right
estimators.PC(data).estimate(return_type="dag", n_jobs=1, show_progress=False)  # right

text = 'digraph { Z [label="Confounder"]; ' + "; ".join(f"{a} -> {b}" for a, b in edges) + " }"
model = CausalModel(data, "X", "Y", graph=text)  # right
estimand = model.identify_effect()  # right
model.identify_effect(method_name="exhaustive-search")  # right
model.identify_effect(method_name="id-algorithm")  # right
model.estimate_effect(estimand, "backdoor.linear_regression")  # right
model.estimate_effect(estimand, "iv.instrumental_variable")  # right
model.estimate_effect(estimand, "general_adjustment.linear_regression", 2, 5)  # right
modified = CausalModel(data, "X", "M", nx.DiGraph([("X", "M"), ("Y", "M")]))
effect = modified.identify_effect()  # right
modified.estimate_effect(effect, "backdoor.linear_regression")  # right
CausalModel(data, "X", "Y", common_causes=["Z"]).identify_effect()  # right
CausalModel(data, "X", "Y", "digraph {X -> Y}", missing_nodes_as_confounders=True)  # right
arrows = graph.build_graph_from_str("\n".join(nx.generate_gml(nx.DiGraph(edges))))  # right
identify_effect(arrows, "X", "Y", list(data))  # right
graph.check_dseparation(arrows, ["I"], ["Z"], [])  # right
graph.check_valid_backdoor_set(arrows, ["X"], ["Y"], ["Z"])  # right

scm = gcm.InvertibleStructuralCausalModel(nx.DiGraph([("X", "M"), ("M", "Y")]))
scm.set_causal_mechanism("X", gcm.EmpiricalDistribution())
for node in "MY":
    scm.set_causal_mechanism(node, gcm.AdditiveNoiseModel(gcm.ml.create_linear_regressor()))
gcm.fit(scm, data)
gcm.counterfactual_samples(scm, {"X": lambda x: x + 1}, data.head(2))  # right

a, b, c = map(GraphNode, "abc")
chain = GeneralGraph([a, b, c])
chain.add_directed_edge(a, b)
chain.add_directed_edge(b, c)
chain.is_dseparated_from(a, c, [b])  # right
chain.get_sepset(a, c)  # right
pdag2dag(dag2cpdag(chain))  # right
dag2pag(chain, [b])  # right

known = BackgroundKnowledge().add_forbidden_by_pattern("Y", ".*")
matrix, names = data.to_numpy(), list(data)
pc(matrix, 0.01, background_knowledge=known, node_names=names, show_progress=False)  # right
pc(matrix, 0.01, uc_rule=1, uc_priority=-1, node_names=data.columns, show_progress=False)  # right
CIT(matrix)(0, 4, [1, 2])  # right
fci(matrix, alpha=0.01, show_progress=False)  # right
ges(matrix)  # right
DirectLiNGAM().fit(matrix)  # right
