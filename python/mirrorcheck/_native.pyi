from collections.abc import Callable, Sequence
from typing import Self, TypeAlias, final

from numpy.typing import ArrayLike

from ._data import Array
from ._flags import Path
from ._results import Shown

__all__ = ["VERSION", "Setting", "audit", "check", "evaluate", "main", "minimize", "run"]

VERSION: str

@final
class Setting:
    """A geometry on a domain with a regulariser, spelled as the flags spell them, and its kernels."""

    def __new__(
        cls, geometry: str | None = None, domain: str | None = None, reg: str | None = None
    ) -> Self: ...
    def step(self, x: ArrayLike, g: ArrayLike, eta: float, *, out: Array | None = None) -> Array:
        """The mirror step, written to `out`, which may be `x` itself, or else to a new array."""

    def divergence(self, x: ArrayLike, y: ArrayLike) -> float:
        """The Bregman divergence D(x, y), whose anchor is `y`."""

    def envelope(self, x: ArrayLike, g: ArrayLike, rho: float) -> float:
        """The Bregman forward-backward envelope `bfbe` at `x`, where the gradient is `g`."""

    def gradient_mapping(self, x: ArrayLike, g: ArrayLike, rho: float) -> float:
        """The Bregman gradient mapping `bgm` at `x`, where the gradient is `g`."""

_Flags: TypeAlias = list[tuple[str, list[str]]]

def main(arguments: list[str]) -> int: ...
def check(targets: list[str], flags: _Flags) -> list[Shown]: ...
def evaluate(expression: str, cases: str | None, flags: _Flags) -> list[tuple[Shown, str]]: ...
def audit(
    expression: str, kernel: Callable[[str], object] | Sequence[Path], cases: str | None, flags: _Flags
) -> Shown: ...
def run(model: str, data: object, start: list[float] | None, flags: _Flags) -> Shown: ...
def minimize(
    function: Callable[[Array], tuple[float, ArrayLike]],
    start: list[float],
    known: tuple[float, bool, float | None],
    flags: _Flags,
) -> Shown: ...
