"""Results: the command line's JSON as attributes, its text as `repr`, and its page in a notebook."""

import html
import json
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import Any, Literal

import numpy as np

from ._data import Array

# A result as JSON, as text, and as a notebook shows it.
Shown = tuple[str, str, str | None]

NOT_FINITE = ("inf", "-inf", "nan")

# Past this decimal exponent, a fraction would take too long to write out.
LARGEST_EXPONENT = 100_000


class Record(Mapping[str, Any]):
    """A JSON object, whose keys are also its attributes."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        vars(self).update(fields)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"there is no `{name}` among {', '.join(self)}")

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))

    def __repr__(self) -> str:
        return repr(vars(self))


def converted(value: Any, convert: Callable[[str], object]) -> Any:
    """`value` with `convert` applied to every string in it."""
    if isinstance(value, Record):
        return Record({key: converted(value[key], convert) for key in value})
    if isinstance(value, list):
        return [converted(item, convert) for item in value]
    return convert(value) if isinstance(value, str) else value


def to_float(text: str) -> object:
    return float(text) if text in NOT_FINITE else text


def to_fraction(text: str) -> object:
    if text in NOT_FINITE or abs(int(text.partition("e")[2] or 0)) > LARGEST_EXPONENT:
        return to_float(text)
    return Fraction(text)


class Result(Record):
    __slots__ = ("_rich", "_text")

    def __init__(self, shown: Shown) -> None:
        text, self._text, self._rich = shown
        super().__init__(vars(json.loads(text, object_hook=Record)))

    def __repr__(self) -> str:
        return self._text.rstrip()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))


class Paged(Result):
    def _repr_html_(self) -> str | None:
        """The page of `report=`, in a frame that keeps its style out of the notebook's."""
        style = "width:100%;height:48rem;border:0"
        return self._rich and f'<iframe sandbox style="{style}" srcdoc="{html.escape(self._rich)}"></iframe>'


class Judged(Result):
    def assert_passed(self) -> None:
        """Fails a test with the whole report, unless the command would exit with 0."""
        __tracebackhide__ = True
        if not self:
            raise AssertionError(repr(self))


class Checked(Judged):
    """The verdict on a claim, with its proof or its counterexample."""

    verdict: Literal["proved", "refuted", "not-refuted", "consistent", "inconclusive"]
    as_expected: bool
    witness: Record | None
    """The counterexample, in `Fraction`s. It can be given back as `set`."""
    failure: Record | None
    tightest: list[Record]

    def __init__(self, shown: Shown) -> None:
        super().__init__(shown)
        for example in filter(None, [self.failure, *self.tightest]):
            vars(example)["case"] = converted(example.case, to_fraction)
        if self.failure:
            self.witness = self.failure.case
        if "best" in self:
            vars(self)["best"] = converted(self.best, to_fraction)

    def __bool__(self) -> bool:
        return self.as_expected

    def _repr_latex_(self) -> str | None:
        """The proof or the counterexample. Without either, the text says more."""
        return self._rich if self.verdict in ("proved", "refuted") else None


class Evaluated(Result):
    """An expression's value in floating point and exactly, and the distance between them."""

    fast: Any
    """A float, or a list of them."""
    exact: Any
    """A `Fraction`, or a list of them: the value itself if `is_rational`, or else its first `digits`.

    It is `None` if no precision resolves the value, and text if its decimal exponent is past 100,000.
    """
    is_rational: bool
    ulp: float | None

    def __init__(self, shown: Shown, fractions: str) -> None:
        super().__init__(shown)
        rational = json.loads(fractions)
        self.is_rational = rational is not None
        self.exact = converted(rational or self.exact, to_fraction)
        self.fast, self.ulp = converted([self.fast, self.ulp], to_float)


class Audited(Judged, Paged):
    """The grade of a kernel, with an example of each fault."""

    passed: bool
    verdict: Literal["passed", "failed", "inconclusive"]
    grade: Literal["accurate", "stable", "faulty"] | None
    cases: int
    worst_ulp: float | None
    worst_case: Record | None
    failures: list[Record]
    families: list[Record]

    def __init__(self, shown: Shown) -> None:
        super().__init__(shown)
        vars(self).update(converted(Record(vars(self)), to_float))

    def __bool__(self) -> bool:
        return self.passed


class Solved(Paged):
    """The end of a run. A private run has only what it may release."""

    x: Array
    names: list[Any]
    objective: float
    bfbe: float
    ell: float
    steps: int
    converged: bool
    status: str
    certified: Record

    def __init__(self, shown: Shown) -> None:
        super().__init__(shown)
        self.x = np.array(self.x, dtype=np.float64)
        if "bfbe" in self:
            self.bfbe = float(self.bfbe)
