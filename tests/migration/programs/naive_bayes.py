from pgmpy.estimators import BayesianEstimator
from pgmpy.models import NaiveBayes
from surveys import garden, show

model = NaiveBayes()
model.fit(garden(40), "wet", BayesianEstimator)
show(model.get_cpds("mud").values)
