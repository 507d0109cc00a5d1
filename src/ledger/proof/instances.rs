//! The settings that Coq proves to meet the hypotheses of the theory.

use std::num::NonZeroUsize;

use crate::claim::{Claim, Expectation, Search};
use crate::geometry::Setting;
use crate::prove::coq::{Untranslatable, number};

/// A geometry on a kind of domain, for all values of their parameters and in every dimension.
pub(super) struct Instance {
    geometry: &'static str,
    domain: &'static str,
    regularisers: &'static [&'static str],
    /// The Coq binders of the size and the parameters. The weights `l1` and `l2` follow them.
    binders: &'static str,
    /// The Coq term.
    term: &'static str,
}

const NONE: &[&str] = &["none"];
const L1: &[&str] = &["none", "l1"];
const ELASTIC: &[&str] = &["none", "l1", "elastic"];

const fn instance(
    geometry: &'static str,
    domain: &'static str,
    regularisers: &'static [&'static str],
    binders: &'static str,
    term: &'static str,
) -> Instance {
    Instance { geometry, domain, regularisers, binders, term }
}

#[rustfmt::skip]
pub(super) const INSTANCES: &[Instance] = &[
    instance("euclidean", "free", ELASTIC, "(d : nat)", "euclidean (free d) l1 l2"),
    instance("euclidean", "orthant", ELASTIC, "(d : nat)", "euclidean (orthant d) l1 l2"),
    instance("euclidean", "box", ELASTIC, "(d : nat) (low high : R) (ordered : low <= high)",
        "euclidean (box d low high ordered) l1 l2"),
    instance("euclidean", "simplices", ELASTIC, "(m k : nat) (nonempty : (0 < k)%nat)",
        "euclidean (simplices m k nonempty) l1 l2"),
    instance("euclidean", "ball", ELASTIC, "(d : nat) (radius : posreal)", "euclidean (ball d radius) l1 l2"),
    instance("euclidean", "l1ball", ELASTIC, "(d : nat) (radius : posreal) (nonempty : (0 < d)%nat)",
        "euclidean (l1ball d radius nonempty) l1 l2"),
    instance("entropy", "simplices", L1, "(m k : nat) (nonempty : (0 < k)%nat)", "entropy m k nonempty l1"),
    instance("polynomial", "free", L1, "(d : nat) (q : nonnegreal)", "polynomial d q l1"),
    instance("burg", "simplex", NONE, "(k : nat) (nonempty : (0 < k)%nat)", "burg k nonempty"),
    instance("pnorm", "free", L1, "(d : nat) (p : R) (nonempty : (0 < d)%nat) (range : 1 < p <= 2)",
        "pnorm d p nonempty range l1"),
];

/// Here ω is not strongly convex. Coq has only ω, ∇ω and D, for the claims that name this setting.
const OUTSIDE_THE_THEORY: Instance = instance("entropy", "orthant", L1, "(d : nat)", "orthant_entropy d");

/// The name in a flag such as `box:0:1`.
fn kind(flag: &str) -> &str {
    flag.split(':').next().unwrap_or_default()
}

/// The Coq equations between the parameters that a flag fixes and their values.
fn equations(flag: &str) -> Result<Vec<String>, Untranslatable> {
    let (names, implied): (&[&str], &[&str]) = match kind(flag) {
        "polynomial" => (&["q"], &[]),
        "pnorm" => (&["p"], &[]),
        "box" => (&["low", "high"], &[]),
        "ball" | "l1ball" => (&["radius"], &[]),
        "simplices" => (&["INR m"], &[]),
        "none" => (&[], &["l1 = 0 :> R", "l2 = 0 :> R"]),
        "l1" => (&["l1"], &["l2 = 0 :> R"]),
        "elastic" => (&["l1", "l2"], &[]),
        _ => (&[], &[]),
    };
    let given = names.iter().zip(flag.split(':').skip(1)).map(|(name, text)| {
        let value = text.parse().map_err(|_| Untranslatable(format!("the parameters of `{flag}`")))?;
        Ok(format!("{name} = {} :> R", number(&value)))
    });
    given.chain(implied.iter().map(|&equation| Ok(equation.to_owned()))).collect()
}

/// A geometry, a domain and a regulariser as the flags spell them, each of which may be left open.
type Flags = [Option<String>; 3];

fn flags_of(setting: &Setting) -> Flags {
    [setting.geometry().name(), setting.domain().to_string(), setting.regulariser().to_string()].map(Some)
}

impl Instance {
    fn fits(&self, flags: &Flags) -> bool {
        let [geometry, domain, regulariser] = flags.each_ref().map(|flag| flag.as_deref().map(kind));
        geometry.is_none_or(|kind| kind == self.geometry)
            && domain
                .is_none_or(|kind| kind == self.domain || (kind, self.domain) == ("simplex", "simplices"))
            && regulariser.is_none_or(|kind| self.regularisers.contains(&kind))
    }

    /// A Coq definition that compiles only if the instance is proved.
    pub(super) fn definition(&self) -> String {
        let Self { geometry, domain, binders, term, .. } = self;
        format!("Definition {geometry}_on_{domain} {binders} (l1 l2 : nonnegreal) : Setting :=\n  {term}.\n")
    }
}

/// The settings about which one Coq theorem speaks.
pub(super) enum Reach {
    /// Whatever meets the hypotheses of the theory.
    Theory,
    /// Those of one instance that have these flags.
    Instance(&'static Instance, Flags),
}

impl Reach {
    /// One for each theorem that `claim` needs. A counterexample is about one setting, with all its parameters.
    pub(super) fn all(claim: &Claim) -> Result<Vec<Self>, Untranslatable> {
        let spec = claim.spec();
        let keys = [&spec.geometry, &spec.domain, &spec.reg];
        if spec.expect == Expectation::Refuted {
            return match Search::default().settings(claim).as_deref() {
                Ok([setting]) => Self::fitting(flags_of(setting)),
                _ => Err(Untranslatable("a counterexample in more than one setting".to_owned())),
            };
        }
        if keys.iter().all(|key| key.is_empty()) && spec.dim.is_none() {
            return Ok(vec![Self::Theory]);
        }
        let [geometries, domains, regularisers] =
            keys.map(|key| if key.is_empty() { vec![None] } else { key.iter().cloned().map(Some).collect() });
        let mut all = Vec::new();
        for geometry in &geometries {
            for domain in &domains {
                for regulariser in &regularisers {
                    all.extend(Self::fitting([geometry, domain, regulariser].map(Clone::clone))?);
                }
            }
        }
        Ok(all)
    }

    fn fitting(flags: Flags) -> Result<Vec<Self>, Untranslatable> {
        let outside = (flags[0].is_some() && flags[1].is_some()).then_some(&OUTSIDE_THE_THEORY);
        let instances = INSTANCES.iter().chain(outside).filter(|instance| instance.fits(&flags));
        let all: Vec<Self> = instances.map(|instance| Self::Instance(instance, flags.clone())).collect();
        if all.is_empty() {
            let named: Vec<String> = flags.into_iter().flatten().collect();
            return Err(Untranslatable(format!("the setting `{}`", named.join(" "))));
        }
        Ok(all)
    }

    /// Whether it has `setting`, which must be one to which the claim applies.
    pub(super) fn covers(&self, setting: &Setting) -> bool {
        let own = flags_of(setting);
        let agrees = |(flag, own): (&Option<String>, _)| {
            flag == own || !flag.as_ref().is_some_and(|flag| flag.contains(':'))
        };
        match self {
            Self::Theory => INSTANCES.iter().any(|instance| instance.fits(&own)),
            Self::Instance(instance, flags) => instance.fits(&own) && flags.iter().zip(&own).all(agrees),
        }
    }

    /// The Coq lines that bind `X` to each of its settings, in the dimension `dim` or in any.
    pub(super) fn binders(&self, dim: Option<NonZeroUsize>) -> Result<Vec<String>, Untranslatable> {
        let Self::Instance(instance, flags) = self else { return Ok(vec!["forall X : Setting,".to_owned()]) };
        let mut conditions = Vec::new();
        for flag in flags.iter().flatten() {
            conditions.extend(equations(flag)?);
        }
        if (flags[1].as_deref(), instance.domain) == (Some("simplex"), "simplices") {
            conditions.push("m = 1%nat".to_owned());
        }
        let size = match instance.domain {
            "simplices" => "(m * k)%nat",
            "simplex" => "k",
            _ => "d",
        };
        conditions.extend(dim.map(|dim| format!("{size} = {dim}%nat")));
        let mut lines = vec![format!("forall {} (l1 l2 : nonnegreal),", instance.binders)];
        lines.extend(conditions.into_iter().map(|condition| condition + " ->"));
        lines.push(format!("let X := {} in", instance.term));
        Ok(lines)
    }
}
