//! A claim, parsed and checked.

use std::path::Path;

use super::language::syntax::{Binding, Chain, Parsed};
use super::language::{Compiler, NodeId, Op, Points, Program, Relation, Term};
use super::{Error, Spec, Variable};

/// The entries of `let`, and those of `assume`.
const MAX_ENTRIES: usize = 1000;

/// A chain of comparisons with its assumptions, ready to be judged at a case or searched for a counterexample.
#[derive(Clone, Debug)]
pub struct Claim {
    spec: Spec,
    bindings: Vec<Parsed<Binding>>,
    assumptions: Vec<Parsed<Chain>>,
    statement: Parsed<Chain>,
    pub(super) program: Program,
    /// The links of the assumptions, each with the nodes that it needs.
    pub(super) conditions: Vec<(Relation, Vec<NodeId>)>,
    /// The links of the statement, the nodes that they need, and the terms against which each one's ties count.
    pub(super) relations: Vec<Relation>,
    pub(super) schedule: Vec<NodeId>,
    pub(super) terms: Vec<Vec<Term>>,
}

impl Claim {
    /// Parses the texts of `spec`, and checks their names and shapes.
    pub fn new(spec: Spec) -> Result<Self, Error> {
        for (name, entries) in [("let", &spec.bindings), ("assume", &spec.assume)] {
            if entries.len() > MAX_ENTRIES {
                return Err(Error::TooManyEntries { name, limit: MAX_ENTRIES });
            }
        }
        let bindings: Vec<_> =
            spec.bindings.iter().map(|text| Parsed::binding(text)).collect::<Result<_, _>>()?;
        let assumptions: Vec<_> =
            spec.assume.iter().map(|text| Parsed::chain(text)).collect::<Result<_, _>>()?;
        let statement = Parsed::chain(&spec.claim)?;
        let mut compiler = Compiler::new(&bindings, Points::InTheDomain)?;
        let relations = compiler.chain(&statement)?;
        let assumed: Vec<_> =
            assumptions.iter().map(|chain| compiler.chain(chain)).collect::<Result<_, _>>()?;
        let program = compiler.finish();
        let conditions = (assumed.into_iter().flatten())
            .map(|relation| {
                let schedule = program.schedule(&[relation.left, relation.right]);
                (relation, schedule)
            })
            .collect();
        let sides: Vec<NodeId> =
            relations.iter().flat_map(|relation| [relation.left, relation.right]).collect();
        let terms = relations.iter().map(|relation| program.terms(relation, keeps_magnitude)).collect();
        let schedule = program.schedule(&sides);
        Ok(Self { spec, bindings, assumptions, statement, program, conditions, relations, schedule, terms })
    }

    /// A claim with no assumptions, in every setting.
    pub fn parse(claim: &str) -> Result<Self, Error> {
        Self::new(Spec { id: "claim".to_owned(), claim: claim.to_owned(), ..Spec::default() })
    }

    /// Reads the text of a claim file. `path` gives the claim its id, and appears in errors.
    pub fn from_toml(path: &Path, text: &str) -> Result<Self, Error> {
        let id = path.file_stem().unwrap_or_default().to_string_lossy();
        let path = path.display().to_string();
        Spec::from_toml(&id, text).and_then(Self::new).map_err(|error| match error {
            Error::Text(fault) => fault.in_file(&path, text).into(),
            other => Error::InFile { path, source: Box::new(other) },
        })
    }

    /// Reads a claim file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let text = std::fs::read_to_string(path)
            .map_err(|source| Error::Read { path: path.display().to_string(), source })?;
        Self::from_toml(path, &text)
    }

    /// The keys as written.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The entries of `let`.
    pub fn bindings(&self) -> &[Parsed<Binding>] {
        &self.bindings
    }

    /// The entries of `assume`.
    pub fn assumptions(&self) -> &[Parsed<Chain>] {
        &self.assumptions
    }

    /// The claim itself.
    pub fn statement(&self) -> &Parsed<Chain> {
        &self.statement
    }

    /// The variables that a case must bind, in the order of their first use.
    pub fn variables(&self) -> &[Variable] {
        &self.program.variables
    }
}

/// Whether the operands' size is a fair measure of the result's, as in `norm(a - b) == 0`.
fn keeps_magnitude(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        Abs | Sum | Dot | Index(_) | Norm | DualNorm | SquaredNorm | SquaredDualNorm | Least | Greatest
    )
}
