"""D-optimal design: where to measure a cubic on [-1, 1]. It is 1-smooth relative to Burg's entropy."""

import numpy as np
from numpy.typing import NDArray

import mirrorcheck as mc

Array = NDArray[np.float64]

# The known optimum weighs equally the two ends and the roots of the derivative of Legendre's P3.
best = np.array([-1, -(0.2**0.5), 0.2**0.5, 1])
points = np.union1d(np.linspace(-1, 1, 21), best)
regressors = np.vander(points, 4)


def negative_log_determinant(weights: Array) -> tuple[float, Array]:
    information = regressors.T * weights @ regressors
    variances = (regressors * np.linalg.solve(information, regressors.T).T).sum(axis=1)
    return -np.linalg.slogdet(information)[1], -variances


uniform = np.full(points.size, 1 / points.size)
result = mc.minimize(negative_log_determinant, uniform, geometry="burg", domain="simplex", ell=1, convex=True)
print(result)

optimum = np.isin(points, best) / 4
assert result.converged and abs(result.objective - negative_log_determinant(optimum)[0]) < 1e-8
assert abs(result.x - optimum).max() < 1e-4
