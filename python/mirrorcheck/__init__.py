"""Check a lemma, grade a kernel, or run mirror descent with a certificate.

Keywords are the command line's flags, with `_` for `-`, and results carry the keys of its JSON as
attributes. Bad input raises `ValueError` with the command line's message.

>>> import mirrorcheck as mc
>>> mc.eval("1/3 + 1/6").exact
Fraction(1, 2)
"""

from ._native import VERSION, Setting
from ._results import Audited, Checked, Evaluated, Record, Solved
from ._tasks import audit, check, eval, minimize, run

__version__ = VERSION

__all__ = [
    "Audited",
    "Checked",
    "Evaluated",
    "Record",
    "Setting",
    "Solved",
    "audit",
    "check",
    "eval",
    "minimize",
    "run",
]
