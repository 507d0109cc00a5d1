//! The settings that a search covers: those that both the claim and the flags allow.

use super::ladder::sampled_programs;
use super::space::slot_of;
use crate::claim::{Claim, ClaimError, Sort, fit};
use crate::geometry::{Reading, Selection, Setting};
use crate::language::{NodeId, Op, Program};

/// What a bare name stands for besides the registry's examples: other sizes, and boxes that miss the origin.
const VARIANTS: [(&str, &[&str]); 8] = [
    ("polynomial", &["polynomial:6"]),
    ("pnorm", &["pnorm:2", "pnorm:1.875"]),
    ("box", &["box:0:1", "box:-100:100", "box:2:3"]),
    ("simplices", &["simplices:3", "simplices:5"]),
    ("ball", &["ball:0.01", "ball:100"]),
    ("l1ball", &["l1ball:0.01", "l1ball:100"]),
    ("l1", &["l1:0.01", "l1:100"]),
    ("elastic", &["elastic:100:0.01", "elastic:0.01:100"]),
];

/// The settings without each that the claim cannot tell from an earlier one.
pub(super) fn distinct(claim: &Claim, mut settings: Vec<Setting>) -> Result<Vec<Setting>, ClaimError> {
    let (programs, mut seen) = (sampled_programs(claim)?, Vec::new());
    settings.retain(|setting| {
        let key: Vec<_> = programs.iter().map(|program| what_matters(program, setting)).collect();
        !seen.contains(&key) && {
            seen.push(key);
            true
        }
    });
    Ok(settings)
}

/// Every setting in which the claim has a meaning.
pub(super) fn settings(claim: &Claim, flags: &Selection) -> Result<Vec<Setting>, ClaimError> {
    let spec = claim.spec();
    flags.all(Reading::Exact)?;
    for (geometry, domain, regulariser) in (spec.geometry.iter().map(|text| (Some(text), None, None)))
        .chain(spec.domain.iter().map(|text| (None, Some(text), None)))
        .chain(spec.reg.iter().map(|text| (None, None, Some(text))))
    {
        select(geometry, domain, regulariser).all(Reading::Exact)?;
    }
    let programs = sampled_programs(claim)?;
    if spec.domain.is_empty() && flags.domain.is_none() && programs.iter().any(|own| draws_from_a_point(own))
    {
        let on_simplex = Selection { domain: Some("simplex".to_owned()), ..flags.clone() };
        if let Ok(settings) = settings(claim, &on_simplex) {
            return Ok(settings);
        }
    }
    let (mut settings, mut refusal) = (Vec::new(), None);
    for geometry in choices(&spec.geometry, flags.geometry.as_ref()) {
        for domain in choices(&spec.domain, flags.domain.as_ref()) {
            for regulariser in choices(&spec.reg, flags.regulariser.as_ref()) {
                match select(geometry.as_ref(), domain.as_ref(), regulariser.as_ref())
                    .searched(Reading::Exact)
                {
                    Ok(found) => settings.extend(found),
                    Err(error) => refusal = Some(error),
                }
            }
        }
    }
    let check =
        |setting: &Setting| programs.iter().try_for_each(|program| fit::check_setting(program, setting));
    if !settings.iter().any(|setting| check(setting).is_ok()) {
        settings.first().map(check).transpose()?;
    }
    settings.retain(|setting| check(setting).is_ok());
    match refusal {
        _ if !settings.is_empty() => Ok(settings),
        Some(error) if *flags == Selection::default() => Err(error.into()),
        _ => Err(ClaimError::NotApplicable(spec.id.clone())),
    }
}

/// Whether an index is drawn with weights that come from a point.
fn draws_from_a_point(program: &Program) -> bool {
    let averages = program.nodes.iter().filter(|node| matches!(node.op, Op::Average(_)));
    let weights: Vec<NodeId> = averages.map(|node| node.operands[0]).collect();
    let mut slots = program.schedule(&weights).into_iter().filter_map(|id| slot_of(program, id));
    slots.any(|slot| program.variables[slot].sort == Sort::Point)
}

fn select(geometry: Option<&String>, domain: Option<&String>, regulariser: Option<&String>) -> Selection {
    Selection { geometry: geometry.cloned(), domain: domain.cloned(), regulariser: regulariser.cloned() }
}

/// The values of one flag that agree with the claim's list; `None` leaves it open.
fn choices(allowed: &[String], flag: Option<&String>) -> Vec<Option<String>> {
    let refines = |narrow: &str, wide: &str| {
        let (narrow, wide) = (narrow.to_lowercase(), wide.to_lowercase());
        narrow == wide || narrow.starts_with(&format!("{wide}:"))
    };
    let named: Vec<&String> = match flag {
        None if allowed.is_empty() => return vec![None],
        None => allowed.iter().collect(),
        Some(flag) if allowed.is_empty() || allowed.iter().any(|text| refines(flag, text)) => vec![flag],
        Some(flag) => allowed.iter().filter(|text| refines(text, flag)).collect(),
    };
    let with_variants = |text: &String| {
        let variants = VARIANTS.iter().filter(|(bare, _)| text.eq_ignore_ascii_case(bare));
        let variants = variants.flat_map(|(_, variants)| variants.iter().map(|&variant| variant.to_owned()));
        std::iter::once(text.clone()).chain(variants).map(Some).collect::<Vec<_>>()
    };
    named.into_iter().flat_map(with_variants).collect()
}

/// The parts of a setting on which the outcome of a case can depend.
fn what_matters(program: &Program, setting: &Setting) -> impl PartialEq + use<> {
    let geometry = setting.geometry();
    let has_points = program.variables.iter().any(|variable| variable.sort == Sort::Point);
    let uses_omega = program.uses(Op::uses_omega);
    (
        uses_omega.then(|| geometry.name()),
        program.uses(Op::is_norm).then(|| geometry.norm()),
        (has_points || uses_omega).then(|| (setting.domain().clone(), geometry.needs_positive_points())),
        program.uses(Op::uses_regulariser).then(|| setting.regulariser().clone()),
    )
}
