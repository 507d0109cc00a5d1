//! Random claims: sums of facts with positive multipliers, which are true, and mutants of them, which may not be.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

/// Each is nonnegative in every setting, for points U and V and a vector W. A `#` marks where a mutant may put a factor.
const FACTS: &[&str] = &[
    "#D(U, V)",
    "#D(U, V) - #norm(U - V)^2/2",
    "#ell*D(U, V) - #F(U) + F(V) + #dot(grad(V), U - V)",
    "#ell*D(U, V) + F(U) - #F(V) - #dot(grad(V), U - V)",
    "F(U) - F(V) - dot(grad(V), U - V) - #mu*D(U, V)",
    "#D(U, x) - #D(U, p) - #D(p, x) + #eta*(dot(g, U - p) + #r(U) - r(p))",
    "#rho*(D(U, p) - #D(U, q) - D(q, p)) + dot(grad(p), U - q) + #r(U) - r(q)",
    "#s*dual_norm(W)^2/2 + #norm(U - V)^2/(2*s) - #dot(W, U - V)",
    "Phi(x) - #bfbe(x, ell)/(2*ell) - Phi(step(x, grad(x), 1/ell))",
    "Phi(U) + #rho*D(U, x) - moreau(x, rho)",
    "#D(U, x) - E(D(U, n) + #D(n, x) - eta*(dot(g, U - n) - #dot(noise, n) + r(U) - r(n)))",
];

const MULTIPLIERS: &[&str] = &["1", "2", "1/3", "eta", "ell", "s/rho", "(1 - eta*ell)", "(rho - ell)"];

const CONTEXT: &str = r#"let = ["p = step(x, g, eta)", "q = step(p, grad(p), 1/rho)", "n = step(x, g + noise, eta)"]
assume = ["eta*ell <= 1", "rho > ell"]
"#;

/// The text of a true claim's file, and of a mutant.
pub fn draw(seed: u64) -> (String, String) {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
    let term = |_| {
        let points: Vec<_> = ["x", "y", "p", "q"].sample(random, 2).collect();
        let (fact, w) = (FACTS.choose(random).unwrap(), ["g", "h", "g - grad(x)"].choose(random).unwrap());
        let fact = fact.replace('U', points[0]).replace('V', points[1]).replace('W', w);
        format!("{}*({fact})", MULTIPLIERS.choose(random).unwrap())
    };
    let sum = (0..2 + seed % 3).map(term).collect::<Vec<_>>().join(" + ");
    let marked = format!("{CONTEXT}claim = \"{sum} >= 0\"\n");
    let marks: Vec<usize> = marked.match_indices('#').map(|(place, _)| place).collect();
    let mutant = match random.random_range(0..8) {
        0 => marked.replace("eta*ell <= 1", "eta*ell <= 1.5"),
        1 => marked.replace(" >= 0", " > 0"),
        _ => {
            let (before, after) = marked.split_at(*marks.choose(random).unwrap());
            [before, ["0*", "0.9*", "1.1*", "2*", "eta*", "0.999999*"].choose(random).unwrap(), after]
                .concat()
        }
    };
    (marked.replace('#', ""), mutant.replace('#', ""))
}
