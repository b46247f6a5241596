from pgmpy.factors.discrete import TabularCPD
from pgmpy.inference import VariableElimination
from pgmpy.models import BayesianModel

# A flat battery or an empty tank stops the car.
car = BayesianModel([("battery", "starts"), ("fuel", "starts")])
car.add_cpds(
    TabularCPD("battery", 2, [[0.08], [0.92]]),
    TabularCPD("fuel", 2, [[0.15], [0.85]]),
    TabularCPD(
        "starts", 2, [[1, 0.97, 0.99, 0.04], [0, 0.03, 0.01, 0.96]], ["battery", "fuel"], [2, 2]
    ),
)
print(car.check_model(), isinstance(car, BayesianModel))
print(VariableElimination(car).query(["fuel"], {"starts": 0}, show_progress=False))
