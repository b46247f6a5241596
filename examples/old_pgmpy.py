"""Written for pgmpy 0.1. `causalbridge migrate` brings it up to date."""

import pandas as pd
from pgmpy.estimators import BayesianEstimator
from pgmpy.models import BayesianModel

data = pd.DataFrame({"smoking": [0, 0, 1, 1, 1], "cancer": [0, 0, 0, 1, 1]})
model = BayesianModel([("smoking", "cancer")])
model.fit(data, estimator=BayesianEstimator, prior_type="K2")
print(model.get_cpds("cancer"))
model.add_node("genes", latent=True)
