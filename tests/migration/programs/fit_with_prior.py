from pgmpy.estimators import BayesianEstimator
from pgmpy.models import BayesianModel
from surveys import garden, show


def learn(network, rows):
    network.fit(
        garden(rows),
        estimator=BayesianEstimator,
        prior_type="BDeu",
        equivalent_sample_size=40,  # Strong, for so few rows.
    )


model = BayesianModel([("rain", "wet"), ("hose", "wet")])
learn(model, 30)
show(model.get_cpds("wet").values)
model.fit(garden(30), BayesianEstimator, prior_type="dirichlet", pseudo_counts=2)
show(model.get_cpds("wet").values)
