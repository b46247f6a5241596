import tempfile

from pgmpy.models import BayesianNetwork
from pgmpy.readwrite import BIFReader, BIFWriter
from surveys import garden, show

model = BayesianNetwork([("rain", "wet"), ("wet", "mud")])
model.fit(garden(), n_jobs=1)
with tempfile.TemporaryDirectory() as folder:
    BIFWriter(model).write_bif(folder + "/garden.bif")
    reader = BIFReader(folder + "/garden.bif", n_jobs=1)
print(reader.get_variables(), sorted(map(list, reader.get_edges())), reader.get_states())
show(reader.get_model().get_cpds("mud").values)
