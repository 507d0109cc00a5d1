//! The file readers: a file as people save it gives the same data as a clean one, or an error that names
//! the cause and the place.

mod libsvm;
mod lookalikes;
mod prices;
mod solutions;
mod tables;
mod transitions;

use mirrorcheck::data::{DataError, Matrix};

/// The rows of a matrix, with their zeros.
fn entries(matrix: &Matrix) -> Vec<Vec<f64>> {
    let dense = matrix.iter().map(|row| {
        let mut dense = vec![0.0; matrix.columns()];
        row.entries().for_each(|(column, value)| dense[column] = value);
        dense
    });
    dense.collect()
}

/// Asserts that each file is refused with a message that holds the given text.
#[track_caller]
fn assert_refused<T: std::fmt::Debug>(read: impl Fn(&str) -> Result<T, DataError>, cases: &[(&str, &str)]) {
    for (file, expected) in cases {
        let message = read(file).expect_err(file).to_string();
        assert!(message.contains(expected), "{file:?} gave: {message}");
    }
}
