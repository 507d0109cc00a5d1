//! The readers of data sets, prices and transition tables.

mod arrays;
mod columns;
mod labels;
mod libsvm;
mod mdp;
mod prices;
mod rows;
mod samples;

use std::io::Read;

pub use arrays::Targets;
pub use columns::Missing;
pub use labels::LabelPair;
pub use libsvm::IndexBase;
pub(super) use mdp::whole_part;
pub use rows::Rows;

use self::labels::Labels;
use super::lines::Source;
use super::table::{Format, Table};
use super::{DataError, Dataset, Names, TransitionTable};

/// How to read a file. The default suits a file whose columns are all in use.
///
/// A column is given by its name or its number from 1; in a LIBSVM file, by its index as written.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reader {
    /// What the first lines leave in doubt.
    pub format: Format,
    /// The column of the targets, if it is not the last one in use.
    pub target: Option<String>,
    /// The columns to leave out.
    pub drop: Vec<String>,
    /// The number of features of a LIBSVM file, if the last ones may be zero in every row.
    pub features: Option<usize>,
    /// The first index of a LIBSVM file; by default 0 if the file has that index, and otherwise 1.
    pub index_base: Option<IndexBase>,
    /// Which label counts as −1 and which as +1.
    pub labels: Option<LabelPair>,
    /// What to do with a row in which a value is missing.
    pub missing: Missing,
    /// Whether to use columns that look like row numbers, like the fields of one quote, or like other [`Rows`].
    pub as_given: bool,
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

/// Labelled records, each of which was read without regard to the others.
pub struct PrivateDataset {
    /// The records. The columns are numbered, unless the reader's options show that the first line names them.
    pub data: Dataset,
    /// The words of a first line that has no value. It may be a header or a damaged record, so never show them. So that
    /// the number of rows does not tell of it, the first row of `data` stands for it, and is zero.
    pub possible_names: Option<Names>,
}

impl Reader {
    /// Reads records from CSV or LIBSVM text, whichever `input` holds.
    pub fn dataset(&self, input: impl Read, target: Target) -> Result<Loaded<Dataset>, DataError> {
        refuse(self.target.is_some() && target == Target::None, "--target", "data without a target")?;
        let (source, labels) =
            (Source::new(input, self.format.skip)?, Labels::new(self.labels.as_ref(), false));
        if self.format.separator.is_none() && libsvm::is_libsvm(&source)? {
            return libsvm::read(source, self, target, labels);
        }
        self.table(source, |table, notes| Ok(samples::read(table, self, target, labels, notes)?.data))
            .map_err(DataError::offering_to_drop)
    }

    /// Reads labelled records for a private run: replacing one valid record changes its row and nothing else, and
    /// no error quotes a record.
    ///
    /// The text is LIBSVM if [`features`](Self::features) is given, with indices from 1, and otherwise a table with the
    /// usual decimal mark for its separator. The labels are −1/0/no/false and 1/yes/true. The options change these.
    pub fn private_dataset(&self, input: impl Read) -> Result<PrivateDataset, DataError> {
        refuse(
            self.missing == Missing::Drop,
            "--missing drop",
            "a private run, whose number of rows is public",
        )?;
        let labels = Labels::new(self.labels.as_ref(), true);
        let read = |source| {
            if self.features.is_none() {
                // The guess only words the error.
                let is_libsvm = libsvm::is_libsvm(&source)?;
                let read = self.private_table(source, labels);
                return read.map_err(|error| if is_libsvm { DataError::NoDimension } else { error });
            }
            let reader = Self { index_base: self.index_base.or(Some(IndexBase::One)), ..self.clone() };
            Ok(PrivateDataset {
                data: libsvm::read(source, &reader, Target::Labels, labels)?.data,
                possible_names: None,
            })
        };
        Source::new(input, self.format.skip).and_then(read).map_err(DataError::without_records)
    }

    fn private_table(&self, source: Source, labels: Labels) -> Result<PrivateDataset, DataError> {
        self.refuse_libsvm_options()?;
        let mut columns = self.target.iter().chain(&self.drop).flat_map(|list| list.split(','));
        let names_a_column = columns.any(|column| column.trim().parse::<usize>().is_err());
        let format = Format { header: self.format.header.or(names_a_column.then_some(true)), ..self.format };
        samples::read(Table::isolated(source, format)?, self, Target::Labels, labels, &mut Vec::new())
    }

    /// Reads a table with a column for each asset, and gives its price relatives, oldest first.
    pub fn prices(&self, input: impl Read, rows: Rows) -> Result<Loaded<Dataset>, DataError> {
        refuse(self.target.is_some(), "--target", "a table of prices")?;
        self.table(Source::new(input, self.format.skip)?, |table, notes| {
            prices::read(table, self, rows, notes)
        })
        .map_err(DataError::offering_to_drop)
    }

    /// Reads a table with the columns `state,action,next_state,probability,reward`. A `cost` is a negative reward.
    pub fn transitions(&self, input: impl Read) -> Result<Loaded<TransitionTable>, DataError> {
        refuse(self.target.is_some(), "--target", "a table of transitions")?;
        self.table(Source::new(input, self.format.skip)?, |table, notes| mdp::read(table, self, notes))
    }

    fn table<T>(
        &self,
        source: Source,
        read: impl FnOnce(Table, &mut Vec<String>) -> Result<T, DataError>,
    ) -> Result<Loaded<T>, DataError> {
        self.refuse_libsvm_options()?;
        let mut notes = Vec::new();
        Ok(Loaded { data: read(Table::open(source, self.format, &mut notes)?, &mut notes)?, notes })
    }

    fn refuse_libsvm_options(&self) -> Result<(), DataError> {
        refuse(self.features.is_some(), "--dim", "a table, whose columns give the dimension")?;
        refuse(self.index_base.is_some(), "--index-base", "a table")
    }
}

fn refuse(is_given: bool, option: &'static str, file: &'static str) -> Result<(), DataError> {
    if is_given { Err(DataError::Inapplicable { option, file }) } else { Ok(()) }
}
