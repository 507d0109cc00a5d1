//! The readers of data sets, prices and transition tables.

mod columns;
mod labels;
mod libsvm;
mod mdp;
mod prices;
mod samples;

use std::io::Read;

pub use libsvm::MAX_FEATURES;
pub use prices::Rows;

use super::lines::Source;
use super::table::{Format, Table};
use super::{Dataset, Error, TransitionTable};

/// How to read a file. The default suits a file whose columns are all in use.
///
/// A column is given by its name or its number from 1; in a LIBSVM file, by its index as written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reader {
    /// What the first lines leave in doubt.
    pub format: Format,
    /// The column of the targets, if it is not the last one in use.
    pub target: Option<String>,
    /// The columns to leave out.
    pub drop: Vec<String>,
    /// The number of features of a LIBSVM file, if the last ones may be zero in every row.
    pub features: Option<usize>,
}

/// What the target of a data set is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// There is none: every column is a feature.
    None,
    /// Any finite number.
    Numbers,
    /// Two labels of any spelling. The greater number, or the later word in the alphabet, becomes +1.
    Labels,
}

/// What a file held.
#[derive(Clone, Debug, PartialEq)]
pub struct Loaded<T> {
    /// The data.
    pub data: T,
    /// A sentence for each thing that the reader left out, changed or found suspicious.
    pub notes: Vec<String>,
}

impl Reader {
    /// Reads records from CSV or LIBSVM text, whichever `input` holds.
    pub fn dataset(&self, input: impl Read, target: Target) -> Result<Loaded<Dataset>, Error> {
        refuse(self.target.is_some() && target == Target::None, "--target", "data without a target")?;
        let (source, mut notes) = (Source::new(input, self.format.skip)?, Vec::new());
        let data = if libsvm::is_libsvm(&source)? {
            libsvm::read(source, self, target, &mut notes)?
        } else {
            samples::read(self.table(source, &mut notes)?, self, target, &mut notes)?
        };
        Ok(Loaded { data, notes })
    }

    /// Reads a table with a column for each asset, and gives its price relatives, oldest first.
    pub fn prices(&self, input: impl Read, rows: Rows) -> Result<Loaded<Dataset>, Error> {
        refuse(self.target.is_some(), "--target", "a table of prices")?;
        let mut notes = Vec::new();
        let table = self.table(Source::new(input, self.format.skip)?, &mut notes)?;
        Ok(Loaded { data: prices::read(table, &self.drop, rows, &mut notes)?, notes })
    }

    /// Reads a table with the columns `state,action,next_state,probability,reward`.
    pub fn transitions(&self, input: impl Read) -> Result<Loaded<TransitionTable>, Error> {
        refuse(self.target.is_some(), "--target", "a table of transitions")?;
        let mut notes = Vec::new();
        let table = self.table(Source::new(input, self.format.skip)?, &mut notes)?;
        Ok(Loaded { data: mdp::read(table, &self.drop, &mut notes)?, notes })
    }

    fn table<'a>(&self, source: Source<'a>, notes: &mut Vec<String>) -> Result<Table<'a>, Error> {
        refuse(self.features.is_some(), "--dim", "a table, whose columns give the dimension")?;
        Table::open(source, self.format, notes)
    }
}

fn refuse(is_given: bool, option: &'static str, file: &'static str) -> Result<(), Error> {
    if is_given { Err(Error::Inapplicable { option, file }) } else { Ok(()) }
}
