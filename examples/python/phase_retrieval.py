"""Phase retrieval: a nonconvex quartic, which is smooth relative to |x|^2/2 + |x|^4/4."""

import numpy as np
from numpy.typing import NDArray

import mirrorcheck as mc

Array = NDArray[np.float64]

rng = np.random.default_rng(0)
signal, sensors = rng.normal(size=20), rng.normal(size=(200, 20))
intensities = (sensors @ signal) ** 2


def misfit(x: Array) -> tuple[float, Array]:
    amplitudes = sensors @ x
    residuals = amplitudes**2 - intensities
    return (residuals**2).sum() / 4, sensors.T @ (residuals * amplitudes)


squares = (sensors**2).sum(axis=1)
ell = 3 * squares @ squares + squares @ intensities
result = mc.minimize(misfit, rng.normal(size=20), geometry="polynomial:2", ell=ell, lower_bound=0)
print(result)

# The optimum is the signal, up to its sign.
assert result.converged and min(abs(result.x - signal).max(), abs(result.x + signal).max()) < 1e-8
