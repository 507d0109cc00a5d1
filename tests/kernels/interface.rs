//! What a kernel promises besides its accuracy.

use mirrorcheck::audit::{Audit, Case, Dtype, Family, Inputs};
use mirrorcheck::geometry::{Quantity, Setting};
use ndarray::{Array1, s};

use crate::accuracy::audited;
use crate::{Operands, on_every_level, samples};

/// An ordinary case of this length, with a step short enough to exist in every geometry.
fn ordinary(setting: &Setting, quantity: Quantity, dim: usize) -> Case {
    let inputs = Inputs::new(setting, quantity, Dtype::F64).families([Family::Ordinary]).dims([dim]);
    let exists = |case: &_| {
        let Operands { x, other, scalar } = Operands::new(case);
        let eta = if quantity == Quantity::Step { scalar } else { scalar.recip() };
        let next = setting.step(&x.to_vec(), &other.to_vec(), &eta);
        quantity == Quantity::Divergence || next.iter().all(|entry| entry.abs() < 1e6)
    };
    samples(inputs, 1000).find(exists).unwrap()
}

/// At every length up to two vectors of the widest level and around four, an ordinary input gets an answer
/// within the budget, without the fallback and, once the scratch space has grown, without an allocation.
pub fn is_tuned(setting: &Setting, quantity: Quantity) {
    let lengths = (2..=17).chain(31..=33).map(|length| length * setting.domain().rows());
    let cases: Vec<_> = lengths.map(|dim| ordinary(setting, quantity, dim)).collect();
    for mut kernels in on_every_level(setting) {
        for case in &cases {
            Operands::new(case).call(&mut kernels, quantity).unwrap();
            assert_eq!(kernels.fallbacks(), 0, "fell back on {} at {case:?}", kernels.level());
            let mut operands = Operands::new(case);
            let allocations = allocation_counter::measure(|| drop(operands.call(&mut kernels, quantity)));
            assert_eq!(allocations.count_total, 0, "allocated on {} at {case:?}", kernels.level());
        }
    }
    let shortest = ordinary(setting, quantity, 1);
    audited(&Audit::new(setting).given(cases.into_iter().chain([shortest])), setting, quantity)
        .assert_passed();
}

pub fn takes_strided_views(setting: &Setting, quantity: Quantity) {
    let plain = Operands::new(&ordinary(setting, quantity, 10));
    let spread =
        |v: &Array1<f64>| Array1::from_iter(v.iter().flat_map(|&v| [v, f64::NAN])).slice_move(s![..;2]);
    let reversed = |v: &Array1<f64>| Array1::from_iter(v.iter().rev().copied()).slice_move(s![..;-1]);
    let mut kernels = setting.kernels();
    let expected = plain.clone().answer(&mut kernels, quantity).unwrap();
    for (x, other) in [(spread(&plain.x), reversed(&plain.other)), (reversed(&plain.x), spread(&plain.other))]
    {
        let strided = Operands { x, other, scalar: plain.scalar };
        assert_eq!(strided.answer(&mut kernels, quantity).unwrap(), expected);
    }
}

/// An entry that is not finite is an error in any lane, and leaves the point as it was.
pub fn refuses_bad_input(setting: &Setting, quantity: Quantity) {
    let good = Operands::new(&ordinary(setting, quantity, 74));
    let bits = |v: &Array1<f64>| v.mapv(f64::to_bits);
    for mut kernels in on_every_level(setting) {
        for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
            for (is_point, index) in [(true, 0), (true, 9), (true, 73), (false, 3), (false, 60), (false, 73)]
            {
                let mut operands = good.clone();
                (if is_point { &mut operands.x } else { &mut operands.other })[index] = bad;
                let before = operands.clone();
                assert!(
                    operands.call(&mut kernels, quantity).is_err(),
                    "{} took {before:?}",
                    kernels.level()
                );
                assert_eq!(bits(&operands.x), bits(&before.x));
            }
        }
    }
}
