//! Why a claim was not proved.

/// Why the prover has no proof. It says nothing of whether the claim is true.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Obstacle {
    /// No sum of the facts was found to give a comparison.
    #[error("no combination of its facts gives `{comparison}`{}", at(.horizon))]
    NotFound {
        /// As it is written.
        comparison: String,
        /// The declared integers, as in `N = 3`; empty without any.
        horizon: String,
    },
    /// The proof would need a fact about an operation that has none.
    #[error("it has no facts about {0}")]
    Unknown(String),
    /// The facts hold on the domain only.
    #[error("an argument of {0} may lie outside the domain")]
    OutsideDomain(String),
    /// A step size differs between outcomes of the noise.
    #[error("a step size depends on the noise")]
    RandomStep,
    /// At some horizon the claim has no meaning in a setting, or `set` gives a value that it does not allow.
    #[error("{0}")]
    Unsuited(String),
    /// No case satisfies the assumptions, or none could be found.
    #[error("it finds no case in which the assumptions hold and the claim is defined")]
    Vacuous,
    /// The claim, its coefficients or the search passed a limit.
    #[error("the claim is too large for it")]
    TooLarge,
    /// The search made a certificate that the checker did not accept.
    #[error("the checker rejected the certificate that was found ({0})")]
    Rejected(String),
    /// The caller asked it to stop.
    #[error("it was interrupted")]
    Cancelled,
}

fn at(horizon: &str) -> String {
    if horizon.is_empty() { String::new() } else { format!(" at {horizon}") }
}
