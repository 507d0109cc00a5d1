//! Solving a chain's systems in `f64`, by iteration where elimination would fill in too much.

use super::chain::{Chain, Factors, Side};
use crate::linalg::{add_multiple, dot, largest};
use crate::number::vector;

/// The most iterations before a solve starts afresh from its true residual, and the most such starts.
const ITERATIONS: usize = 64;
const MAX_RESTARTS: usize = 200;

/// From a right side to a solution.
type Solver<'a> = Box<dyn Fn(&[f64], Side) -> Vec<f64> + 'a>;

impl<'a> Chain<'a, f64> {
    /// Solves either system to rounding.
    pub fn approximate_solver(self) -> Solver<'a> {
        if self.pattern.is_filled {
            let factors = self.factor();
            return Box::new(move |b, side| factors.substitute(b, side));
        }
        let iteration = Iteration::new(self);
        Box::new(move |b, side| iteration.solve(b, side))
    }

    /// `values` moved towards the solution for these `rewards`, until about this `share` of their residual is left.
    pub fn improved_values(self, rewards: &[f64], values: Vec<f64>, share: f64) -> Vec<f64> {
        if self.pattern.is_filled {
            return self.factor().substitute(rewards, Side::Values);
        }
        let iteration = Iteration::new(self);
        let guess = iteration.guess(values, rewards, Side::Values);
        let better = iteration.corrected(&guess, rewards, Side::Values, share * guess.error);
        if better.error < guess.error { better.v } else { guess.v }
    }
}

/// A chain with its incomplete factors.
struct Iteration<'a> {
    chain: Chain<'a, f64>,
    factors: Factors<'a, f64>,
    /// Twice each pivot, less the diagonal.
    surplus: Vec<f64>,
}

/// An approximate solution, with its residual and that one's largest magnitude.
struct Guess {
    v: Vec<f64>,
    residual: Vec<f64>,
    error: f64,
}

impl<'a> Iteration<'a> {
    fn new(chain: Chain<'a, f64>) -> Self {
        let factors = chain.clone().factor();
        let surplus = factors.inverses.iter().zip(chain.diagonal()).map(|(inverse, all)| 2.0 / inverse - all);
        Self { surplus: surplus.collect(), chain, factors }
    }

    fn guess(&self, v: Vec<f64>, b: &[f64], side: Side) -> Guess {
        let residual = vector::difference(b, &self.chain.times(&v, side));
        Guess { v, error: largest(&residual), residual }
    }

    /// Restarted BiCGStab. That can stall or break down, so a cycle that does not halve the residual is dropped for as
    /// many plain sweeps as the horizon, which always converge since the splitting is regular.
    fn solve(&self, b: &[f64], side: Side) -> Vec<f64> {
        let horizon = vector::min(self.chain.leaks.iter().copied()).recip().min(1e4) as usize;
        let mut guess = self.guess(self.factors.substitute(b, side), b, side);
        for _ in 0..MAX_RESTARTS {
            let rounding = f64::EPSILON * largest(&guess.v);
            if guess.error <= 2.0 * rounding || !guess.error.is_finite() {
                break;
            }
            let trial = self.corrected(&guess, b, side, rounding);
            if trial.error <= guess.error / 2.0 {
                guess = trial;
            } else if guess.error <= 256.0 * rounding {
                break;
            } else {
                for _ in 0..horizon {
                    add_multiple(&mut guess.v, 1.0, &self.factors.substitute(&guess.residual, side));
                    guess = self.guess(guess.v, b, side);
                }
            }
        }
        guess.v
    }

    /// `guess` after one cycle that aims for a residual of `target`.
    fn corrected(&self, guess: &Guess, b: &[f64], side: Side, target: f64) -> Guess {
        let mut unit = vector::scaled(&guess.residual, &guess.error.recip());
        self.factors.forward(&mut unit, side);
        let mut correction = self.stabilised_cycle(unit, side, target / guess.error);
        self.factors.backward(&mut correction, side);
        self.guess(vector::add_scaled(&guess.v, &guess.error, &correction), b, side)
    }

    /// Overwrites `image` with `v` taken back through the upper factor, through the matrix, and forward through the lower
    /// factor. The factors share their flows with the matrix, so no product with it is needed (Eisenstat 1981).
    fn apply(&self, v: &[f64], side: Side, [back, image]: [&mut [f64]; 2]) {
        back.copy_from_slice(v);
        self.factors.backward(back, side);
        for (((image, v), back), surplus) in image.iter_mut().zip(v).zip(&*back).zip(&self.surplus) {
            *image = v - surplus * back;
        }
        self.factors.forward(image, side);
        for ((image, back), inverse) in image.iter_mut().zip(&*back).zip(&self.factors.inverses) {
            *image += back / inverse;
        }
    }

    /// One cycle of BiCGStab (van der Vorst 1992) on [`apply`](Self::apply) from zero, to a residual of `target`.
    fn stabilised_cycle(&self, mut residual: Vec<f64>, side: Side, target: f64) -> Vec<f64> {
        // A shadow residual with no structure is seldom orthogonal to anything.
        let scatter = |i: usize| f64::from((i as u32).wrapping_mul(0x9e37_79b9)) / f64::from(u32::MAX) + 0.5;
        let shadow: Vec<f64> = (1..=residual.len()).map(scatter).collect();
        let [mut v, mut image, mut second_image, mut scratch] = [(); 4].map(|()| vec![0.0; residual.len()]);
        let (mut direction, mut overlap) = (residual.clone(), dot(&shadow, &residual));
        for _ in 0..ITERATIONS {
            self.apply(&direction, side, [&mut scratch, &mut image]);
            let alpha = overlap / dot(&shadow, &image);
            if !alpha.is_normal() {
                break;
            }
            add_multiple(&mut v, alpha, &direction);
            add_multiple(&mut residual, -alpha, &image);
            self.apply(&residual, side, [&mut scratch, &mut second_image]);
            let omega = dot(&second_image, &residual) / dot(&second_image, &second_image);
            if !omega.is_normal() {
                break;
            }
            add_multiple(&mut v, omega, &residual);
            add_multiple(&mut residual, -omega, &second_image);
            if largest(&residual) <= target.max(f64::EPSILON * largest(&v)) / 2.0 {
                break;
            }
            let before = std::mem::replace(&mut overlap, dot(&shadow, &residual));
            let beta = overlap / before * (alpha / omega);
            for ((direction, residual), image) in direction.iter_mut().zip(&residual).zip(&image) {
                *direction = residual + beta * (*direction - omega * image);
            }
        }
        v
    }
}
