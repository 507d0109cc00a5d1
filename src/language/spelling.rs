//! Guesses what an unknown name was meant to be.

/// What other notations call the built-in names.
const SYNONYMS: [(&str, &str); 12] = [
    ("ln", "log"),
    ("L", "ell"),
    ("l", "ell"),
    ("ℓ", "ell"),
    ("KL", "D"),
    ("n", "d"),
    ("dim", "d"),
    ("ρ", "rho"),
    ("η", "eta"),
    ("μ", "mu"),
    ("ω", "omega"),
    ("Φ", "Phi"),
];

/// The candidate that `name` most likely stands for.
pub(crate) fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let synonym = SYNONYMS.iter().find(|(other, _)| *other == name).map(|&(_, ours)| ours);
    // No one misspells by more than this, and the distance costs the product of the lengths.
    let name: String = synonym.unwrap_or(name).to_lowercase().chars().take(64).collect();
    let distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let unlikeness = 1.0 - strsim::jaro_winkler(&name, &candidate);
        strsim::damerau_levenshtein(&name, &candidate) as f64 / name.len().max(candidate.len()) as f64
            + unlikeness
    };
    candidates.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))
}
