"""The Kullback-Leibler divergence in mpmath, which passes the audit.

mirrorcheck audit 'D(x,y)' --geometry entropy -- python3 examples/python/kl_mpmath.py
"""

import json
import sys

from mpmath import inf, log, mp, mpf

# A term can lose twice the 53 bits of its inputs to cancellation.
mp.prec = 200


def term(x: mpf, y: mpf) -> mpf:
    if x == 0:
        return y
    return inf if y == 0 else x * log(x / y) - x + y


for line in sys.stdin:
    case = json.loads(line)
    total = sum(term(mpf(x), mpf(y)) for x, y in zip(case["x"], case["y"], strict=True))
    print(json.dumps(float(total)))
