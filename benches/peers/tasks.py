"""Whole tasks: stochastic runs, certified cases and reading files."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import jax
import numpy as np
import pandas as pd
import scipy.sparse
from flint import arb
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

import avx2
from kernels import compiled, loop_dot, on_jax
from timing import Array, command, library, row, timed


@compiled
def numba_run(relatives: Array, eta: float, steps: int) -> Array:
    periods, dim = relatives.shape
    x: Array = np.full(dim, 1 / dim)
    for t in range(steps):
        a = relatives[np.random.randint(periods)]
        factor, total = eta / np.sqrt(t + 1.0) / loop_dot(a, x), 0.0
        for i in range(dim):
            x[i] *= np.exp(factor * (a[i] - 1))
            total += x[i]
        x *= 1 / total
    return x


def jax_run(relatives: Any, eta: float, steps: int) -> Any:
    periods, dim = relatives.shape

    def step(x: Any, draw: tuple[Any, Any]) -> tuple[Any, None]:
        a = relatives[draw[0]]
        weights = x * jax.numpy.exp(draw[1] / (a @ x) * (a - 1))
        return weights / weights.sum(), None

    draws = jax.random.randint(jax.random.key(0), (steps,), 0, periods)
    sizes = eta / jax.numpy.sqrt(jax.numpy.arange(1.0, steps + 1))
    return jax.lax.scan(step, jax.numpy.full(dim, 1 / dim), (draws, sizes))[0]


def run_rows(name: str, relatives: Array, steps: int, file: Path) -> Iterator[str]:
    """`--batch 1 --step sqrt`. The draws differ, so the objectives agree only loosely."""
    high, low = relatives.max(axis=1), relatives.min(axis=1)
    eta = float(0.5 / np.mean((high - low) ** 2 / (4 * high * low)))

    def objective(x: Any) -> float:
        return float(-np.log(relatives @ np.asarray(x)).mean())

    short = steps // 10
    peers = [
        timed("Numba", partial(numba_run, relatives, eta, short), objective).per(short),
        on_jax("JAX `scan`", partial(jax_run, eta=eta, steps=short), relatives, answer=objective).per(short),
    ]
    np.savetxt(file, relatives, delimiter=",")
    (ours,) = library("solve", file, model="portfolio", batch=1, step="sqrt", steps=short)
    yield row(f"A portfolio step, {name}", [ours.per(short)], peers, 0.2)
    if avx2.IS_HELD:
        return
    flags = (
        "--rows",
        "relatives",
        "--batch",
        1,
        "--step",
        "sqrt",
        "--steps",
        steps,
        "--threads",
        1,
        "--json",
    )
    whole = timed(
        "command",
        partial(command, "run", "portfolio", file, *flags),
        lambda out: json.loads(out)["objective"],
    )
    yield row(f"The same by `run`, {steps:,} steps, reading included", [whole.per(steps)], peers, 0.2)


def arb_lemma_1a(point: list[float], gradient: list[float]) -> bool:
    """2·bfbe(x, 1/2) ≥ bgm(x, 1) ≥ ‖x⁺ − x‖₁² for entropy, in 53-bit balls."""
    x, g = [arb(value) for value in point], [arb(value) for value in gradient]

    def normalised(weights: list[Any]) -> list[Any]:
        total = sum(weights)
        return [weight / total for weight in weights]

    def divergence(u: list[Any], v: list[Any]) -> Any:
        return sum(a * (a / b).log() for a, b in zip(u, v, strict=True))

    x = normalised(x)
    near, far = (normalised([a * (b * -eta).exp() for a, b in zip(x, g, strict=True)]) for eta in (1, 2))
    envelope = -(sum(c * (a - b) for a, b, c in zip(far, x, g, strict=True)) + divergence(far, x) / 2)
    mapping = divergence(near, x) + divergence(x, near)
    return bool(2 * envelope >= mapping >= sum(abs(a - b) for a, b in zip(near, x, strict=True)) ** 2)


def certified_rows(rng: np.random.Generator, file: Path) -> Iterator[str]:
    for dim in (4, 32):
        cases = np.stack([rng.dirichlet(np.ones(dim), 200), rng.normal(size=(200, dim))], axis=1)
        cases.tofile(file)
        peer = timed("python-flint", partial(count_held, cases.tolist())).per(len(cases))
        yield row(f"A certified case of Lemma 1a, d = {dim}", library("certify", file, dim=dim), [peer], 0)


def count_held(cases: list[list[list[float]]]) -> int:
    return sum(arb_lemma_1a(*case) for case in cases)


def csv_rows(rng: np.random.Generator, file: Path) -> Iterator[str]:
    for digits in (6, 17):
        np.savetxt(file, rng.lognormal(size=(50_000, 21)), f"%.{digits}g", ",")
        peers = [
            timed(
                f"pandas ({engine})",
                partial(pd.read_csv, file, header=None, dtype=float, engine=engine),
                lambda table: float(table.to_numpy()[:, :-1].sum()),
            )
            for engine in ("c", "pyarrow")
        ]
        yield row(f"Reading CSV, 10⁶ numbers of {digits} digits", library("read", file), peers, 1e-9)


def sparse_rows(rng: np.random.Generator, file: Path) -> Iterator[str]:
    features = scipy.sparse.csr_matrix(scipy.sparse.random_array((50_000, 5_000), density=0.004, rng=rng))
    labels = np.sign(features @ rng.normal(size=5_000) + rng.logistic(size=50_000))
    dump_svmlight_file(features, labels, str(file), zero_based=False)
    reader = timed("scikit-learn", partial(load_svmlight_file, file), lambda data: float(data[0].sum()))
    yield row("Reading LIBSVM, 10⁶ entries", library("read", file), [reader], 1e-9)
