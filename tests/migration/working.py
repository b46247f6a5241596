"""Runs on the installed pgmpy. Its successors would refuse these data or answer otherwise."""

import numpy as np
from pgmpy.base import DAG
from pgmpy.estimators import PC, HillClimbSearch, MaximumLikelihoodEstimator
from pgmpy.estimators.CITests import chi_square, pearsonr
from surveys import garden, harvest, show

gappy = garden(300).mask(np.random.RandomState(0).rand(300, 4) < 0.03)
uncentred = harvest(300) + 5

found = PC(gappy).estimate(ci_test="chi_square", n_jobs=1, show_progress=False)
print(type(found).__name__, sorted(found.edges()))
print(sorted(HillClimbSearch(uncentred).estimate(show_progress=False).edges()))
print(chi_square("rain", "mud", ["wet"], gappy, significance_level=0.05))
show(pearsonr("sun", "price", ["crop"], uncentred, boolean=False))
for table in MaximumLikelihoodEstimator(DAG([("rain", "wet")]), gappy).get_parameters():
    show(table.values)
