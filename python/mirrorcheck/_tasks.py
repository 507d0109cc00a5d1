"""The commands, as functions."""

import inspect
import json
import os
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._data import Array, floats, is_table, run_data
from ._flags import AuditFlags, CheckFlags, EvalFlags, Path, RunFlags, SolverFlags, Values, spelled, to_json
from ._results import Audited, Checked, Evaluated, Solved

# NumPy has no bf16, whose values are all f32 values.
FLOATS: dict[str, type[np.floating[Any]]] = {"f16": np.float16, "bf16": np.float32, "f32": np.float32}


@overload
def check(claim: list[Path], **flags: Unpack[CheckFlags]) -> list[Checked]: ...
@overload
def check(claim: Path, **flags: Unpack[CheckFlags]) -> Checked: ...
def check(claim: Path | list[Path], **flags: Unpack[CheckFlags]) -> Checked | list[Checked]:
    """Proves a claim, or refutes it with a certified counterexample, or says that it did neither.

    `claim` is an inequality, an entry of the ledger or a claim file. A list of entries, files and folders
    gives a list of results; an empty one is the whole ledger. Floats in `set` mean their decimals.

    >>> check("s + 1/s >= 2.001").witness.s
    Fraction(1, 1)
    """
    if isinstance(claim, list):
        return [Checked(each) for each in _native.check([os.fspath(name) for name in claim], spelled(flags))]
    # The name of an entry or a file has no blank or operator, unless that file exists.
    if isinstance(claim, str) and re.search(r"[ <>=()^*+]", claim) and not os.path.exists(claim):
        return Checked(*_native.check([], spelled({"claim": claim, **flags})))
    if os.path.isdir(claim):
        raise ValueError(f"{claim} is a folder: give it in a list, for a list of results")
    return check([claim], **flags)[0]


@overload
def eval(expression: str, *, cases: None = None, **flags: Unpack[EvalFlags]) -> Evaluated: ...
@overload
def eval(
    expression: str, *, cases: Path | Iterable[Values], **flags: Unpack[EvalFlags]
) -> list[Evaluated]: ...
def eval(
    expression: str, *, cases: Path | Iterable[Values] | None = None, **flags: Unpack[EvalFlags]
) -> Evaluated | list[Evaluated]:
    """The value of an expression on the tuned kernels, its exact value, and the error in ULP.

    `set` gives the variables their values: floats and arrays as they are, or `Fraction`s. With `cases`, a
    file or a list of such mappings, there is one result for each.

    >>> eval("D(x, y)", set={"x": [1, 2], "y": [0, 0]}).exact
    Fraction(5, 2)
    """
    text, file = listed(cases)
    results = [Evaluated(*each) for each in _native.evaluate(expression, text, spelled({**flags, **file}))]
    return results[0] if cases is None else results


def audit(
    expression: str,
    kernel: Callable[..., ArrayLike | None] | Sequence[Path],
    *,
    cases: Path | Iterable[Values] | None = None,
    **flags: Unpack[AuditFlags],
) -> Audited:
    """Grades `kernel` as `accurate`, `stable` or `faulty`, against the exact value of an expression.

    A callable gets the expression's variables as arrays of the `dtype`: by name if it has parameters of
    those names, and otherwise in the order in which they first occur. It runs on this thread, and its
    exception comes through unchanged. A list of words is run as a command.

    >>> audit("sqrt(t)", np.sqrt).assert_passed()
    """
    if isinstance(kernel, str):
        raise TypeError("a kernel is a callable, or a command as a list of words")
    tested = (
        answering(kernel, FLOATS.get(flags.get("dtype", "f64"), np.float64)) if callable(kernel) else kernel
    )
    text, file = listed(cases)
    # Overflow is what the audit sets out to cause, and the grade reports it.
    with np.errstate(all="ignore"):
        return Audited(_native.audit(expression, tested, text, spelled({**flags, **file})))


def run(
    model: str,
    data: Any,
    y: ArrayLike | None = None,
    *,
    start: Path | ArrayLike | None = None,
    **flags: Unpack[RunFlags],
) -> Solved:
    """Solves `portfolio`, `least-squares`, `logistic`, `sigmoid`, `autoencoder` or `mdp`.

    `data` has a row for each record, and `y` the targets. It is an array, which is not copied if it is
    `float64` in C order, a SciPy sparse matrix, a data frame or the path of a file. A frame without `y` is
    read as a file is, so `target` names its column. `certify=N` certifies N steps and the result.

    >>> run("portfolio", [[1, 2], [1, 0.6]], rows="relatives").x.round(4)
    array([0.25, 0.75])
    """
    given: dict[str, object] = {"header": is_table(data, y), **flags}
    if start is None or isinstance(start, str | os.PathLike):
        given["start"], values = start, None
    else:
        values = floats("start", start).ravel().tolist()
    return Solved(_native.run(model, run_data(data, y), values, spelled(given)))


def minimize(
    value_and_gradient: Callable[[Array], tuple[float, ArrayLike]],
    x0: ArrayLike,
    *,
    ell: float,
    convex: bool = False,
    lower_bound: float | None = None,
    **flags: Unpack[SolverFlags],
) -> Solved:
    """Minimises your own objective F, plus `reg`, over `domain` by mirror descent from `x0`.

    `ell` is its smoothness relative to the geometry: |F(x) - F(y) - <grad F(y), x - y>| <= ell*D(x, y).
    A loose one costs little, since backtracking takes longer steps. `x` has the shape of `x0`. An exception
    in the function comes through unchanged.

    >>> minimize(lambda x: (x @ x, 2 * x), [0.9, 0.1], geometry="entropy", ell=2).x.round(6)
    array([0.5, 0.5])
    """
    start = floats("x0", x0)

    def flat(x: Array) -> tuple[float, ArrayLike]:
        value, gradient = value_and_gradient(x.reshape(start.shape))
        return float(value), np.ravel(gradient)

    # Backtracking tries steps that overflow, and rejects them.
    with np.errstate(all="ignore"):
        known = (ell, convex, lower_bound)
        solved = Solved(_native.minimize(flat, start.ravel().tolist(), known, spelled(flags)))
    solved.x = solved.x.reshape(start.shape)
    return solved


def listed(cases: Path | Iterable[Values] | None) -> tuple[str | None, dict[str, object]]:
    """Cases as lines of JSON, or else the flag that names their file."""
    if cases is None or isinstance(cases, str | os.PathLike):
        return None, {"cases": cases}
    return "\n".join(map(to_json, cases)), {}


def answering(
    kernel: Callable[..., ArrayLike | None], dtype: type[np.floating[Any]]
) -> Callable[[str], object]:
    """`kernel` as a function from a case in JSON to a float, a list of floats or `None`."""
    try:
        parameters = list(inspect.signature(kernel).parameters.values())
    except ValueError:
        parameters = []
    names = {each.name for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)}
    takes_only_names = [each.kind for each in parameters] == [inspect.Parameter.VAR_KEYWORD]

    def argument(value: Any) -> object:
        try:
            return np.array(value, dtype)[()]
        except ValueError:
            # Noise and a hinge have parts of different shapes.
            return list(map(argument, value))

    def answer(text: str) -> object:
        case = {name: argument(value) for name, value in json.loads(text).items()}
        result = kernel(**case) if takes_only_names or case.keys() <= names else kernel(*case.values())
        if result is None:
            return None
        numbers = floats("the answer", result)
        return (numbers if numbers.ndim == 0 else floats("the answer", numbers, 1)).tolist()

    return answer
