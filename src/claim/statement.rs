//! A claim, parsed and checked.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::language::syntax::{Binding, Chain, Parsed};
use super::language::{Compiler, NodeId, Op, Points, Program, Relation, Term};
use super::{Error, Spec, Variable};

/// The entries of `let`, and those of `assume`.
const MAX_ENTRIES: usize = 1000;

const MAX_FILE_BYTES: u64 = 16 << 20;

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
        let terms = relations.iter().map(|relation| program.terms(relation, Op::keeps_magnitude)).collect();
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
        let (path, mut text) = (path.as_ref(), String::new());
        let file = File::open(path).map_err(unreadable(path))?;
        if file.take(MAX_FILE_BYTES).read_to_string(&mut text).map_err(unreadable(path))? as u64
            == MAX_FILE_BYTES
        {
            return Err(unreadable(path)(io::Error::other("a claim file must be under 16 MiB")));
        }
        Self::from_toml(path, &text)
    }

    /// Reads a claim file, or every `.toml` file of a folder in the order of their names; at least one.
    pub fn load_all(path: impl AsRef<Path>) -> Result<Vec<Self>, Error> {
        let path = path.as_ref();
        if !path.is_dir() {
            return Ok(vec![Self::load(path)?]);
        }
        let entries = path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut files: Vec<PathBuf> = entries.map_err(unreadable(path))?;
        files.retain(|file| file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")));
        files.sort();
        if files.is_empty() {
            return Err(Error::NoClaims(path.display().to_string()));
        }
        files.iter().map(Self::load).collect()
    }

    /// The keys as written.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The entries of `let`.
    pub(crate) fn bindings(&self) -> &[Parsed<Binding>] {
        &self.bindings
    }

    /// The entries of `assume`.
    pub(crate) fn assumptions(&self) -> &[Parsed<Chain>] {
        &self.assumptions
    }

    /// The claim itself.
    pub(crate) fn statement(&self) -> &Parsed<Chain> {
        &self.statement
    }

    /// The variables that a case must bind, in the order of their first use.
    pub fn variables(&self) -> &[Variable] {
        &self.program.variables
    }

    /// Whether it speaks of F, its gradient or its constants.
    pub(crate) fn uses_objective(&self) -> bool {
        self.program.uses(Op::uses_objective)
    }

    /// The least dimension in which each of its indices exists.
    pub(crate) fn least_dim(&self) -> usize {
        super::inputs::least_dim(&self.program)
    }
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> Error {
    |source| Error::Read { path: path.display().to_string(), source }
}
