"""Poisson deconvolution in Burg's geometry, where the likelihood is smooth although its gradient is unbounded."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

import mirrorcheck as mc

Array = NDArray[np.float64]

pixels = np.arange(40)
blur = np.exp(-0.5 * np.subtract.outer(pixels, pixels) ** 2)
counts = np.random.default_rng(0).poisson(blur @ (200 + 150 * np.sin(pixels / 3)))


def negative_log_likelihood(x: Array) -> tuple[float, Array]:
    rates = blur @ x
    return rates.sum() - counts @ np.log(rates), blur.T @ (1 - counts / rates)


start = np.full(pixels.size, 100.0)
result = mc.minimize(
    negative_log_likelihood, start, geometry="burg", domain="orthant", ell=counts.sum(), convex=True
)
print(result)

options = {"ftol": 0, "gtol": 1e-12}
peer = minimize(negative_log_likelihood, start, jac=True, bounds=[(0, None)] * start.size, options=options)
assert result.converged and abs(result.objective - peer.fun) < 1e-6
