from pgmpy.factors.continuous import LinearGaussianCPD
from pgmpy.models import LinearGaussianBayesianNetwork
from surveys import show

noise = 2
sun = LinearGaussianCPD("sun", evidence_mean=[5], evidence_variance=4)
crop = LinearGaussianCPD(
    "crop", evidence_mean=[1, 0.5], evidence_variance=noise + 1, evidence=["sun"]
)
model = LinearGaussianBayesianNetwork([("sun", "crop")])
model.add_cpds(sun, crop)
for moment in model.to_joint_gaussian():
    show(moment)
show([*crop.mean, 1 / crop.variance])
print(model.simulate(n=7, seed=1).shape)
