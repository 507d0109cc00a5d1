//! A case with the values of both sides, for people to read and to replay.

use std::fmt;

use serde::{Serialize, Serializer};

use super::evaluate::{Evaluator, Place};
use super::inputs::Inputs;
use super::readable::{by_sequence, formula, joined, lines};
use super::{Case, Claim, Datum, Judge, fit};
use crate::geometry::Setting;
use crate::language::{Comparison, NodeId, Op, Operator, Program, Relation, Shape, Sort};
use crate::number::{self, Constant, Enclosure, Exact, MAX_PRECISION, Real, precisions};

/// The significant digits of a side: at least, and at most where more are needed to tell the sides apart.
const DIGITS: (usize, usize) = (10, 60);

/// The significant digits of a named value, and how many entries or members of one are shown.
const NAMED_DIGITS: usize = 6;
const NAMED_ITEMS: usize = 8;

/// A replay rounds a weight that takes more characters than this, if the outcome stays the same.
const LONG_NUMBER: usize = 40;

/// One link of a claim at one case.
#[derive(Clone, Debug)]
pub struct Example {
    /// The setting.
    pub setting: Setting,
    /// The case, exactly in the domain, with every value that the claim reads.
    pub case: Case,
    /// Its dimension.
    pub dim: usize,
    /// The link's left and right side, where it fails or else is tightest.
    pub sides: [Exact; 2],
    pub(crate) texts: [String; 2],
    pub(crate) comparison: Comparison,
    /// Which component and outcome that is, if there are several.
    pub(crate) place: String,
    /// The case as people read it, F's formula among it, and the values that `let` names.
    lines: Vec<String>,
    objective: Option<String>,
    named: Vec<String>,
    replay: String,
}

impl Example {
    /// The example of the given link, or else of the first that fails.
    pub(crate) fn new(claim: &Claim, setting: &Setting, case: Case, link: Option<usize>) -> Option<Self> {
        let program = claim.program(&claim.horizon_of(&case).ok()?).ok()?;
        let (dim, schedule) =
            (fit::check(&program, setting, &case).ok()?, program.schedule_of(&program.conclusions));
        let (mut found, mut named) = (None, Vec::new());
        for bits in precisions().skip(1) {
            let inputs = Inputs::read(&program, setting, &case, dim, Exact::one().with_precision(bits));
            let mut evaluator = Evaluator::new(&program, None);
            let inputs = inputs.settled(&program);
            if evaluator.run(&schedule, &inputs).is_err() {
                continue;
            }
            named = named_values(&program, &mut evaluator, &inputs);
            found = match link {
                Some(link) => tightest(&evaluator, program.conclusions.iter().filter(|own| own.link == link)),
                None => program.conclusions.iter().find_map(|relation| failing(&evaluator, relation)),
            };
            // A side that is zero without being rational never gets its digits.
            let is_legible = |side: &Exact| (side.width() * 1e70).is_at_most(&side.abs());
            if found
                .as_ref()
                .is_some_and(|(.., sides)| sides.iter().all(is_legible) || bits >= MAX_PRECISION / 8)
            {
                break;
            }
        }
        let (relation, place, sides) = found?;
        let entry = place.entry.map(|entry| format!(", in entry {entry}"));
        let outcome = (place.scenario.stage > 0).then(|| format!(", at outcome {}", place.scenario.outcome));
        let counters = (!relation.counters.is_empty()).then(|| format!(", at {}", relation.counters));
        Some(Self {
            replay: replay(claim, &program, setting, &case),
            lines: lines(&program, setting, &case),
            objective: formula(&program, setting, &case).map(|lines| lines.concat()),
            named,
            setting: setting.clone(),
            case,
            dim,
            sides,
            texts: relation.texts.clone().map(|text| text.split_whitespace().collect::<Vec<_>>().join(" ")),
            comparison: relation.comparison,
            place: counters.into_iter().chain(entry).chain(outcome).collect(),
        })
    }

    /// The left side over the right, unless that is undefined or overflows.
    pub fn ratio(&self) -> Option<f64> {
        Some((self.sides[0].clone() / &self.sides[1]).to_f64()).filter(|ratio| ratio.is_finite())
    }

    /// A shell command that judges this case alone.
    pub fn replay(&self) -> &str {
        &self.replay
    }

    /// Each side exactly if that is short, and otherwise with the digits that tell it from the other.
    pub(crate) fn written_sides(&self) -> [String; 2] {
        let differ = |&digits: &usize| decimal(&self.sides[0], digits) != decimal(&self.sides[1], digits);
        let digits = (DIGITS.0..DIGITS.1).find(differ).map_or(DIGITS.0, |digits| (digits + 2).min(DIGITS.1));
        self.sides.each_ref().map(|side| written(side, 16, digits))
    }
}

/// The link, its sides and their ratio, the case with its F and named values, the setting and the command that replays it.
impl Serialize for Example {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Written<'a> {
            link: String,
            left: String,
            right: String,
            ratio: Option<f64>,
            case: &'a Case,
            objective: Option<&'a str>,
            #[serde(rename = "let")]
            named: &'a [String],
            setting: SettingFlags,
            replay: &'a str,
        }
        let [left, right] = self.written_sides();
        let link = format!("{} {} {}", self.texts[0], self.comparison, self.texts[1]);
        let setting = SettingFlags::new(&self.setting, Some(self.dim));
        Written {
            link,
            left,
            right,
            ratio: self.ratio(),
            case: &self.case,
            objective: self.objective.as_deref(),
            named: &self.named,
            setting,
            replay: &self.replay,
        }
        .serialize(serializer)
    }
}

impl fmt::Display for Example {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "  in {}, dimension {}", self.setting, self.dim)?;
        self.lines.iter().try_for_each(|line| writeln!(formatter, "  {line}"))?;
        self.named.iter().try_for_each(|line| writeln!(formatter, "  let {line}"))?;
        let [left, right] = self.written_sides();
        writeln!(formatter, "  left   {} = {left}{}", self.texts[0], self.place)?;
        writeln!(formatter, "  right  {} = {right}", self.texts[1])?;
        self.ratio()
            .map_or(Ok(()), |ratio| writeln!(formatter, "  ratio  {}", decimal(&Exact::from_f64(ratio), 7)))
    }
}

/// A case at which a claim has no value, or no verdict.
#[derive(Clone, Debug, Serialize)]
pub struct Doubtful {
    /// The setting.
    pub setting: SettingFlags,
    /// The case.
    pub case: Case,
    /// The operation that has no certain value there, if that is the trouble.
    pub operation: Option<&'static str>,
    /// A shell command that judges this case alone.
    pub replay: String,
    #[serde(skip)]
    lines: Vec<String>,
}

impl Doubtful {
    pub(crate) fn new(claim: &Claim, setting: &Setting, case: Case) -> Option<Self> {
        let program = claim.program(&claim.horizon_of(&case).ok()?).ok()?;
        let dim = fit::check(&program, setting, &case).ok()?;
        let inputs = Inputs::read(&program, setting, &case, dim, Exact::one().with_precision(1024));
        let (nodes, mut evaluator) =
            (Vec::from_iter((0..program.nodes.len()).map(NodeId)), Evaluator::new(&program, None));
        let culprit =
            evaluator.run(&nodes, &inputs.settled(&program)).err().and_then(|_| evaluator.culprit());
        let operation = culprit.map(|id| match program[id].op {
            Op::Binary(Operator::Divide) => "/",
            Op::Binary(Operator::Power) => "^",
            Op::Coin | Op::Average(_) => "E",
            Op::Proximal | Op::Resolvent(_) => "prox",
            Op::Argmin | Op::Minimiser(_) => "argmin",
            op => op.name().unwrap_or("a declared function"),
        });
        let heading = format!("in {setting}, dimension {dim}");
        Some(Self {
            setting: SettingFlags::new(setting, Some(dim)),
            operation,
            replay: replay(claim, &program, setting, &case),
            lines: [heading].into_iter().chain(lines(&program, setting, &case)).collect(),
            case,
        })
    }
}

impl fmt::Display for Doubtful {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|line| writeln!(formatter, "  {line}"))?;
        self.operation
            .iter()
            .try_for_each(|operation| writeln!(formatter, "  `{operation}` has no value here"))
    }
}

/// A setting as the values of its flags.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[allow(missing_docs, reason = "each field is the flag of its name")]
pub struct SettingFlags {
    pub geometry: String,
    pub domain: String,
    pub reg: String,
    pub dim: Option<usize>,
}

impl SettingFlags {
    pub(crate) fn new(setting: &Setting, dim: Option<usize>) -> Self {
        let (domain, reg) = (setting.domain().to_string(), setting.regulariser().to_string());
        Self { geometry: setting.geometry().name(), domain, reg, dim }
    }
}

type Found<'a> = Option<(&'a Relation, Place, [Exact; 2])>;

fn failing<'a>(evaluator: &Evaluator<Exact>, relation: &'a Relation) -> Found<'a> {
    let mut pairs = evaluator.pairs(relation.left, relation.right);
    let (place, left, right) =
        pairs.find(|(_, left, right)| evaluator.holds(relation, left, right) == Some(false))?;
    Some((relation, place, [left.clone(), right.clone()]))
}

fn tightest<'a>(evaluator: &Evaluator<Exact>, relations: impl Iterator<Item = &'a Relation>) -> Found<'a> {
    let apart = |(_, (_, left, right)): &(&Relation, (Place, &Exact, &Exact))| {
        (((*left).clone() - *right) / (left.abs() + right.abs())).to_f64().abs()
    };
    let pairs = relations.flat_map(|own| evaluator.pairs(own.left, own.right).map(move |pair| (own, pair)));
    let (relation, (place, left, right)) = pairs.min_by(|a, b| apart(a).total_cmp(&apart(b)))?;
    Some((relation, place, [left.clone(), right.clone()]))
}

/// The middle of the enclosure to `digits` significant digits, or 0 if the enclosure holds it.
fn decimal(value: &Exact, digits: usize) -> String {
    let middle = value.with_precision(256).to_interval().midpoint();
    match middle.ends().filter(|_| value.sign().is_some_and(|sign| sign.is_ne())) {
        Some((middle, _)) => number::decimal(middle, digits),
        None => "0".to_owned(),
    }
}

/// Exactly if that takes at most `room` characters, and otherwise to `digits` significant digits.
fn written(value: &Exact, room: usize, digits: usize) -> String {
    let exact = value.as_rational().map(|value| Constant::from(value).to_string());
    exact.filter(|text| text.len() <= room).unwrap_or_else(|| decimal(value, digits))
}

/// The lines that give the values of `let`, apart from the random ones.
fn named_values(program: &Program, evaluator: &mut Evaluator<Exact>, inputs: &Inputs<Exact>) -> Vec<String> {
    let value = |(name, id): &'_ (String, NodeId)| {
        evaluator.run(&[*id], inputs).ok().filter(|()| program[*id].randomness.is_certain())?;
        let entries =
            evaluator.values(*id).iter().map(|value| written(value, NAMED_DIGITS + 4, NAMED_DIGITS));
        let text = joined(entries.collect(), NAMED_ITEMS);
        Some((name.clone(), if program[*id].shape == Shape::Vector { format!("[{text}]") } else { text }))
    };
    let values: Vec<(String, String)> = program.names.iter().filter_map(value).collect();
    by_sequence(values.iter().map(|(name, text)| (name.as_str(), text.clone())).collect(), NAMED_ITEMS)
}

/// The case with a weight such as 1 − 1e-300 as 1, if it fares the same once the judge has moved it into place.
fn with_short_points(claim: &Claim, program: &Program, setting: &Setting, case: &Case) -> Option<Case> {
    let mut short = case.clone();
    for point in program.variables.iter().filter(|variable| variable.sort == Sort::Point) {
        let shortened = |entry: &Datum| {
            let long = entry.number().filter(|value| value.to_string().len() > LONG_NUMBER);
            let rounded = long.and_then(|value| format!("{:e}", value.nearest()).parse().ok());
            rounded.map_or_else(|| entry.clone(), Datum::Number)
        };
        short
            .insert(&point.name, Datum::List(case.get(&point.name)?.items().iter().map(shortened).collect()));
    }
    let mut judge = Judge::new(claim, setting);
    (short != *case && judge.judge(&short).ok()? == judge.judge(case).ok()?).then_some(short)
}

fn replay(claim: &Claim, program: &Program, setting: &Setting, case: &Case) -> String {
    let short = with_short_points(claim, program, setting, case);
    let case = short.as_ref().unwrap_or(case);
    let quoted = |flag: &str, text: &str| {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        format!("--{flag} '{text}'")
    };
    let spec = claim.spec();
    let words = ["mirrorcheck check".to_owned(), quoted("claim", &spec.claim)]
        .into_iter()
        .chain(spec.vars.iter().map(|text| quoted("var", text)))
        .chain(spec.bindings.iter().map(|text| quoted("let", text)))
        .chain(spec.assume.iter().map(|text| quoted("assume", text)))
        .chain([setting.to_string()])
        .chain(case.entries().map(|(name, datum)| quoted("set", &format!("{name}={}", datum.to_json()))));
    words.collect::<Vec<_>>().join(" ")
}
