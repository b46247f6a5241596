from pgmpy.estimators import MaximumLikelihoodEstimator
from pgmpy.models import BayesianNetwork
from surveys import garden, show

model = BayesianNetwork([("rain", "wet"), ("hose", "wet"), ("wet", "mud")])
model.fit(garden(), estimator=MaximumLikelihoodEstimator)
for node in "rain", "wet", "mud":
    show(model.get_cpds(node).values)
