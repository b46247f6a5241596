import numpy as np
from causallearn.search.ScoreBased.GES import ges

noise = np.random.RandomState(3).randn(400, 3)
data = noise + noise @ [[0, 0.14, 0], [0, 0, 0.9], [0, 0, 0]]
print(ges(data)["G"].graph.tolist())
