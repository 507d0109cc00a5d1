"""Timings of the peers and of mirrorcheck, taken the same way, and the table rows made of them."""

import json
import math
import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import avx2

Array = NDArray[np.float64]

RELEASE = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parents[2] / "target")) / "release"


@dataclass(frozen=True)
class Timing:
    name: str
    seconds: float
    answer: float

    def per(self, count: int) -> "Timing":
        return Timing(self.name, self.seconds / count, self.answer)


def best_seconds(batch: Callable[[int], object]) -> float:
    """The least time a call, over batches of at least 5 ms that last 0.1 s in all."""
    calls, batches, best, begun = 1, 0, math.inf, time.perf_counter()
    while batches < 3 or time.perf_counter() - begun < 0.1:
        start = time.perf_counter()
        batch(calls)
        seconds = time.perf_counter() - start
        if seconds < 5e-3:
            calls *= 2
        else:
            batches, best = batches + 1, min(best, seconds / calls)
    return best


def timed(name: str, work: Callable[[], Any], answer: Callable[[Any], float] = float) -> Timing:
    """Times `work` after one call, which compiles it and gives the answer."""
    result = answer(work())

    def batch(calls: int) -> None:
        for _ in range(calls):
            work()

    return Timing(name, best_seconds(batch), result)


def library(work: str, file: Path, **request: object) -> list[Timing]:
    """Asks the Rust timer."""
    text = json.dumps({"work": work, "file": str(file), "level": "avx2" if avx2.IS_HELD else None, **request})
    return [
        Timing(**timing)
        for timing in json.loads(subprocess.check_output([RELEASE / "mirrorcheck-timer", text]))
    ]


def command(*arguments: object, may_stop_short: bool = False) -> str:
    """What `mirrorcheck` prints."""
    done = subprocess.run(
        [RELEASE / "mirrorcheck", *map(str, arguments)], stdout=subprocess.PIPE, text=True, check=False
    )
    if not (may_stop_short and done.returncode == 3):
        done.check_returncode()
    return done.stdout


def duration(seconds: float) -> str:
    unit, scale = next(
        (pair for pair in [("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)] if seconds >= pair[1]), ("ns", 1e-9)
    )
    return f"{seconds / scale:.3g} {unit}" if seconds / scale < 999.5 else f"1000 {unit}"


def row(work: str, ours: list[Timing], peers: list[Timing], tolerance: float) -> str:
    """A table row against the fastest peer, once every answer is within a relative `tolerance` of ours."""
    for timing in ours + peers:
        if not math.isclose(timing.answer, ours[0].answer, rel_tol=tolerance):
            raise SystemExit(f"{work}: {timing} disagrees with {ours[0]}")
    fastest = min(peers, key=lambda timing: timing.seconds)
    own = ours[0]
    ratio = fastest.seconds / own.seconds
    return f"| {work} | {duration(fastest.seconds)}, {fastest.name} | {duration(own.seconds)}, **{ratio:.2f}×** |"
