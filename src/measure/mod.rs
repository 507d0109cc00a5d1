//! The measures that need an objective.
