import math
import pickle
from fractions import Fraction

import numpy as np
import pytest

import mirrorcheck as mc


def test_a_rational_value_is_exact():
    result = mc.eval("g/3", set={"g": [Fraction(1, 7), 0.1, 10**30 + 1]})
    assert result.is_rational and result.exact == [
        Fraction(1, 21),
        Fraction(0.1) / 3,
        Fraction(10**30 + 1, 3),
    ]


def test_every_float_arrives_as_it_is():
    floats = np.random.default_rng(0).normal(size=500) * np.logspace(-320, 300, 500)
    for g in [floats, floats[::-3], floats[250:260].astype(np.float32)]:
        assert mc.eval("g", set={"g": g}).exact == [Fraction(float(entry)) for entry in g]


def test_any_other_value_has_its_digits():
    result = mc.eval("exp(1)", digits=5)
    assert (result.exact, result.is_rational, result.fast) == (Fraction("2.7183"), False, math.e)
    assert mc.eval("exp(3e9)", digits=3).exact == "5.13e1302883445"
    assert mc.eval("D(x,y)", geometry="entropy", set=["x=[1,0]", "y=[0,1]"]).exact == math.inf


def test_cases_give_one_result_each(tmp_path):
    (file := tmp_path / "cases.jsonl").write_text('{"s": 1}\n{"s": 2, "t": 5}\n')
    for cases in [file, [{"s": 1}, {"s": 2, "t": 5}]]:
        assert [result.exact for result in mc.eval("s + t", set={"t": 1}, cases=cases)] == [2, 7]


def test_a_result_prints_as_the_command_does_and_can_be_pickled():
    result = mc.eval("1/4", digits=2)
    copy = pickle.loads(pickle.dumps(result))
    assert (repr(copy), copy) == ("fast   0.25\nexact  0.25\nulp    0.00", result)


@pytest.mark.parametrize(
    ("expression", "values", "message"),
    [("log(0)", {}, "undefined"), ("-t", {}, "`t` has no value"), ("t", {"t": 1j}, "not a number")],
)
def test_bad_input(expression, values, message):
    with pytest.raises(ValueError, match=message):
        mc.eval(expression, set=values)
