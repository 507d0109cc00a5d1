//! From the text of `--geometry`, `--domain` and `--reg` to built-in settings.

use super::{Domain, FAMILIES, Regulariser, Setting, SettingError, Space};
use crate::number::Constant;

/// A built-in geometry's entry in the registry. Its lists give one or more examples of each kind that it
/// supports, the default first; a search that leaves a flag open ranges over them.
pub(super) struct Family {
    /// The name with a letter for each parameter, such as `polynomial:Q`.
    pub usage: &'static str,
    pub examples: &'static [&'static str],
    pub domains: &'static [&'static str],
    pub regularisers: &'static [&'static str],
    /// Takes as many parameters as `usage` shows.
    pub build: fn(&[Constant], Space) -> Result<Setting, SettingError>,
}

/// How the parameters of a setting are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// `0.1` is 1/10, as a claim needs.
    Exact,
    /// `0.1` is the nearest `f64`, so that the kernels and the definitions have the same input.
    Nearest,
}

/// The three flags as typed. Any of them may be left open, and a bare name leaves its parameters open.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    /// `euclidean`, `entropy`, `polynomial:Q`, `burg` or `pnorm:P`.
    pub geometry: Option<String>,
    /// `free`, `orthant`, `box:LO:HI`, `simplex`, `simplices:ROWS`, `ball:R` or `l1ball:R`.
    pub domain: Option<String>,
    /// `none`, `l1:W` or `elastic:W1:W2`.
    pub regulariser: Option<String>,
}

impl Selection {
    /// The setting with a default for each open flag: the first geometry that fits, its natural domain, and
    /// no regulariser. A flag that is given must carry its parameters.
    pub fn natural(&self, reading: Reading) -> Result<Setting, SettingError> {
        if let Some(text) = &self.geometry
            && FAMILIES.iter().any(|family| family.usage.starts_with(&format!("{}:", text.to_lowercase())))
        {
            return Err(unknown_geometry(text));
        }
        self.domain.as_deref().map(|text| parse_domain(text, reading)).transpose()?;
        self.regulariser.as_deref().map(|text| parse_regulariser(text, reading)).transpose()?;
        Ok(self.all(reading)?.swap_remove(0))
    }

    /// The settings that a search ranges over: those of [`all`](Self::all) in which ω is 1-strongly convex,
    /// and the others only if the geometry and the domain are both named.
    pub fn searched(&self, reading: Reading) -> Result<Vec<Setting>, SettingError> {
        let mut settings = self.all(reading)?;
        if self.geometry.is_none() || self.domain.is_none() {
            settings.retain(|setting| setting.geometry().is_strongly_convex());
        }
        Ok(settings)
    }

    /// Every supported setting that fits the flags, with examples for the open parameters; at least one.
    pub fn all(&self, reading: Reading) -> Result<Vec<Setting>, SettingError> {
        let named = self.geometry.as_deref();
        let families: Vec<&Family> = FAMILIES
            .iter()
            .filter(|family| named.is_none_or(|text| kind(text) == kind(family.usage)))
            .collect();
        if families.is_empty() {
            return Err(unknown_geometry(named.unwrap_or_default()));
        }
        let mut settings = Vec::new();
        for family in families {
            let domains =
                choices(&self.domain, family.domains, |text| parse_domain(text, reading), Domain::kind)?;
            let regularisers = choices(
                &self.regulariser,
                family.regularisers,
                |text| parse_regulariser(text, reading),
                Regulariser::kind,
            )?;
            let geometries =
                named.filter(|text| text.contains(':')).map_or(family.examples.to_vec(), |text| vec![text]);
            for text in geometries {
                let parameters = parameters(text, reading)?;
                if parameters.len() != family.usage.matches(':').count() {
                    return Err(unknown_geometry(text));
                }
                for (domain, regulariser) in
                    domains.iter().flat_map(|d| regularisers.iter().map(move |r| (d, r)))
                {
                    let space = Space { domain: domain.clone(), regulariser: regulariser.clone() };
                    settings.push((family.build)(&parameters, space)?);
                }
            }
        }
        if settings.is_empty() { Err(self.unsupported()) } else { Ok(settings) }
    }

    fn unsupported(&self) -> SettingError {
        let flags = [("geometry", &self.geometry), ("domain", &self.domain), ("reg", &self.regulariser)];
        let asked: Vec<String> =
            flags.iter().filter_map(|(flag, text)| Some(format!("--{flag} {}", text.as_ref()?))).collect();
        let kinds = |examples: &[&str]| {
            let mut kinds: Vec<String> = examples.iter().map(|text| kind(text)).collect();
            kinds.dedup();
            kinds.join(", ")
        };
        let line = |family: &Family| {
            format!("  {} on {}; with {}", family.usage, kinds(family.domains), kinds(family.regularisers))
        };
        SettingError::Unsupported {
            asked: asked.join(" "),
            supported: FAMILIES.iter().map(line).collect::<Vec<_>>().join("\n"),
        }
    }
}

/// The named value if the family supports its kind; otherwise the examples, of that kind if only it is named.
fn choices<T>(
    named: &Option<String>,
    examples: &[&str],
    parse: impl Fn(&str) -> Result<T, SettingError>,
    kind_of: fn(&T) -> &'static str,
) -> Result<Vec<T>, SettingError> {
    let Some(text) = named else { return examples.iter().map(|text| parse(text)).collect() };
    let is_bare_kind = |example: &&str| kind(example) == text.to_lowercase();
    if FAMILIES.iter().flat_map(|family| family.domains.iter().chain(family.regularisers)).any(is_bare_kind) {
        return examples.iter().copied().filter(is_bare_kind).map(parse).collect();
    }
    let value = parse(text)?;
    Ok(examples.iter().any(|example| kind(example) == kind_of(&value)).then_some(value).into_iter().collect())
}

fn kind(text: &str) -> String {
    text.split(':').next().unwrap_or_default().trim().to_lowercase()
}

fn parameters(text: &str, reading: Reading) -> Result<Vec<Constant>, SettingError> {
    let read = |part: &str| {
        let exact: Constant =
            part.parse().map_err(|source| SettingError::Parameter { text: text.to_owned(), source })?;
        let nearest = Constant::from_f64(exact.nearest()).ok_or_else(|| SettingError::OutOfRange {
            text: text.to_owned(),
            requirement: "parameters that fit an f64",
        })?;
        Ok(if reading == Reading::Exact { exact } else { nearest })
    };
    text.split(':').skip(1).map(read).collect()
}

fn unknown_geometry(text: &str) -> SettingError {
    let expected = FAMILIES.iter().map(|family| family.usage).collect::<Vec<_>>().join(", ");
    SettingError::Unknown { kind: "geometry", text: text.to_owned(), expected }
}

fn parse_domain(text: &str, reading: Reading) -> Result<Domain, SettingError> {
    let domain = match (kind(text).as_str(), parameters(text, reading)?.as_slice()) {
        ("free", []) => Domain::Free,
        ("orthant", []) => Domain::Orthant,
        ("box", [low, high]) => Domain::Box(low.clone(), high.clone()),
        ("simplex", []) => Domain::SIMPLEX,
        ("simplices", [rows]) if rows.exact().is_integer() => Domain::Simplices(rows.nearest() as usize),
        ("ball", [radius]) => Domain::Ball(radius.clone()),
        ("l1ball", [radius]) => Domain::L1Ball(radius.clone()),
        _ => {
            let expected = "free, orthant, box:LO:HI, simplex, simplices:ROWS, ball:R, l1ball:R".to_owned();
            return Err(SettingError::Unknown { kind: "domain", text: text.to_owned(), expected });
        }
    };
    domain.validate()?;
    Ok(domain)
}

fn parse_regulariser(text: &str, reading: Reading) -> Result<Regulariser, SettingError> {
    match (kind(text).as_str(), parameters(text, reading)?.as_slice()) {
        ("none", []) => Ok(Regulariser::default()),
        ("l1", [weight]) => Regulariser::new(weight.clone(), 0.into()),
        ("elastic", [l1, l2]) => Regulariser::new(l1.clone(), l2.clone()),
        _ => {
            let expected = "none, l1:W, elastic:W1:W2".to_owned();
            Err(SettingError::Unknown { kind: "regulariser", text: text.to_owned(), expected })
        }
    }
}
