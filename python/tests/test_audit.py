import sys
import threading

import numpy as np
import pytest
from scipy import special

import mirrorcheck as mc

SOFTMAX = "exp(g)/sum(exp(g))"


def softmax(g, bias=0.0):
    weights = np.exp(g - g.max())
    return weights / (weights.sum() + g.dtype.type(bias))


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(
    ("expression", "kernel"), [(SOFTMAX, special.softmax), ("log(sum(exp(g)))", special.logsumexp)]
)
def test_scipy_is_stable(expression, kernel, seed):
    result = mc.audit(expression, kernel, accept="stable", seed=seed)
    result.assert_passed()
    assert result.cases == 1200


def test_an_f32_softmax_passes_and_fails_with_a_bias():
    assert mc.audit(SOFTMAX, softmax, dtype="f32", accept="stable", count=240).grade == "stable"
    biased = mc.audit(SOFTMAX, lambda g: softmax(g, 1e-5), dtype="f32", accept="stable", count=60)
    assert (biased.verdict, biased.grade, bool(biased)) == ("failed", "faulty", False)
    with pytest.raises(AssertionError, match="over budget"):
        biased.assert_passed()


@pytest.mark.parametrize(
    ("dtype", "expected"),
    [("f16", np.float16), ("bf16", np.float32), ("f32", np.float32), ("f64", np.float64)],
)
def test_the_kernel_gets_numbers_of_its_format_on_the_calling_thread(dtype, expected):
    seen = set()

    def kernel(g, t):
        seen.add((g.dtype.type, type(t), threading.current_thread()))
        return np.minimum(g, t)

    mc.audit("min(g, t)", kernel, dtype=dtype, max_ulp=0, count=24, threads=1).assert_passed()
    assert seen == {(expected, expected, threading.current_thread())}


@pytest.mark.parametrize("options", [{"count": 24}, {"cases": [{"s": 1, "t": 4}]}])
def test_arguments_go_by_name_or_else_by_first_use(options):
    for kernel in [lambda s, t: t - s, lambda a, b: a - b, np.subtract, lambda **case: case["t"] - case["s"]]:
        mc.audit("t - s", kernel, **options).assert_passed()


def test_an_exception_comes_through_unchanged():
    error = ZeroDivisionError("mine")

    def kernel(t):
        raise error

    with pytest.raises(ZeroDivisionError) as caught:
        mc.audit("t", kernel)
    assert caught.value is error and caught.traceback[-1].name == "kernel"


def test_a_declined_case_does_not_pass():
    result = mc.audit("t", lambda t: t if t < 1e100 else None, count=100)
    assert (result.verdict, result.grade, result.passed) == ("inconclusive", None, False)
    mc.audit("t", lambda t: t if t < 1e100 else None, count=100, assume="t < 1e99").assert_passed()


def test_a_failure_is_made_of_floats_and_shows_as_a_page():
    result = mc.audit("log(sum(exp(g)))", lambda g: np.log(np.exp(g).sum()), family=["huge"], count=12)
    assert result.worst_ulp == np.inf and np.isinf(result.failures[0].answer)
    assert mc.eval(result.expression, set=result.worst_case).is_rational is False
    assert "&lt;svg" in result._repr_html_()


def test_a_list_of_words_is_a_command():
    script = "import json, sys\nfor line in sys.stdin: print(json.loads(line)['t'])"
    mc.audit("t", [sys.executable, "-c", script], count=8).assert_passed()


@pytest.mark.parametrize(
    ("kernel", "options", "message"),
    [
        (abs, {"dtype": "f8"}, "possible values: f16, bf16, f32, f64"),
        (abs, {"max_ulps": 3}, "--max-ulp"),
        (abs, {"accept": "faulty"}, "never passes"),
        (abs, {"cases": [{"t": 1}, {"t": -1}]}, "line 2"),
        (lambda t: [[t]], {}, "1-dimensional"),
        (lambda t: "one", {}, "must be numbers"),
    ],
)
def test_bad_input(kernel, options, message):
    with pytest.raises(ValueError, match=message):
        mc.audit("t", kernel, **options)


def test_a_scalar_ranges_over_what_is_declared_and_the_report_says_so():
    assert "tried for s in (0, inf)" in repr(mc.audit("abs(s)", lambda s: s, count=24))
    signed = mc.audit("abs(s)", lambda s: s, var="s in reals", count=24)
    assert signed.worst_case.s < 0 and "--var 's in reals'" in signed.replay
    mc.audit("1/(1 + exp(-a))", special.expit, var="a in reals", accept="stable", count=200).assert_passed()
    mc.audit(
        "sqrt(1 - p)", lambda p: np.sqrt(1 - p), var="p in [-1, 1)", dtype="f16", count=100
    ).assert_passed()
    assert mc.eval("2*s", var="s in reals", set={"s": -1}).exact == -2
    with pytest.raises(ValueError, match="integers"):
        mc.eval("N", var="N in 1..3")


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("expression", "kernel", "dtype"),
    [
        ("exp(s) - 1", lambda s: s if s < 1e-12 else np.expm1(s), "f64"),
        ("log(1 + s)", lambda s: s if s < 1e-10 else np.log1p(s), "f64"),
        ("log(1 + exp(s))", lambda s: s if s > 100 else np.log1p(np.exp(s)), "f32"),
    ],
)
def test_a_threshold_in_the_wrong_place_is_found(expression, kernel, dtype, seed):
    assert mc.audit(expression, kernel, dtype=dtype, accept="stable", seed=seed).grade == "faulty"
