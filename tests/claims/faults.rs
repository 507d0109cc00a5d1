//! The suite can fail: each planted fault refutes a shipped claim that stands without it.

use mirrorcheck::claim::{Claim, Search, Spec, Verdict};
use mirrorcheck::geometry::{Definition, Geometry, Norm, Number, Setting, Space, Tuned};
use mirrorcheck::ledger;
use mirrorcheck::number::vector;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    None,
    SwappedDivergence,
    DroppedRegulariser,
    DroppedLinearTerm,
    MissingNormalisation,
}

/// A built-in geometry with one mistake in its definition.
#[derive(Debug)]
struct Faulty(Setting, Fault);

impl Tuned for Faulty {}

impl Geometry for Faulty {
    fn name(&self) -> String {
        format!("{:?}", self.1)
    }

    fn space(&self) -> &Space {
        self.0.geometry().space()
    }

    fn norm(&self) -> Norm {
        self.0.geometry().norm()
    }

    fn needs_positive_points(&self) -> bool {
        self.0.geometry().needs_positive_points()
    }
}

impl<R: Number> Definition<R> for Faulty {
    fn omega(&self, x: &[R]) -> R {
        self.0.omega(x)
    }

    fn grad_omega(&self, x: &[R]) -> Vec<R> {
        self.0.grad_omega(x)
    }

    fn divergence(&self, x: &[R], anchor: &[R]) -> R {
        match self.1 {
            Fault::SwappedDivergence => self.0.divergence(anchor, x),
            Fault::DroppedLinearTerm => self.0.omega(x) - self.0.omega(anchor),
            _ => self.0.divergence(x, anchor),
        }
    }

    fn step(&self, x: &[R], g: &[R], eta: &R) -> Vec<R> {
        match self.1 {
            Fault::DroppedRegulariser => vector::add_scaled(x, &-eta.clone(), g),
            Fault::MissingNormalisation => {
                x.iter().zip(g).map(|(x, g)| (-g.clone() * eta).exp() * x).collect()
            }
            _ => self.0.step(x, g, eta),
        }
    }
}

fn verdict(claim: &Claim, setting: Setting) -> Verdict {
    Search { effort: 0.02, ..Search::default() }.run_in(claim, &[setting]).unwrap().verdict()
}

#[test]
fn a_fault_in_a_definition_is_caught() {
    for (fault, geometry, regulariser, id) in [
        (Fault::SwappedDivergence, "entropy", "none", "three-point"),
        (Fault::SwappedDivergence, "polynomial:2", "none", "relative-smoothness"),
        (Fault::DroppedRegulariser, "euclidean", "l1:1", "three-point"),
        (Fault::DroppedLinearTerm, "entropy", "none", "strong-convexity"),
        (Fault::MissingNormalisation, "entropy", "none", "lemma-1a"),
    ] {
        let (claim, sound) =
            (ledger::claim(id).unwrap(), Setting::parse(geometry, None, Some(regulariser)).unwrap());
        let with = |fault| verdict(&claim, Setting::new(Faulty(sound.clone(), fault)).unwrap());
        assert_eq!(
            (with(Fault::None), with(fault)),
            (Verdict::NotRefuted, Verdict::Refuted),
            "{fault:?} in {id}"
        );
    }
}

#[test]
fn a_fault_in_a_statement_is_caught() {
    for (id, geometry, sound, faulty) in [
        ("three-point", "entropy", "D(y, next)", "D(next, y)"),
        ("lyapunov-descent", "euclidean", " + error", ""),
        ("expected-descent", "euclidean", " + 2*ell*eta^2*sigma2", ""),
        ("relative-smoothness", "entropy", "ell", "(0.999*ell)"),
        ("sandwich", "entropy", "ell", "(0.99*ell)"),
        ("descent", "polynomial:2", "ell", "(0.99*ell)"),
        ("strong-convexity", "entropy", "/ 2", "/ 1.999"),
        ("lemma-1a", "entropy", "2*bfbe", "1.9*bfbe"),
    ] {
        let shipped = ledger::claim(id).unwrap().spec().clone();
        let assume = shipped.assume.iter().map(|text| text.replace(sound, faulty)).collect();
        let altered =
            Claim::new(Spec { claim: shipped.claim.replace(sound, faulty), assume, ..shipped }).unwrap();
        let setting = Setting::parse(geometry, None, None).unwrap();
        let refutes = |effort| {
            let search = Search { effort, ..Search::default() };
            search.run_in(&altered, std::slice::from_ref(&setting)).unwrap().verdict() == Verdict::Refuted
        };
        assert!([0.02, 0.1, 1.0].into_iter().any(refutes), "{faulty:?} for {sound:?} in {id}");
    }
}
