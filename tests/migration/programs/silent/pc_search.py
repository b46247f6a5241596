from pgmpy.estimators import PC
from surveys import garden, harvest

data = garden()
est = PC(data)
dag = est.estimate(significance_level=0.05, show_progress=False)
print(type(dag).__name__, sorted(dag.edges()))

data = harvest()
est = PC(data=data)
pattern = est.estimate("orig", "pearsonr", return_type="cpdag", show_progress=False)
print(type(pattern).__name__, sorted(pattern.edges()))
