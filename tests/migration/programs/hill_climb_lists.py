from pgmpy.estimators import BicScore, HillClimbSearch
from surveys import garden

data = garden()
search = HillClimbSearch(data)
best = search.estimate(
    scoring_method=BicScore(data),
    black_list=[("wet", "rain"), ("wet", "hose"), ("mud", "wet")],
    fixed_edges=[("rain", "mud")],
    show_progress=False,
)
print(sorted(best.edges()))
