"""SciPy's Kullback-Leibler divergence, which fails the audit where x is near y.

mirrorcheck audit 'D(x,y)' --geometry entropy -- python3 examples/python/kl_scipy.py
"""

import json
import sys

from scipy.special import kl_div

for line in sys.stdin:
    case = json.loads(line)
    print(json.dumps(float(kl_div(case["x"], case["y"]).sum())))
