from pgmpy.estimators import AICScore, BDeuScore, BDsScore, BicScore, K2Score
from pgmpy.models import BayesianModel
from surveys import garden, show

data = garden()
bdeu = BDeuScore(data, equivalent_sample_size=5)
k2 = K2Score(data)
bic = BicScore(data)

collider = BayesianModel([("rain", "wet"), ("hose", "wet")])
chain = BayesianModel([("rain", "wet"), ("wet", "hose")])
for model in collider, chain:
    show([bdeu.score(model), k2.score(model), bic.score(model)])
    show([AICScore(data).score(model), BDsScore(data).score(model)])
show([bic.local_score("mud", parents=[]), k2.local_score("mud", ["wet", "rain"])])
