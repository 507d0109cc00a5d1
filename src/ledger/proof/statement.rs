//! From a claim to the Coq theorem that says the same: its settings, objectives, variables and assumptions.

use super::Untranslatable;
use super::instances::Reach;
use super::term::{link, number};
use crate::claim::{Claim, Expectation, Objectives, Sort, Spec, Variable};
use crate::language::Op;
use crate::number::Constant;

const OBJECTIVE_NAMES: [&str; 4] = ["A", "b", "c", "hinge"];

/// The Coq text that states `claim`, or its negation if the claim is expected to be refuted, and closes it by
/// the theorem that its `proof` key names. A claim for particular settings gives one theorem for each.
pub fn theorem(claim: &Claim) -> Result<String, Untranslatable> {
    let spec = claim.spec();
    if !spec.vars.is_empty() {
        return Err(Untranslatable("declarations".to_owned()));
    }
    let name = identifier(&spec.id.replace('-', "_"))?;
    let proof = identifier(spec.proof.as_deref().unwrap_or_default())?;
    let (negation, tactic) = match spec.expect {
        Expectation::Proved | Expectation::NotRefuted => ("", "proved_by"),
        Expectation::Refuted => (" ~", "refuted_by"),
    };
    let body = [objective(claim)?, variables(claim), comparisons(claim)?].concat();
    let mut theorems = Vec::new();
    for (index, reach) in Reach::all(claim)?.iter().enumerate() {
        let lines = [reach.binders(spec.dim)?.as_slice(), &body].concat().join("\n  ");
        theorems.push(format!(
            "Theorem claim_{name}_{index} :{negation}\n  {lines}.\nProof. {tactic} @{proof}. Qed.\n"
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

/// Binds `P` to the objective that `set` gives, or to any of the claim's family, with any certified ℓ.
fn objective(claim: &Claim) -> Result<Vec<String>, Untranslatable> {
    let (spec, mut lines) = (claim.spec(), Vec::new());
    let member = match fixed_objective(spec)? {
        _ if !claim.first_program().uses(Op::uses_objective) => return Ok(lines),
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
fn fixed_objective(spec: &Spec) -> Result<Option<String>, Untranslatable> {
    let set = spec.set.to_json();
    if let Some(name) = set
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, _)| name)
        .find(|name| !OBJECTIVE_NAMES.contains(&name.as_str()))
    {
        return Err(Untranslatable(format!("a fixed value of `{name}`")));
    }
    if !OBJECTIVE_NAMES.iter().any(|part| spec.set.binds(part)) {
        return Ok(None);
    }
    if spec.dim.is_none() {
        return Err(Untranslatable("a fixed objective without `dim`".to_owned()));
    }
    let [a, b, c, hinge] = OBJECTIVE_NAMES.map(|part| spec.set.numbers(part).unwrap_or_default());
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

/// Binds each variable to what its name ranges over.
fn variables(claim: &Claim) -> Vec<String> {
    let mut lines = vec![format!("({} <= dim)%nat ->", claim.first_program().least_dim())];
    if has_noise(claim) {
        lines.push("forall space : Sample,".to_owned());
    }
    lines.extend(claim.variables().iter().map(|Variable { name, sort, .. }| match sort {
        Sort::Point => format!("forall {name} : vec, point {name} ->"),
        Sort::Vector => format!("forall {name} : vec,"),
        Sort::Scalar => format!("forall {name} : R, 0 < {name} ->"),
        Sort::Noise => format!("forall {name} : nat -> vec, centred dim space {name} ->"),
    }));
    lines
}

fn has_noise(claim: &Claim) -> bool {
    claim.variables().iter().any(|variable| variable.sort == Sort::Noise)
}

/// The assumptions, then the claim. With noise, each of their links is about every outcome.
fn comparisons(claim: &Claim) -> Result<Vec<String>, Untranslatable> {
    let program = claim.first_program();
    let quantified = |link: String| {
        if has_noise(claim) { format!("(forall w, (w < outcomes space)%nat -> {link})") } else { link }
    };
    let mut lines = Vec::new();
    for assumption in &program.assumptions {
        lines.push(quantified(link(program, assumption)?) + " ->");
    }
    let links = program.conclusions.iter().map(|relation| link(program, relation).map(quantified));
    let links: Vec<String> = links.collect::<Result<_, _>>()?;
    lines.push(links.join(" /\\\n  "));
    Ok(lines)
}
