"""The Kullback-Leibler divergence as textbooks write it, which fails the audit.

mirrorcheck audit 'D(x,y)' --geometry entropy -- python3 examples/python/kl_textbook.py
"""

import json
import math
import sys


def divergence(x: list[float], y: list[float]) -> float | None:
    if 0.0 in x or 0.0 in y:
        return None  # Printed as null, this declines the case.
    return sum(a * (math.log(a) - math.log(b)) - a + b for a, b in zip(x, y, strict=True))


for line in sys.stdin:
    case = json.loads(line)
    print(json.dumps(divergence(case["x"], case["y"])))
