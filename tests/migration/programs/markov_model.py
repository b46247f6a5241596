import pgmpy.models as models
from pgmpy.factors.discrete import DiscreteFactor

ring = models.MarkovModel([("a", "b"), ("b", "c"), ("c", "a")])
ring.add_factors(*(DiscreteFactor(list(edge), [2, 2], [6, 1, 2, 5]) for edge in ring.edges()))
print(float(ring.get_partition_function()))
