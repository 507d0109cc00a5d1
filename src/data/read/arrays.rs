//! Numbers that are already in memory.

use super::labels::Labels;
use super::{PrivateDataset, Reader, Target, refuse};
use crate::data::table::finite;
use crate::data::{DataError, Dataset, Fault, Matrix, Names};

/// What a model is to predict, for each row of a matrix.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Targets {
    /// Nothing.
    #[default]
    None,
    /// Numbers, or labels that are numbers.
    Numbers(Vec<f64>),
    /// Labels of any spelling.
    Words(Vec<String>),
}

impl Reader {
    /// The data set of a matrix, whose labels are treated as a file's are. The matrix is not copied.
    pub fn arrays(
        &self,
        features: Matrix,
        names: Option<Names>,
        targets: Targets,
        kind: Target,
    ) -> Result<Dataset, DataError> {
        self.assemble(features, names, targets, kind, Labels::new(self.labels.as_ref(), false))
    }

    /// [`arrays`](Self::arrays) by the rules of [`private_dataset`](Self::private_dataset).
    pub fn private_arrays(
        &self,
        features: Matrix,
        names: Option<Names>,
        targets: Targets,
    ) -> Result<PrivateDataset, DataError> {
        let data =
            self.assemble(features, names, targets, Target::Labels, Labels::new(self.labels.as_ref(), true));
        Ok(PrivateDataset { data: data.map_err(DataError::without_records)?, possible_names: None })
    }

    fn assemble(
        &self,
        features: Matrix,
        names: Option<Names>,
        targets: Targets,
        kind: Target,
        mut labels: Labels,
    ) -> Result<Dataset, DataError> {
        refuse(
            *self != Self { labels: self.labels.clone(), as_given: self.as_given, ..Self::default() },
            "a flag for files",
            "arrays",
        )?;
        let names = names.unwrap_or_else(|| Names::numbered(1..features.columns() + 1, Vec::new()));
        if names.count() != features.columns() {
            return Err(DataError::Shape("one name for each column"));
        }
        let at = |row| move |fault: Fault| DataError::Target { row, fault };
        let mut code = |(row, label): (usize, String)| labels.code(label.as_bytes(), finite).map_err(at(row));
        let mut targets: Vec<f64> = match (kind, targets) {
            (Target::None, Targets::None) => Vec::new(),
            (Target::None, _) => {
                return Err(DataError::Inapplicable { option: "a target", file: "this model" });
            }
            (_, Targets::None) => return Err(DataError::Shape("a target for each row")),
            (Target::Numbers, Targets::Numbers(numbers)) => numbers,
            (Target::Numbers, Targets::Words(_)) => return Err(DataError::Shape("targets that are numbers")),
            (Target::Labels, Targets::Numbers(all)) => {
                all.iter().map(f64::to_string).enumerate().map(&mut code).collect::<Result<_, _>>()?
            }
            (Target::Labels, Targets::Words(all)) => {
                all.into_iter().enumerate().map(&mut code).collect::<Result<_, _>>()?
            }
        };
        let labels = labels.finish(&mut targets).map_err(at(0))?;
        Ok(Dataset { features, targets, names, labels })
    }
}
