"""Times mirrorcheck beside its peers on one core and on fresh inputs, and prints a Markdown table.

`make bench` builds, installs and runs it; `make bench ARGS='--only kernels'` passes arguments.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from itertools import chain
from pathlib import Path

# The libraries size their thread pools as they load, so the process is pinned first.
CORES = os.sched_getaffinity(0)
os.sched_setaffinity(0, {max(CORES)})
os.environ["JAX_ENABLE_X64"] = "1"

import numpy as np

import avx2
import certificates
import kernels
import package
import pep
import solvers
import tasks
from timing import command, duration, timed

PEERS = (
    "numpy",
    "scipy",
    "numba",
    "jax",
    "optax",
    "python-flint",
    "pandas",
    "pepit",
    "pyarrow",
    "scikit-learn",
)


def run_rows(rng: np.random.Generator, file: Path) -> Iterator[str]:
    for periods, dim, steps in [(5651, 36, 10**7), (100, 1000, 10**6)]:
        relatives = np.exp(rng.normal(np.linspace(0, 0.005, dim), 0.02, (periods, dim)))
        yield from tasks.run_rows(f"d = {dim}", relatives, steps, file)


def thread_rows(rng: np.random.Generator, file: Path) -> Iterator[str]:
    table = rng.normal(size=(20_000, 101))
    table[:, -1] = np.sign(table[:, -1])
    np.savetxt(file, table, "%.4g", ",")
    jobs: dict[str, tuple[object, ...]] = {
        "Search: `check lemma-1a sandwich`": ("check", "lemma-1a", "sandwich"),
        "Ensembles: `check theorem-1-runs`": ("check", "theorem-1-runs"),
        "Gradients: `run logistic`, 20,000 × 100": (
            "run",
            "logistic",
            file,
            "--steps",
            3000,
            "--step",
            "constant",
        ),
    }
    os.sched_setaffinity(0, CORES)
    for title, job in jobs.items():
        one, two = (timed("", partial(command, *job, "--json", "--threads", n), hash) for n in (1, 2))
        if one.answer != two.answer:
            raise SystemExit(f"{title}: the output depends on the number of threads")
        yield f"| {title} | {duration(one.seconds)} | {duration(two.seconds)} | **{one.seconds / two.seconds:.2f}×** |"


PARTS: dict[str, Callable[[np.random.Generator, Path], Iterator[str]]] = {
    "kernels": kernels.rows,
    "projection": kernels.projection_rows,
    "package": package.rows,
    "solvers": solvers.rows,
    "dense": solvers.least_squares_rows,
    "certificates": certificates.rows,
    "constants": pep.rows,
    "runs": run_rows,
    "certified": tasks.certified_rows,
    "csv": tasks.csv_rows,
    "sparse": tasks.sparse_rows,
}

# The parts that are timed again on AVX2. Our dense products cannot be held to it, nor can the command or the package.
HELD = ("kernels", "projection", "solvers", "runs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=[*PARTS, "threads"], default=[*PARTS, "threads"])
    parser.add_argument(
        "--prices", type=Path, help="also time runs on this CSV file of prices, with a header"
    )
    arguments = parser.parse_args()
    if avx2.IS_HELD:
        avx2.hold_jax()
    rng = np.random.default_rng()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "input"
        rows = [PARTS[name](rng, file) for name in PARTS if name in arguments.only]
        if arguments.prices:
            prices = np.loadtxt(arguments.prices, delimiter=",", skiprows=1)
            rows.append(tasks.run_rows(f"`{arguments.prices.name}`", prices[1:] / prices[:-1], 10**7, file))
        print("| Work | Fastest peer | mirrorcheck |\n|---|---|---|")
        for line in chain(*rows, [""], kernels.baselines()):
            print(line, flush=True)
        print(f"Start-up of the command: {duration(timed('', partial(command, '--version'), len).seconds)}.")
        print(f"Peers: {', '.join(f'{name} {version(name)}' for name in PEERS)}.")
        if "threads" in arguments.only:
            print(
                "\n| Work | One thread | Two threads | Gain |\n|---|---|---|---|",
                *thread_rows(rng, file),
                sep="\n",
            )
    again = [name for name in HELD if name in arguments.only]
    if again and avx2.has_avx512() and not avx2.IS_HELD:
        print("\nWith both sides held to AVX2:\n", flush=True)
        subprocess.run(
            [sys.executable, __file__, "--only", *again], env=os.environ | avx2.ENVIRONMENT, check=True
        )


if __name__ == "__main__":
    main()
