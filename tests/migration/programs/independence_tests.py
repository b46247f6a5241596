from pgmpy.estimators.CITests import chi_square, cressie_read, g_sq, neyman, pearsonr
from surveys import garden, harvest, show

data = garden()
for given in [], ["wet"]:
    print(chi_square(X="rain", Y="hose", Z=given, data=data, significance_level=0.05))
    print(g_sq("rain", "mud", given, data, boolean=True, significance_level=0.05))
    print(cressie_read("hose", "mud", given, data, significance_level=0.01))
    print(neyman("hose", "mud", given, data, significance_level=0.01))
show(pearsonr("sun", "feed", [], harvest(), boolean=False))
