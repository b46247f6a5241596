from pgmpy.estimators import BicScore, ExhaustiveSearch, HillClimbSearch
from surveys import garden, show

data = garden()[["rain", "hose", "wet"]]
print(sorted(ExhaustiveSearch(data, scoring_method=BicScore(data)).estimate().edges()))
show(sorted(score for score, _ in ExhaustiveSearch(data).all_scores())[-3:])
climb = HillClimbSearch(data)
banned = [("wet", "rain"), ("wet", "hose")]
print(sorted(climb.estimate("bdeuscore", black_list=banned, show_progress=False).edges()))
