"""Times `check --best`, with its exact proof and counterexample, beside PEPit's floating-point bound.

Run alone, it compares every claim of `examples/pep` with PEPit, and stores PEPit's values for the tests.
"""

import json
import math
import warnings
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np

import avx2
from timing import command, row, timed

ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests" / "claims" / "pepit.json"
SOLVERS = ("CLARABEL", "SCS")
METHODS = ("gradient-descent", "fast-gradient", "proximal-point")


def theirs(example: str, arguments: Mapping[str, object], solver: str) -> float:
    module = import_module(f"PEPit.examples.{example}")
    solve = next(getattr(module, name) for name in dir(module) if name.startswith("wc_"))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return float(solve(**arguments, solver=solver, verbose=-1)[0])


def ours(name: str, *flags: object) -> float:
    """The value that is proved, once it is within 1e-6 of one that is refuted."""
    file = ROOT / "examples" / "pep" / f"{name}.toml"
    best = json.loads(command("check", file, "--best", "C", "--json", *flags))["best"]
    if None in best.values() or not math.isclose(
        Fraction(best["holds"]), Fraction(best["fails"]), rel_tol=1e-6
    ):
        raise SystemExit(f"{name}: the constant is not enclosed: {best}")
    return float(Fraction(best["holds"]))


def rows(_rng: np.random.Generator, _file: Path) -> Iterator[str]:
    """Our time is that of the whole command. PEPit's leaves out its import and its first call."""
    if avx2.IS_HELD:
        # The command has no switch that holds its linear algebra to AVX2.
        return
    stored = json.loads(STORED.read_text())
    for name in METHODS:
        for steps in (3, 10, 30):
            example, arguments = stored[name]["example"], {**stored[name]["arguments"], "n": steps}
            peers = [
                timed(f"PEPit on {solver}", partial(theirs, example, arguments, solver)) for solver in SOLVERS
            ]
            own = timed("", partial(ours, name, "--set", f"N={steps}"))
            yield row(f"Sharp constant: `{name}`, {steps} steps", [own], peers, 5e-2)


def main() -> None:
    stored = json.loads(STORED.read_text())
    for name, peer in stored.items():
        peer["value"] = theirs(peer["example"], peer["arguments"], SOLVERS[0])
        print(f"{name}: PEPit is off by a relative {peer['value'] / ours(name) - 1:.1e}")
    lines = (f"  {json.dumps(name)}: {json.dumps(peer)}" for name, peer in stored.items())
    STORED.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
