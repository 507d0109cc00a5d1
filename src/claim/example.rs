//! A case with the values of both sides, for people to read and to replay.

use std::fmt;

use serde::{Serialize, Serializer};

use super::evaluate::{Evaluator, Place};
use super::inputs::Inputs;
use super::{Case, Claim, Datum, fit};
use crate::geometry::Setting;
use crate::language::{Comparison, Relation};
use crate::number::{self, Constant, Enclosure, Exact, MAX_PRECISION, Real, precisions};

/// The significant digits of a side: at least, and at most where more are needed to tell the sides apart.
const DIGITS: (usize, usize) = (10, 60);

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
    texts: [String; 2],
    comparison: Comparison,
    /// Which component and outcome that is, if there are several.
    place: String,
    replay: String,
}

impl Example {
    /// The example of the given link, or else of the first that fails.
    pub(crate) fn new(claim: &Claim, setting: &Setting, case: Case, link: Option<usize>) -> Option<Self> {
        let program = claim.program(&claim.horizon_of(&case).ok()?).ok()?;
        let (dim, schedule) =
            (fit::check(&program, setting, &case).ok()?, program.schedule_of(&program.conclusions));
        let mut found = None;
        for bits in precisions().skip(1) {
            let inputs = Inputs::read(&program, setting, &case, dim, Exact::one().with_precision(bits));
            let mut evaluator = Evaluator::new(&program, None);
            if evaluator.run(&schedule, &inputs.settled(&program)).is_err() {
                continue;
            }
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
            replay: replay(claim, setting, &case),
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
    fn written_sides(&self) -> [String; 2] {
        let differ = |&digits: &usize| decimal(&self.sides[0], digits) != decimal(&self.sides[1], digits);
        let digits = (DIGITS.0..DIGITS.1).find(differ).map_or(DIGITS.0, |digits| (digits + 2).min(DIGITS.1));
        self.sides.each_ref().map(|side| {
            let exact = side.as_rational().map(|value| Constant::from(value).to_string());
            exact.filter(|text| text.len() <= 16).unwrap_or_else(|| decimal(side, digits))
        })
    }
}

/// The link, its sides and their ratio, the case, the setting and the command that replays it.
impl Serialize for Example {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Written<'a> {
            link: String,
            left: String,
            right: String,
            ratio: Option<f64>,
            case: &'a Case,
            setting: SettingFlags,
            replay: &'a str,
        }
        let [left, right] = self.written_sides();
        let link = format!("{} {} {}", self.texts[0], self.comparison, self.texts[1]);
        let setting = SettingFlags::new(&self.setting, Some(self.dim));
        Written { link, left, right, ratio: self.ratio(), case: &self.case, setting, replay: &self.replay }
            .serialize(serializer)
    }
}

impl fmt::Display for Example {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "  in {}, dimension {}", self.setting, self.dim)?;
        for (name, datum) in self.case.entries() {
            writeln!(formatter, "  {name} = {}", readable(datum))?;
        }
        let [left, right] = self.written_sides();
        writeln!(formatter, "  left   {} = {left}{}", self.texts[0], self.place)?;
        writeln!(formatter, "  right  {} = {right}", self.texts[1])?;
        self.ratio()
            .map_or(Ok(()), |ratio| writeln!(formatter, "  ratio  {}", decimal(&Exact::from_f64(ratio), 7)))
    }
}

/// Exact, but shorter than JSON: a weight near one as `1 - 1e-60`, and a long run as `0.1 (10 times)`.
fn readable(datum: &Datum) -> String {
    let Some(value) = datum.number() else {
        let run = |run: &[Datum]| match run.len() {
            count @ 6.. => format!("{} ({count} times)", readable(&run[0])),
            count => vec![readable(&run[0]); count].join(", "),
        };
        return format!(
            "[{}]",
            datum.items().chunk_by(|a, b| a == b).map(run).collect::<Vec<_>>().join(", ")
        );
    };
    let (text, rest) = (value.to_string(), Constant::from(Constant::from(1).exact() - value.exact()));
    let from_one = format!("1 - {rest}");
    if rest.is_positive() && from_one.len() + 3 < text.len() { from_one } else { text }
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

fn replay(claim: &Claim, setting: &Setting, case: &Case) -> String {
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
