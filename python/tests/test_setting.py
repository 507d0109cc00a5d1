import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

import mirrorcheck as mc

ENTROPY = mc.Setting("entropy")


def operands(dim):
    rng = np.random.default_rng(dim)
    return rng.dirichlet(np.ones(dim)), rng.dirichlet(np.ones(dim)), rng.normal(size=dim)


@pytest.mark.parametrize("dim", [3, 16, 10_000])
def test_the_kernels_are_the_textbook_formulas(dim):
    x, y, g = operands(dim)
    step = special.softmax(np.log(x) - g / 2)
    assert_allclose(ENTROPY.step(x, g, 0.5), step, rtol=1e-12)
    assert_allclose(ENTROPY.divergence(x, y), special.kl_div(x, y).sum(), rtol=1e-12)
    assert_allclose(ENTROPY.gradient_mapping(x, g, 2), 2 * g @ (x - step), rtol=1e-10)
    assert_allclose(ENTROPY.envelope(x, g, 2), 4 * (g @ x + 2 * special.logsumexp(-g / 2, b=x)), rtol=1e-10)


def test_the_kernels_pass_their_own_audit():
    mc.audit("step(x,g,eta)", ENTROPY.step, geometry="entropy", count=60).assert_passed()
    mc.audit(
        "bfbe(x,rho)", lambda x, b, rho: ENTROPY.envelope(x, b, rho), geometry="entropy", count=60
    ).assert_passed()


def test_no_layout_changes_a_bit():
    x, _, g = operands(8)
    unaligned = np.frombuffer(b"\0" + x.tobytes(), offset=1)
    for same in [x.tolist(), np.repeat(x, 2)[::2], x[::-1].copy()[::-1], x.astype(">f8"), unaligned]:
        assert_array_equal(ENTROPY.step(same, g, 1), ENTROPY.step(x, g, 1))


@pytest.mark.parametrize("place", [slice(0, 4), slice(4, 8), slice(2, 6), slice(0, 8, 2)])
def test_out_may_be_or_overlap_an_operand(place):
    memory = np.arange(8.0)
    x, g, out = memory[:4], memory[4:], memory[place]
    assert mc.Setting().step(x, g, 2, out=out) is out
    assert_array_equal(out, [-8, -9, -10, -11])


def test_a_step_in_place_copies_nothing():
    x, _, g = operands(100_000)
    expected = ENTROPY.step(x, g, 1)
    tracemalloc.start()
    assert ENTROPY.step(x, g, 1, out=x) is x
    assert tracemalloc.get_traced_memory()[1] < 10_000
    tracemalloc.stop()
    assert_array_equal(x, expected)
    assert_array_equal(mc.Setting().step(g, g, 1, out=g), 0)


@pytest.mark.parametrize(
    ("g", "eta", "message"),
    [
        ([1, np.nan], 1, "finite"),
        ([1, 2, 3], 1, "3"),
        ([1, 2], -1, "positive"),
        ([[1, 2]], 1, "1-dimensional"),
        ([1j, 2], 1, "real numbers"),
        (np.ma.masked_array([1.0, 2.0], [True, False]), 1, "masked"),
    ],
)
def test_bad_input_leaves_out_as_it_was(g, eta, message):
    x, other = np.full(2, 0.5), np.full(2, 0.5)
    for out in [x, other]:
        with pytest.raises(ValueError, match=message):
            ENTROPY.step(x, g, eta, out=out)
        assert_array_equal(out, 0.5)


def test_an_unfit_out_or_setting_is_refused():
    for out in [np.zeros(3), np.zeros(2, np.float32), np.broadcast_to(0.0, 2), [0.0, 0.0]]:
        with pytest.raises(ValueError, match="`out` must be"):
            ENTROPY.step([0.5, 0.5], [1, 2], 1, out=out)
    with pytest.raises(ValueError, match="entropy"):
        mc.Setting("entropie")


def test_threads_and_processes_can_share_a_setting():
    x, _, g = operands(50_000)
    setting = pickle.loads(pickle.dumps(mc.Setting(domain="simplex", reg="elastic:0:0.1")))
    with ThreadPoolExecutor(4) as pool:
        for step in pool.map(lambda _: setting.step(x, g, 1), range(16)):
            assert_array_equal(step, mc.Setting("euclidean", "simplex", "elastic:0:0.1").step(x, g, 1))
