//! A claim, parsed and checked, with its program at each horizon.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Case, ClaimError, Horizons, Spec, fit};
use crate::language::{Program, Source, Variable};

/// The entries of each of `vars`, `let` and `assume`.
const MAX_ENTRIES: usize = 1000;

/// The programs of a claim are kept until they have this many nodes together.
const KEPT_NODES: usize = 1 << 21;

/// A chain of comparisons with its assumptions, ready to be proved, judged at a case or searched.
#[derive(Clone, Debug)]
pub struct Claim {
    spec: Spec,
    source: Arc<Source>,
    horizons: Horizons,
    first: Arc<Program>,
    programs: Arc<Mutex<Programs>>,
}

#[derive(Debug, Default)]
struct Programs {
    by_horizon: HashMap<Vec<i64>, Arc<Program>>,
    nodes: usize,
}

impl Claim {
    /// Parses the texts of `spec`, and checks their names and types at the first and the last horizon.
    pub fn new(spec: Spec) -> Result<Self, ClaimError> {
        for (name, entries) in [("vars", &spec.vars), ("let", &spec.bindings), ("assume", &spec.assume)] {
            if entries.len() > MAX_ENTRIES {
                return Err(ClaimError::TooManyEntries { name, limit: MAX_ENTRIES });
            }
        }
        let source = Arc::new(Source::parse(&spec.vars, &spec.bindings, &spec.assume, &spec.claim)?);
        let horizons = Horizons::new(&source.integers, &spec.set)?;
        source.check_values(&horizons.last())?;
        let first = Arc::new(source.program(&horizons.first())?);
        let claim = Self { spec, source, horizons, first, programs: Arc::default() };
        claim.check_set(&*claim.program(&claim.horizons.last())?)?;
        Ok(claim)
    }

    /// A claim with no assumptions, in every setting.
    pub fn parse(claim: &str) -> Result<Self, ClaimError> {
        Self::new(Spec { id: "claim".to_owned(), claim: claim.to_owned(), ..Spec::default() })
    }

    /// The same claim with other values of its variables set. Those of its integers must stay.
    pub(crate) fn with_set(&self, set: Case) -> Result<Self, ClaimError> {
        let claim = Self { spec: Spec { set, ..self.spec.clone() }, ..self.clone() };
        claim.check_set(&*claim.program(&claim.horizons.last())?)?;
        Ok(claim)
    }

    /// The keys as written.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The variables that a case at the first horizon must bind, in the order of their first use.
    pub fn variables(&self) -> &[Variable] {
        &self.first.variables
    }

    /// The values of the declared integers that the claim is about.
    pub(crate) fn horizons(&self) -> &Horizons {
        &self.horizons
    }

    /// The horizon that a case gives.
    pub(crate) fn horizon_of(&self, case: &Case) -> Result<Vec<i64>, ClaimError> {
        Horizons::given(&self.source.integers, case)
    }

    /// The meaning of the claim at these values of its integers.
    pub(crate) fn program(&self, horizon: &[i64]) -> Result<Arc<Program>, ClaimError> {
        let program = self.compiled(horizon)?;
        // A value of `set` may belong to this horizon alone.
        fit::dimension(&program, &self.spec.set)?;
        Ok(program)
    }

    fn compiled(&self, horizon: &[i64]) -> Result<Arc<Program>, ClaimError> {
        if horizon == self.horizons.first() {
            return Ok(self.first.clone());
        }
        let kept = || self.programs.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(program) = kept().by_horizon.get(horizon) {
            return Ok(program.clone());
        }
        let (program, mut kept) = (Arc::new(self.source.program(horizon)?), kept());
        if kept.nodes > KEPT_NODES {
            *kept = Programs::default();
        }
        kept.nodes += program.nodes.len();
        kept.by_horizon.insert(horizon.to_vec(), program.clone());
        Ok(program)
    }

    /// The program at the least value of each integer: the only one, unless the claim declares some.
    pub(crate) fn first_program(&self) -> &Arc<Program> {
        &self.first
    }

    /// Checks the form of each value of `set`, and that none would be passed over by mistake.
    fn check_set(&self, last: &Program) -> Result<(), ClaimError> {
        fit::dimension(&self.first, &self.spec.set)?;
        let variables =
            || last.variables.iter().chain(&self.first.variables).map(|variable| variable.name.as_str());
        for (name, _) in self.spec.set.entries().filter(|(name, _)| !variables().any(|own| own == *name)) {
            if name.contains('(') || variables().any(|own| own.split('(').next() == Some(name)) {
                return Err(ClaimError::Unused(
                    name.to_owned(),
                    "; set each member that it uses, as in 'a(1)=2'",
                ));
            }
            if Variable::by_default(name).is_some() && last.names.iter().any(|(own, _)| own == name) {
                return Err(ClaimError::Unused(name.to_owned(), ", since `let` defines it"));
            }
        }
        Ok(())
    }
}
