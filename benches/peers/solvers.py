"""Whole runs beside the solvers that users would otherwise reach for, on bundled and on generated data.

Reading is left out on both sides. A peer with a tolerance gets the loosest that brings it within 10⁻⁹ of the optimum.
"""

import math
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium  # type: ignore[import-not-found, unused-ignore]
import numpy as np
import scipy.sparse
from sklearn import datasets, linear_model, preprocessing
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer

from timing import Array, Timing, library, row, timed

ACCURACY = 1e-9

# The side of a grid, and that of one with ten times the states.
SIDES = (50, 158)

warnings.simplefilter("ignore", ConvergenceWarning)


def solved(model: str, file: Path, **flags: object) -> list[Timing]:
    return library("solve", file, model=model, **flags)


def save(file: Path, features: Array, targets: Array) -> None:
    np.savetxt(file, np.column_stack([features, targets]), "%.17g", ",")


def accurate(
    name: str, fit: Callable[[float], Any], objective: Callable[[Any], float], least: float
) -> Timing:
    """Times `fit(tolerance)` at the loosest tolerance that is accurate enough."""
    tolerances = (10 ** (-power / 2) for power in range(2, 30))
    tolerance = next(tol for tol in tolerances if math.isclose(objective(fit(tol)), least, rel_tol=ACCURACY))
    return timed(name, partial(fit, tolerance), objective)


def logistic_loss(features: Any, labels: Array, x: Array) -> float:
    return float(np.logaddexp(0, -labels * (features @ x)).mean())


def stochastic_rows(
    rng: np.random.Generator, file: Path, ridge: float = 0.01, batch: int = 32
) -> Iterator[str]:
    features, labels = datasets.load_breast_cancer(return_X_y=True)
    features, labels = preprocessing.scale(features), 2.0 * labels - 1
    save(file, features, labels)
    ours = partial(solved, "logistic", file, reg=f"elastic:0:{ridge}")
    least, seeds = ours()[0].answer, rng.integers(2**31, size=5).tolist()

    def objective(fitted: Any) -> float:
        x = fitted.coef_[0]
        return logistic_loss(features, labels, x) + float(ridge / 2 * x @ x)

    def sgd(seed: int) -> float:
        model = linear_model.SGDClassifier(
            "log_loss", alpha=ridge, fit_intercept=False, max_iter=20, tol=None, random_state=seed
        )
        return objective(model.fit(features, labels))

    # A draw is used at the iterate and at the anchor, and half a pass of draws takes one full gradient.
    for counted, draws in [("of draws", 20 * len(labels)), ("of all gradients", 5 * len(labels))]:
        own = (
            np.median([ours(batch=batch, steps=draws // batch, seed=seed)[0].answer for seed in seeds])
            - least
        )
        peer = np.median([sgd(seed) for seed in seeds]) - least
        yield f"| `--batch {batch}`, breast cancer: gap after 20 passes {counted} | {peer:.1e}, `SGDClassifier` | {own:.1e} |"

    def saga(tolerance: float) -> Any:
        model = linear_model.LogisticRegression(
            C=1 / (ridge * len(labels)), solver="saga", fit_intercept=False, tol=tolerance, max_iter=10**5
        )
        return model.set_params(random_state=seeds[0]).fit(features, labels)

    peers = [accurate("`saga`", saga, objective, least)]
    for size in (1, batch):
        yield row(
            f"The same with `--batch {size}`, until converged",
            ours(batch=size, seed=seeds[0]),
            peers,
            2 * ACCURACY,
        )


def least_squares_rows(rng: np.random.Generator, file: Path) -> Iterator[str]:
    diabetes, progression = datasets.load_diabetes(return_X_y=True)
    cubic = preprocessing.PolynomialFeatures(3, include_bias=False).fit_transform(diabetes)
    digits = rng.permutation(datasets.load_digits().data).T
    wide, image = np.ascontiguousarray(digits[:, 1:]), digits[:, 0]

    def loss(features: Array, targets: Array, x: Array) -> float:
        return float(np.mean((features @ x - targets) ** 2) / 2)

    for name, features, targets in [
        ("cubic features, 442 × 285", cubic, progression),
        ("64 × 1,796", wide, image),
    ]:
        save(file, features, targets)
        # The wide data is fitted exactly, so the answers are compared as shares of the loss at the origin.
        origin = float(np.mean(targets**2) / 2)
        peer = timed("`lstsq`", partial(np.linalg.lstsq, features, targets), lambda _: 0.0)
        peer = Timing(
            peer.name, peer.seconds, origin - loss(features, targets, np.linalg.lstsq(features, targets)[0])
        )
        ours = [Timing(own.name, own.seconds, origin - own.answer) for own in solved("least-squares", file)]
        yield row(f"Least squares, {name}", ours, [peer], 1e-12)

    for share in (1e-2, 1e-3, 1e-4):
        weight = share * float(np.abs(image @ wide).max()) / len(image)
        lars = linear_model.LassoLars(weight, fit_intercept=False, fit_path=False, max_iter=5000).fit(
            wide, image
        )
        least = loss(wide, image, lars.coef_.ravel()) + weight * float(np.abs(lars.coef_).sum())
        peer = Timing("LARS", timed("", partial(lars.fit, wide, image), lambda _: 0.0).seconds, least)
        ours = solved("least-squares", file, reg=f"l1:{weight!r}")
        yield row(f"Lasso, 64 × 1,796, at {share:g} of the weight that gives 0", ours, [peer], 1e-7)


def sparse_rows(rng: np.random.Generator, file: Path) -> Iterator[str]:
    even = scipy.sparse.random_array((50_000, 5_000), density=0.004, rng=rng)
    yield sparse_row("columns equally common", even, rng.normal(size=5_000), rng, file)
    # Documents of 20 to 140 words, drawn by Zipf's law and weighted by tf-idf. A tenth of the words matter.
    documents = np.repeat(np.arange(20_000, dtype=np.int32), rng.integers(20, 140, 20_000))
    shares = 1 / np.arange(1, 40_001)
    words = rng.choice(len(shares), len(documents), p=shares / shares.sum()).astype(np.int32)
    text = TfidfTransformer().fit_transform(scipy.sparse.csr_array((np.ones(len(words)), (documents, words))))
    truth = 20 * rng.normal(size=text.shape[1]) * (rng.random(text.shape[1]) < 0.1)
    yield sparse_row("as common as words", text, truth, rng, file)
    # The indicators of each field add up to one, so the columns are dependent.
    levels = [rng.zipf(1.3, 125_000) % count for count in (2, 3, 5, 10, 30, 100, 1000, 3000)]
    fields = preprocessing.OneHotEncoder().fit_transform(np.column_stack(levels))
    yield sparse_row("indicators of eight fields", fields, rng.normal(size=fields.shape[1]) / 2, rng, file)


def sparse_row(
    name: str, matrix: Any, truth: Array, rng: np.random.Generator, file: Path, weight: float = 1e-4
) -> str:
    features = scipy.sparse.csr_matrix(matrix).sorted_indices()
    labels = np.sign(features @ truth + rng.logistic(size=features.shape[0]))
    datasets.dump_svmlight_file(features, labels, str(file), zero_based=False)
    ours = partial(solved, "logistic", file, reg=f"l1:{weight}")

    def objective(fitted: Any) -> float:
        return logistic_loss(features, labels, fitted.coef_[0]) + weight * float(np.abs(fitted.coef_).sum())

    def liblinear(tolerance: float) -> Any:
        model = linear_model.LogisticRegression(
            l1_ratio=1, C=1 / (weight * len(labels)), solver="liblinear", fit_intercept=False, tol=tolerance
        )
        return model.set_params(random_state=0).fit(features, labels)

    peer = accurate("LIBLINEAR", liblinear, objective, ours()[0].answer)
    title = f"Sparse ℓ₁ logistic, 10⁶ entries, {name}, `--tolerance 1e-9`"
    return row(title, ours(tolerance=ACCURACY), [peer], 2 * ACCURACY)


def gymnasium_table(name: str, **options: Any) -> Array:
    """The rows (state, action, next state, probability, reward), with one terminal state after the others."""
    model: Any = gymnasium.make(name, **options).unwrapped
    return np.array(
        [
            (state, action, len(model.P) if is_done else following, probability, reward)
            for state, actions in model.P.items()
            for action, outcomes in actions.items()
            for probability, following, reward, is_done in outcomes
        ]
    )


def grid_table(rng: np.random.Generator, side: int) -> Array:
    """A move slips sideways one time in five and costs from 1 to 2; the last corner is terminal."""
    states, moves = np.arange(side * side - 1), [(0, 1), (1, 0), (0, -1), (-1, 0)]
    costs, parts = rng.uniform(1, 2, len(states)), []
    for action in range(4):
        for turn, chance in [(0, 0.8), (1, 0.1), (3, 0.1)]:
            down, right = moves[(action + turn) % 4]
            following = np.clip(states // side + down, 0, side - 1) * side + np.clip(
                states % side + right, 0, side - 1
            )
            parts.append(np.column_stack(np.broadcast_arrays(states, action, following, chance, -costs)))
    return np.concatenate(parts)


def value_iteration(table: Array, gamma: float) -> float:
    """On a sparse matrix, until the Bellman residual proves the values to 10⁻⁹. Every state offers every action."""
    state, action, following = table[:, :3].astype(int).T
    states, actions = following.max() + 1, action.max() + 1
    pair = action * states + state
    moves = scipy.sparse.csr_array((gamma * table[:, 3], (pair, following)), (actions * states, states))
    rewards, values = np.bincount(pair, table[:, 3] * table[:, 4], actions * states), np.zeros(states)
    while True:
        previous, values = values, (rewards + moves @ values).reshape(actions, states).max(axis=0)
        if np.abs(values - previous).max() <= ACCURACY * (1 - gamma) * abs(values.mean()):
            return -float(values.mean())


def save_table(file: Path, table: Array) -> None:
    np.savetxt(file, table, "%.17g", ",", header="state,action,next_state,probability,reward", comments="")


def sampled_policy_rows(rng: np.random.Generator, file: Path) -> Iterator[str]:
    table = gymnasium_table("FrozenLake-v1", map_name="8x8")
    save_table(file, table)
    own = solved("mdp", file, gamma="0.9", batch=32, steps=5000, seed=int(rng.integers(2**31)))[0].answer
    yield f"| `--batch 32 --steps 5000`, FrozenLake 8 × 8: Φ | {value_iteration(table, 0.9):.7f}, the optimum | {own:.7f} |"


def policy_rows(rng: np.random.Generator, file: Path) -> Iterator[str]:
    taxi = next(name for name in gymnasium.registry if name.startswith("Taxi"))
    grids = [(f"A grid of {side * side:,} states", grid_table(rng, side)) for side in SIDES]
    for name, table in [("Taxi", gymnasium_table(taxi)), *grids]:
        save_table(file, table)
        for gamma in (0.9, 0.99):
            peer = timed("value iteration", partial(value_iteration, table, gamma))
            yield row(f"{name}, γ = {gamma}", solved("mdp", file, gamma=str(gamma)), [peer], 2 * ACCURACY)


def rows(rng: np.random.Generator, file: Path) -> Iterator[str]:
    for part in (stochastic_rows, sampled_policy_rows, sparse_rows, policy_rows):
        yield from part(rng, file)
