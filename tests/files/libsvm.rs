//! LIBSVM files.

use mirrorcheck::data::{DataError, Dataset, Layout, Reader, ScaleRule, Target};

use crate::{assert_refused, entries};

fn read(file: &str) -> Result<Dataset, DataError> {
    Reader::default().dataset(file.as_bytes(), Target::Labels).map(|loaded| loaded.data)
}

#[test]
fn every_way_to_write_a_file_gives_the_same_data() {
    for file in [
        "+1 1:0.5 3:-2\n-1\n+1 2:4\n",
        "1 0:0.5 2:-2\n0\n1 1:4",
        "\u{feff}2 3:-2 1:.5  \r\n1 \r\n\r\n2 2:4e0\t\r\n",
        "# made by a tool, version 1:2\n1 qid:7 1:0.5 3:-2 # first, best\n-1 qid:7\n1.0\tqid:8\t2:+4#last\n",
    ] {
        let dataset = read(file).expect(file);
        assert_eq!(entries(&dataset.features), [[0.5, 0.0, -2.0], [0.0; 3], [0.0, 4.0, 0.0]], "{file:?}");
        assert_eq!(dataset.targets, [1.0, -1.0, 1.0]);
    }
}

#[test]
fn faults_are_named_with_their_place() {
    let cases = [
        ("1 1:1\n-1 2:1 1:1 2:3\n", "line 2, column 12: the index 2 is repeated"),
        ("1 1:1\n-1 1:nan\n", "line 2, column 4: `nan` marks a missing value"),
        ("1 1:1 2:\n", "line 1, column 7: the value is missing"),
        ("1 1:1 2:1,5\n", "line 1, column 7: `1,5` is not a number"),
        ("1 1:1 -2:1\n", "`-2:1` is not of the form index:value"),
        ("1 1:1 2\n", "`2` is not of the form index:value"),
        ("1 1:1\n1:2 2:1\n", "line 2, column 1: the line begins with a feature"),
        ("1 1:1\n2 1:1\n3 1:1\n", "line 3, column 1: `3` is a third label"),
        ("1 4000000000:1\n", "line 1, column 3: the index 4000000000 is above the limit"),
        ("1 99999999999999999999999:1\n", "is above the limit"),
    ];
    assert_refused(read, &cases);
}

#[test]
fn a_nearly_full_file_is_stored_dense() {
    let dataset = read("1 2:1 3:2\n0 1:3 2:4 3:5\n1 1:6 3:7\n").unwrap();
    assert_eq!(dataset.features.layout(), Layout::Dense(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 0.0, 7.0]));
}

#[test]
fn sparse_columns_are_dropped_padded_scaled_and_extended() {
    let reader = Reader { drop: vec!["2".into()], features: Some(4), ..Reader::default() };
    let mut dataset = reader.dataset(&b"1 1:4 2:9\n0 2:9\n1 1:-2 3:5\n"[..], Target::Labels).unwrap().data;
    assert!(dataset.scale(ScaleRule::Standard).is_err());
    dataset.scale(ScaleRule::Max).unwrap();
    dataset.add_intercept().unwrap();
    assert_eq!(
        entries(&dataset.features),
        [[1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 0.0, 1.0], [-0.5, 1.0, 0.0, 1.0]]
    );
    assert_eq!(dataset.names.iter().collect::<Vec<_>>(), ["1", "3", "4", "intercept"]);
}
