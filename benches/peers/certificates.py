"""What `--certify 10` adds to a run of each model, through the command."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from solvers import gymnasium_table, save, save_table
from timing import command, duration, timed

ROWS, COLUMNS = 10_000, 30


def certified(title: str, *run: object) -> Iterator[str]:
    def held(out: str) -> float:
        return float(json.loads(out)["certified"]["outcome"] == "held")

    for method, flags in [("", ()), (", `--batch 32 --steps 5000`", ("--batch", 32, "--steps", 5000))]:
        alone, both = (
            timed(
                "",
                partial(command, "run", *run, *flags, "--threads", 1, "--json", *more, may_stop_short=True),
                held,
            )
            for more in [(), ("--certify", 10)]
        )
        if not both.answer:
            raise SystemExit(f"{title}{method}: the certificate did not hold")
        times = f"{duration(alone.seconds)}, the run alone | {duration(both.seconds)}"
        yield f"| `--certify 10`, {title}{method} | {times}, {both.seconds / alone.seconds:.1f} times that |"


def rows(rng: np.random.Generator, file: Path) -> Iterator[str]:
    features = rng.normal(size=(ROWS, COLUMNS))
    scores = features @ rng.normal(size=COLUMNS) / 3
    save(file, features, np.sign(scores + rng.logistic(size=ROWS)))
    yield from certified("logistic", "logistic", file)
    yield from certified("sigmoid", "sigmoid", file)
    save(file, features, scores + rng.normal(size=ROWS))
    yield from certified("least squares", "least-squares", file)
    np.savetxt(file, features * np.linspace(1, 3, COLUMNS), delimiter=",")
    yield from certified("autoencoder", "autoencoder", file, "--rank", 3)
    np.savetxt(file, np.exp(0.02 * features), delimiter=",")
    yield from certified("portfolio", "portfolio", file, "--rows", "relatives")
    save_table(file, gymnasium_table("FrozenLake-v1", map_name="8x8"))
    yield from certified("FrozenLake 8 × 8", "mdp", file, "--gamma", 0.9)
