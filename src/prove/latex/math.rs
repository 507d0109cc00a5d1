//! Formulas that both LaTeX and MathJax typeset, and the escapes by which an author's text stays text.

use std::fmt;
use std::ops::{Add, Div, Mul, Neg, Sub};

const GREEK: [(&str, char); 33] = [
    ("alpha", 'α'),
    ("beta", 'β'),
    ("gamma", 'γ'),
    ("delta", 'δ'),
    ("epsilon", 'ε'),
    ("zeta", 'ζ'),
    ("eta", 'η'),
    ("theta", 'θ'),
    ("iota", 'ι'),
    ("kappa", 'κ'),
    ("lambda", 'λ'),
    ("mu", 'μ'),
    ("nu", 'ν'),
    ("xi", 'ξ'),
    ("pi", 'π'),
    ("rho", 'ρ'),
    ("sigma", 'σ'),
    ("tau", 'τ'),
    ("phi", 'φ'),
    ("chi", 'χ'),
    ("psi", 'ψ'),
    ("omega", 'ω'),
    ("Gamma", 'Γ'),
    ("Delta", 'Δ'),
    ("Theta", 'Θ'),
    ("Lambda", 'Λ'),
    ("Xi", 'Ξ'),
    ("Pi", 'Π'),
    ("Sigma", 'Σ'),
    ("Phi", 'Φ'),
    ("Psi", 'Ψ'),
    ("Omega", 'Ω'),
    ("ell", 'ℓ'),
];

/// What a title may hold besides ASCII and Greek, and LaTeX sets with no package.
const ACCENTED: &str = "àáâäåæçèéêëìíîïñòóôöøùúûüýßÀÁÂÄÅÇÈÉÊÖØÜčćěłńřšśžźżőŁŠŽ–—‘’“”";
const SYMBOLS: [(&str, char); 7] =
    [("\\le", '≤'), ("\\ge", '≥'), ("-", '−'), ("\\|", '‖'), ("\\nabla", '∇'), ("\\surd", '√'), ("^2", '²')];

/// The characters of a formula that a fraction or a root may hold. TeX cannot break a line inside them.
const UNBROKEN: usize = 120;

fn greek(letter: char) -> Option<String> {
    GREEK.iter().find(|(_, own)| *own == letter).map(|(name, _)| format!("\\{name}{{}}"))
}

/// An author's text, for a paragraph of LaTeX.
pub(super) fn escape(text: &str) -> String {
    let symbol = |c| greek(c).or_else(|| Some(SYMBOLS.iter().find(|(_, own)| *own == c)?.0.to_owned()));
    let escaped = |c: char| match c {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{c}"),
        '\\' => "\\textbackslash{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '<' | '>' | '|' => format!("${c}$"),
        // A bracket could end an optional argument.
        '[' | ']' => format!("{{{c}}}"),
        _ if c.is_whitespace() => " ".to_owned(),
        _ if c.is_ascii_graphic() || ACCENTED.contains(c) => c.to_string(),
        _ => symbol(c)
            .map_or_else(|| format!("U+{:04X}", u32::from(c)), |symbol| format!("\\ensuremath{{{symbol}}}")),
    };
    text.chars().map(escaped).collect()
}

/// A formula that was written for the terminal, from numbers and built-in names alone.
pub(super) fn typeset(formula: &str) -> String {
    let words = [
        ("*", " \\cdot "),
        ("with ", "\\text{with }"),
        ("omega", "\\omega"),
        ("max", "\\max"),
        ("log", "\\ln"),
        ("dot(", "\\operatorname{dot}("),
        (",", ",\\allowbreak "),
    ];
    let text = words.iter().rev().fold(formula.to_owned(), |text, (plain, set)| text.replace(plain, set));
    let mut parts = text.split('^');
    let exponent = |part: &str| {
        let bracketed = part.strip_prefix('(').and_then(|inner| inner.split_once(')'));
        let digits = part.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(part.len());
        let (exponent, rest) = bracketed.unwrap_or_else(|| part.split_at(digits));
        format!("^{{{exponent}}}{rest}")
    };
    parts.next().map(str::to_owned).into_iter().chain(parts.map(exponent)).collect()
}

/// How tightly a formula binds, from the loosest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Sum,
    Product,
    /// A fraction, or what has an exponent already.
    Stacked,
    Atom,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Math {
    text: String,
    level: Level,
}

impl Math {
    pub(super) fn atom(text: impl Into<String>) -> Self {
        Self { text: text.into(), level: Level::Atom }
    }

    /// An integer, a decimal such as `1.5e-9`, or a fraction.
    pub(super) fn number(value: impl fmt::Display) -> Self {
        let text = value.to_string();
        match (text.strip_prefix('-'), text.split_once('/'), text.split_once('e')) {
            (Some(magnitude), ..) => -Self::number(magnitude),
            (_, Some((above, below)), _) => Self::number(above) / Self::number(below),
            (_, _, Some((digits, exponent))) => {
                Self::atom(digits) * Self::atom("10").power(&Self::atom(exponent))
            }
            _ if text.len() <= UNBROKEN / 2 => Self::atom(text),
            _ => Self::atom(
                text.as_bytes()
                    .chunks(UNBROKEN / 8)
                    .map(String::from_utf8_lossy)
                    .collect::<Vec<_>>()
                    .join("\\allowbreak "),
            ),
        }
    }

    /// A name that an author chose: `eta1` is η₁, and `p(3)` is p₃.
    pub(super) fn name(name: &str) -> Self {
        let (head, indices) =
            name.split_once('(').map_or((name, ""), |(head, rest)| (head, rest.trim_end_matches(')')));
        let (stem, digits) = head.split_at(head.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        let plain = |text: &str| -> String {
            let letter = |c: char| match c {
                '_' => "\\_".to_owned(),
                _ if c.is_ascii_alphanumeric() || ",.-".contains(c) => c.to_string(),
                ' ' => String::new(),
                _ => greek(c).unwrap_or_else(|| format!("\\mathrm{{u{:04X}}}", u32::from(c))),
            };
            text.chars().map(letter).collect()
        };
        let symbol = match GREEK.iter().find(|(own, _)| *own == stem) {
            Some((own, _)) => format!("\\{own}"),
            None if stem.chars().count() == 1 => plain(stem),
            None => format!("\\mathit{{{}}}", plain(stem)),
        };
        // `x1(2)` and `x(1, 2)` must differ.
        let subscript = [digits, &plain(indices)]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(";");
        Self::atom(if subscript.is_empty() { symbol } else { format!("{symbol}_{{{subscript}}}") })
    }

    pub(super) fn call(function: impl fmt::Display, arguments: &[Self]) -> Self {
        Self::between(&format!("{function}("), arguments, ")")
    }

    /// A function by a name of several letters.
    pub(super) fn operator(name: &str, arguments: &[Self]) -> Self {
        Self::call(format!("\\operatorname{{{name}}}"), arguments)
    }

    pub(super) fn between(open: &str, items: &[Self], close: &str) -> Self {
        let items: Vec<&str> = items.iter().map(|item| &*item.text).collect();
        Self::atom(format!("{open}{}{close}", items.join(",\\allowbreak ")))
    }

    pub(super) fn dot(self, other: Self) -> Self {
        Self::between("\\langle ", &[self, other], "\\rangle")
    }

    pub(super) fn norm(self, is_dual: bool) -> Self {
        Self::between("\\lVert ", &[self], if is_dual { "\\rVert_*" } else { "\\rVert" })
    }

    pub(super) fn root(self) -> Self {
        if self.len() > UNBROKEN {
            self.power(&Self::atom("1/2"))
        } else {
            Self::atom(format!("\\sqrt{{{self}}}"))
        }
    }

    pub(super) fn power(&self, exponent: &Self) -> Self {
        Self { text: format!("{}^{{{exponent}}}", self.within(Level::Atom)), level: Level::Stacked }
    }

    pub(super) fn squared(self) -> Self {
        self.power(&Self::number(2))
    }

    pub(super) fn entry(&self, index: impl fmt::Display) -> Self {
        Self::atom(format!("{}[{index}]", self.within(Level::Atom)))
    }

    /// The product of two vectors, entry by entry.
    pub(super) fn entrywise(&self, other: &Self) -> Self {
        Self {
            text: format!("{} \\odot {}", self.within(Level::Product), other.within(Level::Product)),
            level: Level::Product,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.text.len()
    }

    /// Plain brackets let TeX break the line inside them.
    fn within(&self, level: Level) -> String {
        if self.level < level { format!("({self})") } else { self.text.clone() }
    }

    /// What it is minus, if it is a product with a minus in front.
    fn negated(&self) -> Option<Self> {
        let text = self.text.strip_prefix('-').filter(|_| self.level == Level::Product)?;
        Some(Self { text: text.to_owned(), level: Level::Product })
    }

    /// As the right operand of a product or a difference.
    fn operand(&self) -> String {
        if self.text.starts_with('-') { format!("({self})") } else { self.within(Level::Product) }
    }
}

impl fmt::Display for Math {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl Add for Math {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let text = match other.text.strip_prefix('-') {
            Some(rest) => format!("{self} - {rest}"),
            None => format!("{self} + {other}"),
        };
        Self { text, level: Level::Sum }
    }
}

impl Sub for Math {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { text: format!("{self} - {}", other.operand()), level: Level::Sum }
    }
}

impl Neg for Math {
    type Output = Self;

    fn neg(self) -> Self {
        Self { text: format!("-{}", self.operand()), level: Level::Product }
    }
}

impl Mul for Math {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let (left, right) = (self.within(Level::Product), other.operand());
        let is_numeral = right.trim_start_matches("\\frac{").starts_with(|c: char| c.is_ascii_digit());
        let text = match &*left {
            "1" => return other,
            "-1" => return -other,
            _ => format!("{left}{}{right}", if is_numeral { " \\cdot " } else { "\\," }),
        };
        Self { text, level: Level::Product }
    }
}

impl Div for Math {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        match self.negated() {
            _ if other.text == "1" => self,
            Some(magnitude) => -(magnitude / other),
            None if self.len().max(other.len()) > UNBROKEN => self * other.power(&Self::atom("-1")),
            None => Self { text: format!("\\frac{{{self}}}{{{other}}}"), level: Level::Stacked },
        }
    }
}
