from pgmpy.estimators import ExpectationMaximization as EM
from pgmpy.factors.discrete import TabularCPD
from pgmpy.models import BayesianNetwork
from surveys import garden

model = BayesianNetwork([("wet", "mud"), ("wet", "rain")], latents={"wet"})
start = {
    "wet": TabularCPD("wet", 2, [[0.6], [0.4]]),
    "mud": TabularCPD("mud", 2, [[0.8, 0.3], [0.2, 0.7]], ["wet"], [2]),
    "rain": TabularCPD("rain", 2, [[0.7, 0.4], [0.3, 0.6]], ["wet"], [2]),
}
data = garden(200)[["mud", "rain"]]
tables = EM(model, data).get_parameters(max_iter=3, init_cpds=start, show_progress=False)
print(sorted((table.variable, table.values.round(4).tolist()) for table in tables))
