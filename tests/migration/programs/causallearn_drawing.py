from causallearn.search.ConstraintBased.PC import pc
from causallearn.utils.GraphUtils import GraphUtils
from surveys import harvest

data = harvest()
found = pc(data.to_numpy(), 0.05, "fisherz", show_progress=False)
drawing = GraphUtils.to_pydot(found.G, None, list(data.columns), "harvest")
print(drawing.get_name(), found.G.graph.tolist())
