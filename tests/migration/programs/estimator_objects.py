from pgmpy.estimators import BayesianEstimator, MaximumLikelihoodEstimator
from pgmpy.models import BayesianModel
from surveys import garden, show

data = garden(60)
model = BayesianModel([("rain", "wet"), ("hose", "wet"), ("wet", "mud")])

mle = MaximumLikelihoodEstimator(model, data)
show(mle.estimate_cpd("wet").values)
for cpd in mle.get_parameters():
    print(cpd.variable)
    show(cpd.values)

bayes = BayesianEstimator(model, data)
show(bayes.estimate_cpd("mud", prior_type="BDeu", equivalent_sample_size=10).values)
model.add_cpds(*bayes.get_parameters(prior_type="K2"))
show(model.get_cpds("wet").values)
