import networkx as nx
from dowhy.causal_identifier import construct_backdoor_estimand
from dowhy.causal_identifier.auto_identifier import get_default_backdoor_set_id
from dowhy.graph import has_directed_path

graph = nx.DiGraph([("age", "dose"), ("age", "cure"), ("dose", "cure"), ("clinic", "dose")])
print(has_directed_path(graph, nodes1=["clinic"], nodes2=["cure"]))
sets = {"wide": ["age", "clinic"], "narrow": ["age"]}
best = get_default_backdoor_set_id(graph, ["dose"], ["cure"], backdoor_sets_dict=sets)
print(best, construct_backdoor_estimand(["dose"], ["cure"], sets[best])["estimand"])
