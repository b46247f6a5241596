from pgmpy.estimators.CITests import chi_square
from pgmpy.metrics import correlation_score, fisher_c, implied_cis, structure_score
from pgmpy.models import BayesianNetwork
from surveys import garden, show

data = garden()
model = BayesianNetwork([("rain", "wet"), ("hose", "wet"), ("wet", "mud")])
show([correlation_score(model, data, significance_level=0.01)])
show([structure_score(model, data), structure_score(model, data, scoring_method="k2")])
show([fisher_c(model, data, ci_test=chi_square, show_progress=False)])
show(implied_cis(model, data, chi_square, show_progress=False)["p-value"])
