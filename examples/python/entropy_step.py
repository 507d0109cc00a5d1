"""The entropic mirror step on the simplex in decimal arithmetic, which passes the audit.

mirrorcheck audit 'step(x,g,eta)' --geometry entropy -- python3 examples/python/entropy_step.py
"""

import json
import sys
from decimal import Decimal


def step(x: list[float], g: list[float], eta: float) -> list[float]:
    # The shift keeps every exponential at most 1. A zero weight must not set it.
    least = Decimal(min(slope for weight, slope in zip(x, g, strict=True) if weight > 0))
    weights = [
        Decimal(weight) * (Decimal(eta) * (least - Decimal(slope))).exp() if weight > 0 else Decimal(0)
        for weight, slope in zip(x, g, strict=True)
    ]
    total = sum(weights)
    return [float(weight / total) for weight in weights]


for line in sys.stdin:
    case = json.loads(line)
    print(json.dumps(step(case["x"], case["g"], case["eta"])))
