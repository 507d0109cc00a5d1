"""The kernels in NumPy, SciPy, Numba and JAX, by their textbook formulas, with η = ρ = 1 and q = 2."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import jax
import numba
import numpy as np
import optax
import scipy.special

from timing import Array, Timing, best_seconds, duration, library, row, timed

DIMS = (16, 10**3, 10**5, 10**6)
compiled = numba.njit(fastmath=True, error_model="numpy")

# Each formula takes an array module, so that NumPy and JAX share it.


def entropy_step(xp: Any, x: Array, y: Array, g: Array) -> Any:
    weights = x * xp.exp(g.min() - g)
    return weights / weights.sum()


def entropy_divergence(xp: Any, x: Array, y: Array, g: Array) -> Any:
    return (x * xp.log(x / y) - x + y).sum()


def entropy_envelope(xp: Any, x: Array, y: Array, g: Array) -> Any:
    least = g.min()
    return 2 * (x @ g - least + xp.log(x @ xp.exp(least - g)))


def entropy_mapping(xp: Any, x: Array, y: Array, g: Array) -> Any:
    weights = x * xp.exp(g.min() - g)
    return x @ g - weights @ g / weights.sum()


def cubic_ratio(xp: Any, squared_length: Any) -> Any:
    """The t with t + t³·squared_length = 1."""
    scale = xp.sqrt(3 * squared_length)
    return 2 * xp.sinh(xp.arcsinh(1.5 * scale) / 3) / scale


def polynomial_step(xp: Any, x: Array, y: Array, g: Array) -> Any:
    dual = (1 + x @ x) * x - g
    return cubic_ratio(xp, dual @ dual) * dual


def polynomial_divergence(xp: Any, x: Array, y: Array, g: Array) -> Any:
    xx, yy = x @ x, y @ y
    return (xx - yy) / 2 + (xx * xx - yy * yy) / 4 - (1 + yy) * (x @ y - yy)


def polynomial_envelope(xp: Any, x: Array, y: Array, g: Array) -> Any:
    moved = polynomial_step(xp, x, y, g)
    return -2 * (g @ moved - g @ x + polynomial_divergence(xp, moved, x, g))


def polynomial_mapping(xp: Any, x: Array, y: Array, g: Array) -> Any:
    return g @ x - g @ polynomial_step(xp, x, y, g)


# Numba's loops write into `out`, and answer in out[0].


@compiled
def loop_weights(x: Array, g: Array, out: Array) -> tuple[float, float]:
    least, total = g.min(), 0.0
    for i in range(x.size):
        out[i] = x[i] * np.exp(least - g[i])
        total += out[i]
    return least, total


@compiled
def loop_dot(x: Array, y: Array) -> float:
    total = 0.0
    for i in range(x.size):
        total += x[i] * y[i]
    return total


@compiled
def loop_entropy_step(x: Array, y: Array, g: Array, out: Array) -> None:
    out *= 1 / loop_weights(x, g, out)[1]


@compiled
def loop_entropy_divergence(x: Array, y: Array, g: Array, out: Array) -> None:
    total = 0.0
    for i in range(x.size):
        total += x[i] * np.log(x[i] / y[i]) - x[i] + y[i]
    out[0] = total


@compiled
def loop_entropy_envelope(x: Array, y: Array, g: Array, out: Array) -> None:
    least, total = loop_weights(x, g, out)
    out[0] = 2 * (loop_dot(x, g) - least + np.log(total))


@compiled
def loop_entropy_mapping(x: Array, y: Array, g: Array, out: Array) -> None:
    total = loop_weights(x, g, out)[1]
    out[0] = loop_dot(x, g) - loop_dot(out, g) / total


@compiled
def loop_products(x: Array, y: Array) -> tuple[float, float, float]:
    xx, xy, yy = 0.0, 0.0, 0.0
    for i in range(x.size):
        xx, xy, yy = xx + x[i] * x[i], xy + x[i] * y[i], yy + y[i] * y[i]
    return xx, xy, yy


@compiled
def loop_polynomial(x: Array, g: Array) -> tuple[float, float, float, float]:
    """One pass gives the step as a·x − t·g, and both measures."""
    xx, xg, gg = loop_products(x, g)
    dual = (1 + xx) ** 2 * xx - 2 * (1 + xx) * xg + gg
    scale = np.sqrt(3 * dual)
    t = 2 * np.sinh(np.arcsinh(1.5 * scale) / 3) / scale
    a, square = t * (1 + xx), t * t * dual
    mapping = xg - (a * xg - t * gg)
    divergence = (square - xx) / 2 + (square**2 - xx**2) / 4 - (1 + xx) * (a * xx - t * xg - xx)
    return a, t, 2 * (mapping - divergence), mapping


@compiled
def loop_polynomial_step(x: Array, y: Array, g: Array, out: Array) -> None:
    a, t, _, _ = loop_polynomial(x, g)
    for i in range(x.size):
        out[i] = a * x[i] - t * g[i]


@compiled
def loop_polynomial_divergence(x: Array, y: Array, g: Array, out: Array) -> None:
    xx, xy, yy = loop_products(x, y)
    out[0] = (xx - yy) / 2 + (xx * xx - yy * yy) / 4 - (1 + yy) * (xy - yy)


@compiled
def loop_polynomial_envelope(x: Array, y: Array, g: Array, out: Array) -> None:
    out[0] = loop_polynomial(x, g)[2]


@compiled
def loop_polynomial_mapping(x: Array, y: Array, g: Array, out: Array) -> None:
    out[0] = loop_polynomial(x, g)[3]


@compiled
def loop_axpy(x: Array, y: Array, g: Array, out: Array) -> None:
    for i in range(x.size):
        out[i] += 0.5 * x[i]


@compiled
def repeat(loop: Callable[..., None], calls: int, x: Array, y: Array, g: Array, out: Array) -> None:
    """Calls from compiled code, so that Numba pays no call overhead."""
    for _ in range(calls):
        loop(x, y, g, out)


def numpy_entropy_step(x: Array, y: Array, g: Array, out: Array) -> Array:
    np.exp(np.subtract(g.min(), g, out=out), out=out)
    out *= x
    out *= 1 / out.sum()
    return out


def numpy_entropy_divergence(x: Array, y: Array, g: Array, out: Array) -> Any:
    return x @ np.log(np.divide(x, y, out=out), out=out) - x.sum() + y.sum()


# Forms that only some kernels have: preallocated NumPy, and SciPy's own routines.
SPECIAL: dict[str, dict[str, Callable[[Array, Array, Array, Array], Any]]] = {
    "Entropic step": {
        "NumPy": numpy_entropy_step,
        "SciPy": lambda x, y, g, out: scipy.special.softmax(np.log(x, out=out) - g),
    },
    "KL": {
        "NumPy": numpy_entropy_divergence,
        "SciPy": lambda x, y, g, out: scipy.special.kl_div(x, y, out=out).sum(),
    },
}

KERNELS = (
    ("Entropic step", "entropy", "step", entropy_step, loop_entropy_step),
    ("KL", "entropy", "D", entropy_divergence, loop_entropy_divergence),
    ("Entropic `bfbe`", "entropy", "bfbe", entropy_envelope, loop_entropy_envelope),
    ("Entropic `bgm`", "entropy", "bgm", entropy_mapping, loop_entropy_mapping),
    ("Polynomial step", "polynomial:2", "step", polynomial_step, loop_polynomial_step),
    ("Polynomial D", "polynomial:2", "D", polynomial_divergence, loop_polynomial_divergence),
    ("Polynomial `bfbe`", "polynomial:2", "bfbe", polynomial_envelope, loop_polynomial_envelope),
    ("Polynomial `bgm`", "polynomial:2", "bgm", polynomial_mapping, loop_polynomial_mapping),
)


def first(result: Any) -> float:
    return float(np.ravel(result)[0])


def on_numba(loop: Callable[..., None], x: Array, y: Array, g: Array) -> Timing:
    out = np.zeros_like(x)
    repeat(loop, 1, x, y, g, out)
    answer = first(out)
    return Timing("Numba", best_seconds(lambda calls: repeat(loop, calls, x, y, g, out)), answer)


def on_jax(
    name: str, function: Callable[..., Any], *arrays: Array, answer: Callable[[Any], float] = first
) -> Timing:
    on_device = [jax.device_put(array) for array in arrays]
    executable = jax.jit(function).lower(*on_device).compile()
    return timed(name, lambda: executable(*on_device).block_until_ready(), answer)


def rows(rng: np.random.Generator, file: Path) -> Iterator[str]:
    for title, geometry, work, formula, loop in KERNELS:
        for dim in DIMS:
            if geometry == "entropy":
                inputs = np.vstack([rng.dirichlet(np.ones(dim), 2), rng.normal(size=dim)])
            else:
                inputs = rng.normal(size=(3, dim)) / np.sqrt(dim)
            inputs.tofile(file)
            x, y, g = inputs
            peers = [
                timed("NumPy", partial(formula, np, x, y, g), first),
                on_numba(loop, x, y, g),
                on_jax("JAX", partial(formula, jax.numpy), x, y, g),
            ]
            for name, form in SPECIAL.get(title, {}).items():
                peers.append(timed(name, partial(form, x, y, g, np.empty(dim)), first))
            yield row(f"{title}, d = {dim:,}", library(work, file, geometry=geometry, dim=dim), peers, 1e-8)


def projection_rows(rng: np.random.Generator, file: Path) -> Iterator[str]:
    for dim in DIMS:
        points = rng.normal(size=(max(1, 2**17 // dim), dim))
        points.tofile(file)
        own, in_rust = library("projection", file, dim=dim)
        peer = on_jax(
            "optax", optax.projections.projection_simplex, points[-1], answer=lambda x: float(x.max())
        )
        for other in (in_rust, peer):
            yield row(f"Simplex projection, d = {dim:,}", [own], [other], 1e-8)


def baselines() -> Iterator[str]:
    """What a pass over the memory costs, and a call that does next to nothing."""
    passes = (f"{duration(on_numba(loop_axpy, *np.ones((3, dim))).seconds)} at d = {dim:,}" for dim in DIMS)
    yield f"One plain `axpy` pass: {'; '.join(passes)}."
    one = np.ones(1)
    calls = [
        timed("NumPy", partial(np.negative, one, out=one), first),
        on_jax("JAX", jax.numpy.negative, one),
    ]
    overheads = "; ".join(f"{timing.name} {duration(timing.seconds)}" for timing in calls)
    yield f"Overhead of one call: {overheads}; none for Numba, which is called from compiled code."
