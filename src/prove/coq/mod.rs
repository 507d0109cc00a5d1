//! Claims and their proofs in Coq.
//!
//! The statement is made from the claim's typed program alone, and is what a reader must trust. The proof is made
//! from the certificate, and Coq checks it.

mod nodes;
mod replay;
mod statement;
mod term;

use statement::{Range, Statement, comment};

use super::Proof;
use crate::claim::{Case, Claim};
use crate::language::{Program, assignments};
use crate::number::Constant;

/// A part of a claim or of its proof that has no translation into Coq.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no Coq can be generated for {0}")]
pub struct Untranslatable(pub(crate) String);

macro_rules! files {
    ($($path:literal),*) => { [$(($path, include_str!(concat!("../../../verify/coq/", $path)))),*] };
}

/// What a generated proof needs, in an order in which Coq can compile it.
const LIBRARY: [(&str, &str); 10] = files![
    "Base/Sums.v",
    "Base/Vectors.v",
    "Base/Analysis.v",
    "Base/Probability.v",
    "Theory/Setting.v",
    "Theory/ThreePoint.v",
    "Theory/Prox.v",
    "Claims/Language.v",
    "Claims/Facts.v",
    "Claims/Replay.v"
];

/// The file of a [`folder`] that holds the claim.
pub const CLAIM_FILE: &str = "Claim.v";

/// The files of a folder in which `make` checks `proof` with Coq and Coquelicot alone, each with its relative path.
pub fn folder(claim: &Claim, proof: &Proof) -> Result<Vec<(String, String)>, Untranslatable> {
    let [axioms] = files!["axioms.txt"];
    let fixed = LIBRARY.into_iter().chain([axioms, ("Makefile", include_str!("Makefile"))]);
    let fixed = fixed.map(|(path, text)| (path.to_owned(), text.to_owned()));
    Ok(fixed.chain([(CLAIM_FILE.to_owned(), theorems(claim, proof)?)]).collect())
}

/// The text of [`CLAIM_FILE`]: a theorem for each horizon, in each kind of setting that `proof` covers.
pub fn theorems(claim: &Claim, proof: &Proof) -> Result<String, Untranslatable> {
    let mut text = format!(
        "{}\n\n\
         (** Written by mirrorcheck. Theory/Setting.v and Claims/Language.v define the words of each statement. *)\n\n\
         From Mirrorcheck Require Import Claims.Replay.\n",
        comment(&claim.spec().id)
    );
    let mut all = "tt".to_owned();
    for (index, theorem) in proof.theorems().iter().enumerate() {
        let model = theorem.model();
        let statement = Statement::new(&model.program, &claim.spec().set, &Range::Scope(model.scope));
        let horizon = assignments(model.program.horizon.iter().map(|(name, value)| (name, *value)));
        let remark = if horizon.is_empty() { horizon } else { comment(&horizon) + "\n" };
        let tactics = replay::proof(&statement, theorem)?;
        text += &format!("\n{remark}Theorem claim_{index} :{}.\nProof.\n{tactics}Qed.\n", statement.text());
        all += &format!(", claim_{index}");
    }
    Ok(text + &format!("\nDefinition everything := ({all}).\n"))
}

/// What `program` says of the settings `X` and the objectives `P` that `binders` introduce.
pub(crate) fn statement(program: &Program, set: &Case, binders: &[String]) -> String {
    Statement::new(program, set, &Range::Binders(binders)).text()
}

/// An exact number, as an operand of anything.
pub(crate) fn number(value: &Constant) -> String {
    term::Term::number(value.exact()).to_string()
}
