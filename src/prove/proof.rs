//! A proof as its user sees it.

use std::fmt;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::check::Theorem;
use super::written::Written;
use crate::claim::fit;
use crate::geometry::Setting;

/// Certificates that the exact checker has accepted: one for each horizon of a claim, in each kind of setting.
///
/// It is displayed and serialised as the facts of one small horizon, each with its points and its multiplier.
#[derive(Clone)]
pub struct Proof(Arc<[Theorem]>);

impl Proof {
    /// Those of one scope follow each other, in the order of their horizons.
    pub(super) fn new(theorems: Vec<Theorem>) -> Self {
        Self(theorems.into())
    }

    /// Whether it proves the claim in `setting`, in every dimension.
    pub fn covers(&self, setting: &Setting) -> bool {
        let mut models = self.theorems().iter().map(Theorem::model);
        models.clone().any(|model| model.scope.covers(setting))
            && models.all(|model| fit::check_setting(&model.program, setting).is_ok())
    }

    pub(crate) fn theorems(&self) -> &[Theorem] {
        &self.0
    }

    fn written(&self) -> impl Iterator<Item = Written> {
        self.0.chunk_by(|a, b| a.model().scope == b.model().scope).map(Written::new)
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .write_str(self.written().map(|part| part.to_string()).collect::<Vec<_>>().join("\n").trim_end())
    }
}

impl fmt::Debug for Proof {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.written()).finish()
    }
}

impl Serialize for Proof {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.written())
    }
}
