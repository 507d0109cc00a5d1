//! What exactness costs: each kernel and measure of every geometry, on each number type.
//!
//! `cargo bench -- entropy/step` runs a part.

use std::hint::black_box;
use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, BenchmarkId, Criterion, criterion_group, criterion_main};
use mirrorcheck::geometry::{Number, Reading, Selection, Setting};
use mirrorcheck::measure::Composite;
use mirrorcheck::number::{Enclosure, Exact, GmpFraction, Interval64, NumFraction, Real};
use mirrorcheck::problem::Quadratic;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

const DIMS: [usize; 3] = [4, 32, 256];
const RHO: f64 = 4.0;

#[derive(Clone, Copy)]
enum Work {
    Divergence,
    Step,
    Envelope,
    GradientMapping,
    Moreau,
}

const WORKS: [(&str, Work); 5] = [
    ("D", Work::Divergence),
    ("step", Work::Step),
    ("bfbe", Work::Envelope),
    ("bgm", Work::GradientMapping),
    ("moreau", Work::Moreau),
];

struct Inputs<'a> {
    setting: &'a Setting,
    work: Work,
    x: Vec<f64>,
    y: Vec<f64>,
    g: Vec<f64>,
}

impl<'a> Inputs<'a> {
    fn new(setting: &'a Setting, work: Work, dim: usize) -> Self {
        let mut rng = SmallRng::seed_from_u64(0);
        let mut draw = || -> Vec<f64> { (0..dim).map(|_| rng.random_range(0.1..1.0)).collect() };
        let [x, y] = [draw(), draw()].map(|point| setting.domain().settle(&point));
        Self { setting, work, x, y, g: draw() }
    }

    fn time_tuned(&self, group: &mut BenchmarkGroup<WallTime>) {
        let (mut kernels, mut next) = (self.setting.kernels(), self.x.clone());
        let (x, y, g) = (self.x[..].into(), self.y[..].into(), self.g[..].into());
        let mut run = || match self.work {
            Work::Divergence => kernels.divergence(x, y).ok(),
            Work::Step => {
                next.copy_from_slice(&self.x);
                kernels.step((&mut next).into(), g, RHO.recip()).ok().map(|()| next[0])
            }
            Work::Envelope => kernels.envelope(x, g, RHO).ok(),
            Work::GradientMapping => kernels.gradient_mapping(x, g, RHO).ok(),
            Work::Moreau => None,
        };
        if run().is_some() {
            group.bench_function(BenchmarkId::new("f64", x.len()), |bencher| bencher.iter(&mut run));
        }
    }

    /// Times the definition, unless `R` cannot hold its value.
    fn time<R: Number + Enclosure>(
        &self,
        group: &mut BenchmarkGroup<WallTime>,
        name: &str,
        lift: fn(f64) -> R,
    ) -> Option<()> {
        let [x, y, g] = [&self.x, &self.y, &self.g].map(|v| v.iter().map(|&v| lift(v)).collect::<Vec<R>>());
        let (setting, rho) = (self.setting, lift(RHO));
        // F = ⟨g, x⟩ − ω, for which A.1 is tight at ℓ = 1.
        let objective = Quadratic {
            setting: setting.clone(),
            matrix: Vec::new(),
            linear: g.clone(),
            omega_weight: lift(-1.0),
            centre: None,
            hinge: None,
            ridges: Vec::new(),
        };
        let run = || match self.work {
            Work::Divergence => setting.divergence(black_box(&x), &y),
            Work::Step => setting.step(black_box(&x), &g, &rho.recip()).swap_remove(0),
            Work::Envelope => setting.envelope(black_box(&x), &g, &rho),
            Work::GradientMapping => setting.gradient_mapping(black_box(&x), &g, &rho),
            Work::Moreau => Composite { setting, objective: &objective, ell: lift(1.0) }.prox(&x, &rho).value,
        };
        run().is_known().then(|| {
            group.bench_function(BenchmarkId::new(name, x.len()), |bencher| bencher.iter(run));
        })
    }
}

fn on_mpfr<const BITS: u32>(value: f64) -> Exact {
    Exact::from_f64(value).with_precision(BITS).to_interval().into()
}

fn exactness(criterion: &mut Criterion) {
    let mut settings = Selection::default().all(Reading::Nearest).unwrap();
    let family = |setting: &Setting| setting.geometry().name().replace(|c: char| !c.is_alphabetic(), "");
    settings.dedup_by_key(|setting| family(setting));
    for (setting, (name, work)) in settings.iter().flat_map(|setting| WORKS.map(|work| (setting, work))) {
        let mut group = criterion.benchmark_group(format!("{}/{name}", setting.geometry().name()));
        let sizes = DIMS.map(|dim| Inputs::new(setting, work, dim));
        sizes.iter().for_each(|inputs| inputs.time_tuned(&mut group));
        time_sizes(&sizes, &mut group, "f64 intervals", Interval64::from_f64);
        time_sizes(&sizes, &mut group, "MPFR 128", on_mpfr::<128>);
        time_sizes(&sizes, &mut group, "MPFR 1024", on_mpfr::<1024>);
        // The prox point comes from an iteration, in which rationals grow without bound.
        if !matches!(work, Work::Moreau) {
            time_sizes(&sizes, &mut group, "rug", GmpFraction::from_f64);
            time_sizes(&sizes, &mut group, "num-rational", NumFraction::from_f64);
        }
    }
}

/// Stops at the first size whose value `R` cannot hold.
fn time_sizes<R: Number + Enclosure>(
    sizes: &[Inputs],
    group: &mut BenchmarkGroup<WallTime>,
    name: &str,
    lift: fn(f64) -> R,
) {
    sizes.iter().try_for_each(|inputs| inputs.time(group, name, lift));
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .nresamples(2000)
        .warm_up_time(Duration::from_millis(50))
        .measurement_time(Duration::from_millis(200));
    targets = exactness
}
criterion_main!(benches);
