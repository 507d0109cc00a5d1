"""The kernels through the Python package, beside NumPy and JAX, with the overhead of a call on every side."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import jax
import numpy as np

import mirrorcheck as mc
from kernels import DIMS, KERNELS, first, on_jax
from timing import Array, row, timed


def euclidean_step(xp: Any, x: Array, y: Array, g: Array) -> Any:
    return x - 1.0 * g


def euclidean_divergence(xp: Any, x: Array, y: Array, g: Array) -> Any:
    gap = x - y
    return gap @ gap / 2


FORMULAS: list[tuple[str, str, str, Callable[..., Any]]] = [
    *(kernel[:4] for kernel in KERNELS),
    ("Euclidean step", "euclidean", "step", euclidean_step),
    ("Euclidean D", "euclidean", "D", euclidean_divergence),
]


def rows(rng: np.random.Generator, file: Path) -> Iterator[str]:
    for title, geometry, work, formula in FORMULAS:
        setting = mc.Setting(geometry)
        for dim in DIMS:
            if geometry == "entropy":
                x, y, g = np.vstack([rng.dirichlet(np.ones(dim), 2), rng.normal(size=dim)])
            else:
                x, y, g = rng.normal(size=(3, dim)) / np.sqrt(dim)
            calls: dict[str, Callable[[], Any]] = {
                "step": partial(setting.step, x, g, 1.0),
                "D": partial(setting.divergence, x, y),
                "bfbe": partial(setting.envelope, x, g, 1.0),
                "bgm": partial(setting.gradient_mapping, x, g, 1.0),
            }
            peers = [
                timed("NumPy", partial(formula, np, x, y, g), first),
                on_jax("JAX", partial(formula, jax.numpy), x, y, g),
            ]
            yield row(f"{title} from Python, d = {dim:,}", [timed("", calls[work], first)], peers, 1e-8)
