from fractions import Fraction

import pytest

import mirrorcheck as mc


def test_a_witness_is_made_of_fractions_and_replays():
    claim = "D(x,y) >= 0.6*norm(x-y)^2"
    result = mc.check(claim, geometry="entropy", effort=0.1)
    assert (result.verdict, bool(result)) == ("refuted", False)
    assert all(isinstance(weight, Fraction) for weight in result.witness.x) and sum(result.witness["y"]) == 1
    assert mc.check(claim, geometry="entropy", set=result.witness).witness == result.witness
    with pytest.raises(AssertionError, match="refuted"):
        result.assert_passed()


def test_a_proof_and_a_counterexample_display_as_mathematics(tmp_path):
    proof = mc.check("2*bfbe(x,rho/2) >= bgm(x,rho)", geometry="entropy", latex=tmp_path / "proof.tex")
    assert proof.verdict == "proved" and "Proof" in proof._repr_latex_() and "$$" in proof._repr_latex_()
    assert r"\begin{proof}" in (tmp_path / "proof.tex").read_text()
    assert "Counterexample" in mc.check("s + 1/s >= 2.001")._repr_latex_()


def test_lists_repeat_a_flag():
    flags = {"var": ["a, b in reals"], "let": ("m = (a + b)/2", "p = a*b"), "effort": 0.05}
    mc.check("m >= sqrt(p)", assume=["a >= 0", "b >= 0"], **flags).assert_passed()
    assert mc.check("m >= sqrt(p)", assume="p >= 0", **flags).witness.a <= 0


def test_a_float_means_its_decimal():
    assert mc.check("s < 1/10", set={"s": 0.1}).witness.s == Fraction(1, 10)


def test_files_folders_and_entries_of_the_ledger(tmp_path):
    (file := tmp_path / "my claim.toml").write_text('claim = "s >= 1"\nexpect = "refuted"')
    results = [mc.check(file), mc.check(str(file)), *mc.check([tmp_path])]
    assert [(result.verdict, result.as_expected) for result in results] == [("refuted", True)] * 3
    assert mc.check("lemma-1a", geometry="entropy", effort=0.05).id == "lemma-1a"


@pytest.mark.parametrize(
    ("claim", "flags", "message"),
    [("D(x) >= 0", {}, r"D\(x, y\)"), ("lema-1a", {}, "lemma-1a"), ("s > 0", {"efort": 1}, "--effort")],
)
def test_bad_input(claim, flags, message):
    with pytest.raises(ValueError, match=message):
        mc.check(claim, **flags)
