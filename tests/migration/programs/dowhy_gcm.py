import matplotlib.pyplot as plt
from dowhy import gcm

print(round(gcm.stats.quantile_based_fwer([0.01, 0.2, 0.04, 0.03], quantile=0.5), 6))
plt.switch_backend("agg")
gcm.util.bar_plot({"sun": 0.8, "feed": 0.5}, ylabel="strength", display_plot=False)
print([float(bar.get_height()) for bar in plt.gca().patches])
plt.close("all")
