# ruff: noqa: F403, F405
from pgmpy.estimators import *
from pgmpy.models import *
from surveys import garden, show

Net = BayesianModel


class Garden(Net):
    def __init__(self):
        super().__init__([("rain", "wet"), ("wet", "mud")])

    def learn(self, data):
        self.fit(data, estimator=BayesianEstimator, prior_type="K2")


model = Garden()
model.learn(garden(25))
show(model.get_cpds("mud").values)
show([K2Score(garden(25)).score(model)])
