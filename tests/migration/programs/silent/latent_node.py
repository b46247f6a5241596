from pgmpy.base import DAG

graph = DAG([("x", "y")])
graph.add_edges_from([("u", "x"), ("u", "y")])
graph.add_node("u", latent=True)
print(sorted(graph.latents))
