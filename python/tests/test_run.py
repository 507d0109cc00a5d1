import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import mirrorcheck as mc

RNG = np.random.default_rng(0)
X = RNG.normal(size=(60, 3)) * (RNG.random((60, 3)) < 0.7)
Y = X @ [1, -2, 0.5] + RNG.normal(size=60)
FRAME = pd.DataFrame(X, columns=["a", "b", "c"])


def scrambled(matrix):
    """The same matrix with each entry in two halves, in no order."""
    rows, columns = np.nonzero(matrix[:, ::-1])
    starts = np.searchsorted(np.repeat(rows, 2), np.arange(len(matrix) + 1))
    return sparse.csr_array((np.repeat(matrix[rows, 2 - columns] / 2, 2), np.repeat(2 - columns, 2), starts))


@pytest.mark.parametrize(
    "form", [np.array, np.asfortranarray, np.ndarray.tolist, sparse.csc_matrix, sparse.coo_array, scrambled]
)
def test_every_form_of_matrix_gives_the_least_squares_solution(form):
    result = mc.run("least-squares", form(X), Y)
    assert result.converged
    assert_allclose(result.x, np.linalg.lstsq(X, Y, rcond=None)[0], rtol=1e-6)


def test_a_frame_gives_its_names_and_may_hold_its_target(tmp_path):
    labels = np.where(Y > 0, "yes", "no")
    table = FRAME.assign(outcome=labels)[["outcome", "a", "b", "c"]].set_index(np.arange(60)[::-1])
    table.to_csv(file := tmp_path / "table.csv", index=False)
    expected = mc.run("logistic", X, Y > 0, reg="l1:0.01").x
    for result in [
        mc.run("logistic", FRAME, table.outcome, reg="l1:0.01"),
        mc.run("logistic", FRAME, labels, reg="l1:0.01", labels=("no", "yes")),
        mc.run("logistic", table, target="outcome", reg="l1:0.01"),
        mc.run("logistic", file, target="outcome", reg="l1:0.01"),
    ]:
        assert result.names == ["a", "b", "c"]
        assert_allclose(result.x, expected)


def test_a_frame_with_numbered_columns_loses_no_row():
    result = mc.run("portfolio", pd.DataFrame([[1, 2], [1, 0.6]]), rows="relatives")
    assert_allclose(result.x, [0.25, 0.75], rtol=1e-5)


def test_an_array_is_neither_copied_nor_changed():
    data = RNG.normal(size=(2000, 100))
    before = data.copy()
    tracemalloc.start()
    mc.run("least-squares", data, data[:, 0], steps=2, scale=True, intercept=True)
    assert tracemalloc.get_traced_memory()[1] < data.nbytes / 4
    tracemalloc.stop()
    assert (data == before).all()


def test_a_run_is_certified_continued_and_plotted():
    first = mc.run("logistic", X, Y > 0, reg="l1:0.01", steps=3, certify=3)
    assert (first.certified.held, first.converged) == (3, False)
    assert "&lt;svg" in first._repr_html_()
    second = mc.run("logistic", X, Y > 0, reg="l1:0.01", steps=3, start=first.x)
    assert second.objective < first.objective


def test_a_private_run_shows_nothing_of_the_data():
    result = mc.run("logistic", X, Y > 0, private=(1, 1e-6), clip=1)
    assert result.x.shape == (3,) and "objective" not in result and result._repr_html_() is None
    with pytest.raises(ValueError, match="seed"):
        mc.run("logistic", X, Y > 0, private=(1, 1e-6), clip=1, seed=0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("logistics", X, Y), "expected one of"),
        (("least-squares", X, Y[1:]), "59|each row"),
        (("least-squares", X[:, 0], Y), "2-dimensional"),
        (("least-squares", np.where(X > 1, np.nan, X), Y), "finite"),
        (("least-squares", FRAME.assign(d="text"), Y), "must be numbers"),
        (("portfolio", abs(X)), "--rows"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        mc.run(*arguments)


def test_minimize_keeps_the_shape_and_adds_the_regulariser():
    centre = np.array([[3.0, -0.2], [0.5, -2.0]])
    result = mc.minimize(lambda x: (((x - centre) ** 2).sum() / 2, x - centre), 0 * centre, ell=1, reg="l1:1")
    assert_allclose(result.x, [[2, 0], [0, -1]], atol=1e-7)


def test_an_exception_in_the_objective_comes_through_unchanged_and_ends_the_calls(tmp_path):
    error, calls = KeyError("mine"), []

    def objective(x):
        calls.append(x)
        if len(calls) == 3:
            raise error
        return np.cosh(x).sum(), np.sinh(x)

    with pytest.raises(KeyError) as caught:
        mc.minimize(objective, [1.0, 2.0], ell=100)
    assert caught.value is error and len(calls) == 3


def test_minimize_refuses_a_bad_gradient_or_start():
    with pytest.raises(ValueError, match="the gradient has 1 entries, but x has 2"):
        mc.minimize(lambda x: (0, [1]), [1, 2], ell=1)
    with pytest.raises(ValueError, match="sums to 3"):
        mc.minimize(lambda x: (0, x), [1, 2], ell=1, geometry="entropy")


def test_a_dated_index_orders_the_periods():
    prices = pd.DataFrame({"a": [1, 2, 4.0], "b": [1, 1, 1.0]}, pd.date_range("2020-01-01", periods=3))
    for frame in [prices, prices[::-1], prices[::-1].to_period("D")]:
        result = mc.run("portfolio", frame, rows="prices")
        assert result.names == ["a", "b"] and result.x[0] > 0.99
    for dates in [prices.reset_index(), prices.index.to_numpy()[:, None]]:
        with pytest.raises(ValueError, match="not dates"):
            mc.run("least-squares", dates, [1, 2, 3])


@pytest.mark.parametrize(("first", "degree"), [(2000, 2), (1900, 3), (300, 4), (45000, 2), (700000, 2)])
def test_minimize_does_not_call_a_stall_converged(first, degree):
    years, b = np.arange(first, first + 20.0), np.sin(np.arange(20) / 6)
    a = np.vander(years, degree + 1)
    result = mc.minimize(
        lambda x: ((a @ x - b) @ (a @ x - b) / 2, a.T @ (a @ x - b)),
        np.zeros(degree + 1),
        ell=np.linalg.norm(a, 2) ** 2,
        convex=True,
    )
    optimum = np.linalg.lstsq(np.vander(years - years.mean(), degree + 1), b, rcond=None)[1][0] / 2
    assert not result.converged or result.objective < 1.001 * optimum
    assert result.steps < 1000


@pytest.mark.parametrize("spoil", [lambda g: g + 0.5, lambda g: g * [1, 1, 0]])
def test_minimize_does_not_converge_on_a_wrong_gradient(spoil):
    centre = np.array([1.0, 2, 3])
    assert not mc.minimize(
        lambda x: ((x - centre) @ (x - centre) / 2, spoil(x - centre)), 0 * centre, ell=1
    ).converged
