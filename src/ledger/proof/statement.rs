//! From a claim to the Coq theorem that says the same: its settings, objectives, variables and assumptions.

use super::instances::Reach;
use crate::claim::{Claim, Expectation, Objectives, Part, Spec};
use crate::language::{Op, Program, Sort};
use crate::number::Constant;
use crate::prove::coq::{self, Untranslatable, number};

/// The Coq text that states `claim`, or its negation if the claim is expected to be refuted, and closes it by
/// the theorem that its `proof` key names. A claim for particular settings gives one theorem for each.
pub fn theorem(claim: &Claim) -> Result<String, Untranslatable> {
    let spec = claim.spec();
    if claim.horizons().count() > 1 {
        return Err(Untranslatable("a range of horizons, by one named theorem".to_owned()));
    }
    let name = identifier(&spec.id.replace('-', "_"))?;
    let proof = identifier(spec.proof.as_deref().unwrap_or_default())?;
    let (negation, tactic) = match spec.expect {
        Expectation::Proved | Expectation::NotRefuted => ("", "proved_by"),
        Expectation::Refuted => (" ~", "refuted_by"),
    };
    let (program, mut theorems) = (claim.first_program(), Vec::new());
    for (index, reach) in Reach::all(claim)?.iter().enumerate() {
        let binders = [reach.binders(spec.dim)?, objective(spec, program)?].concat();
        let statement = coq::statement(program, &spec.set, &binders);
        theorems.push(format!(
            "Theorem claim_{name}_{index} :{negation}{statement}.\nProof. {tactic} @{proof}. Qed.\n"
        ));
    }
    Ok(theorems.join("\n"))
}

/// Only a plain name may pass from a claim file into Coq's source.
fn identifier(text: &str) -> Result<String, Untranslatable> {
    let is_plain = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_plain.then(|| text.to_owned()).ok_or_else(|| Untranslatable(format!("the name `{text}`")))
}

/// Binds `P` to the objective that `set` gives, or to any of the claim's class.
fn objective(spec: &Spec, program: &Program) -> Result<Vec<String>, Untranslatable> {
    let mut lines = Vec::new();
    let member = match fixed_objective(spec, program)? {
        _ if !program.uses(Op::uses_objective) => return Ok(lines),
        None if spec.objective == Objectives::Any => return Ok(vec!["forall P : Objective,".to_owned()]),
        Some(record) => format!("({record})"),
        None => {
            let absent = [
                (Objectives::Linear, "(forall i, matrix f i = 0) ->"),
                (Objectives::Quadratic, "omega_weight f = 0 ->"),
                (Objectives::Relative, "hinge_weight f = 0 ->"),
            ];
            lines.push("forall f : Quadratic,".to_owned());
            lines.extend(
                absent.iter().filter(|(last, _)| spec.objective <= *last).map(|(_, line)| (*line).into()),
            );
            "f".to_owned()
        }
    };
    lines.push(format!("forall bound certificate, let P := objective {member} bound certificate in"));
    Ok(lines)
}

/// The Coq record of the objective that `set` gives, whose absent parts are zero.
fn fixed_objective(spec: &Spec, program: &Program) -> Result<Option<String>, Untranslatable> {
    let noise =
        program.variables.iter().filter(|variable| variable.sort == Sort::Noise).map(|noise| &*noise.name);
    let tables = program.functions.iter().map(|function| &*function.name);
    let mut others = noise
        .chain(tables)
        .chain([Part::Table, Part::Centre, Part::Ridges, Part::Dimension].map(|part| part.key(program)));
    if let Some(name) = others.find(|name| spec.set.binds(name)) {
        return Err(Untranslatable(format!("a fixed value of `{name}`")));
    }
    if !spec.set.binds_objective(program) {
        return Ok(None);
    }
    if spec.dim.is_none() {
        return Err(Untranslatable("a fixed objective without `dim`".to_owned()));
    }
    let [a, b, c, hinge] = [Part::Matrix, Part::Linear, Part::OmegaWeight, Part::Hinge]
        .map(|part| spec.set.numbers(part.key(program)).unwrap_or_default());
    if spec.dim.is_some_and(|dim| hinge.len() > dim.get() + 2) {
        return Err(Untranslatable("a hinge with several kinks".to_owned()));
    }
    let scalar = |value: Option<&&Constant>| value.map_or("0".to_owned(), |value| number(value));
    let vector = |values: &[&Constant]| {
        format!("(entries [{}])", values.iter().map(|value| number(value)).collect::<Vec<_>>().join("; "))
    };
    let normal = hinge.get(1..hinge.len().saturating_sub(1)).unwrap_or_default();
    let fields = [
        vector(&a),
        vector(&b),
        scalar(c.first()),
        scalar(hinge.first()),
        vector(normal),
        scalar(hinge.last()),
    ];
    Ok(Some(format!("Build_Quadratic {}", fields.join(" "))))
}
