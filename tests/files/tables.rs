//! CSV files with a target.

use mirrorcheck::data::{DataError, Dataset, Decimal, Format, Missing, Reader, ScaleRule, Target};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{assert_refused, entries};

fn read(file: &str, target: Target) -> Result<Dataset, DataError> {
    Reader::default().dataset(file.as_bytes(), target).map(|loaded| loaded.data)
}

#[test]
fn every_way_to_save_a_table_gives_the_same_data() {
    for file in [
        "a,b,y\n1200.5,-2,7\n3,0.25,8\n",
        "1200.5,-2,7\n3,0.25,8",
        "\u{feff}1200.5,-2,7\r\n3,0.25,8\r\n",
        "a,b,y\r1200.5,-2,7\r3,0.25,8\r",
        "a;b;y\n1200,5;-2;7\n3;0,25;8\n",
        "1200,5;-2;7\n3;0,25;8\n",
        "a;b;y\n1200.5;-2;7\n3;0.25;8\n",
        "a;b;y\n1.200,5;−2;7\n3;25%;8\n",
        "a\tb\ty\n1200,5\t-2\t7\n3\t0,25\t8\n",
        "a,b,y\n\"1200,5\",-2,7\n3,\"0,25\",8\n",
        "a,b,y\n\"$1,200.50\",(2),7\n3,0.25,8\n",
        "\"a, first\",\"b\n(\"\"cm\"\")\",\"y\"\n\"1200.5\",\"-2\",\"7\"\n\"3\",\"0.25\",\"8\"\n",
        "a, b, y\n1200.5, \"-2\", 7\n  \n3, 0.25, 8\n",
        "Results 2024,,\n,,\na,b,y\n1200.5,-2,7\n,,\n3,0.25,8\n,,\n",
        "Results, by site\n\na,b,y\n1200.5,-2,7\n3,0.25,8\n",
        "Results\n1200.5,-2,7\n3,0.25,8\n",
        "sep=;\nRows;2\na;b;y\n1200,5;-2;7\n3;0,25;8\n",
        "# Source: a lab, 2024\n# a,b,y\n1.2005e+03,-2,7\n3,2.5E-1,8\n",
        "a,b,y,\n1200.5,-2,7,\n3,0.25,8,\n",
        ",a,b,y\n0,1200.5,-2,7\n1,3,0.25,8\n",
        "  1200.5  -2 7\n     3.0 0.25\t8  \n",
        "a b y\n1200,5 -2 7\n3 0,25 8\n",
        "# a b y\n1.2005e+03 -2 7\n3 2.5E-1 8\n",
        "a|b|y\n1200.5|-2|7\n3|0.25|8\n",
        "\"a\" \"b c\" \"y\"\n\"Mazda RX4\" 1200.5 -2 7\n\"Fiat 128\" 3 0.25 8\n",
        "a\tb\ty\none\t1200.5\t-2\t7\ntwo\t3\t0.25\t8\n",
        "a,b,y\ncm,kg,s\n1200.5,-2,7\n3,0.25,8\n",
        ",in,in,out\n,a,b,y\nrow,,,\n0,1200.5,-2,7\n1,3,0.25,8\n",
        ",0,1,2\n0,1200.5,-2,7\n1,3,0.25,8\n",
        "\"\",\"a\",\"b\",\"y\"\n\"one\",1200.5,-2,7\n\"two\",3,0.25,8\n",
    ] {
        let dataset = read(file, Target::Numbers).unwrap_or_else(|error| panic!("{file:?}: {error}"));
        assert_eq!(entries(&dataset.features), [[1200.5, -2.0], [3.0, 0.25]], "{file:?}");
        assert_eq!(dataset.targets, [7.0, 8.0], "{file:?}");
    }
}

#[test]
fn a_byte_order_mark_gives_the_encoding() {
    let file: Vec<u8> = "\u{feff}größe\ty\r\n1\t2\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let dataset = Reader::default().dataset(&file[..], Target::Numbers).unwrap().data;
    assert_eq!((&*dataset.names.get(0), &dataset.targets[..]), ("größe", &[2.0][..]));
}

#[test]
fn faults_are_named_with_their_place() {
    let cases = [
        (
            "a,b,y\n1,2,3\n\n4,5\n6,7,8\n",
            "line 4, column 3 (y): the table has 3 columns, but the row `4,5` has 2",
        ),
        (
            "a,b,y\r\n1,2,3\r\n4,5,6,7\r\n",
            "line 3, column 4: the table has 3 columns, but the row `4,5,6,7` has 4",
        ),
        ("1,2\n4,5,6\n7,8,9\n", "line 1, column 3"),
        ("a,b,y\n1,5,2,5,3\n4,5,6,5,7\n", "line 2, column 4"),
        ("a,b,y\n1,,3\n", "line 2, column 2 (b): the value is missing"),
        ("a,b,y\n1,2,\n4,5,6\n", "line 2, column 3 (y): the value is missing"),
        ("1,NaN,3\n4,5,6\n", "line 1, column 2: `NaN` marks a missing value"),
        ("NA,NA,NA\n4,5,6\n", "line 1, column 1: `NA` marks a missing value"),
        ("1,x,3\n4,5,6\n", "line 1, column 2: `x` is not a number; if this line names"),
        ("a,y\n?,none\n4,5\n", "line 2, column 1 (a): `?` marks a missing value; --missing drop"),
        ("a,y\n1,5,2\n2,5,3\n3,5,4\n", "line 2, column 3: the table has 2 columns"),
        ("1990,2000\n3,5\n4,7\n2,6\n", "line 1: these numbers may be column names"),
        ("a,y\n1e999,1\n", "`1e999` is not a finite number"),
        ("\"a\nb\",y\n1,2\n\"3,4\n5,6\n", "line 4: a quote opens here"),
        ("n,y\n0,1\n\"1,2\n3,4\n\"5,6\n", "line 3: a quote opens here"),
        ("Sizes, in cm\n1,2,3\n", "if the line above is a title"),
        ("a;y\n1.234;1\n2.500;2\n", "line 2, column 1 (a): `1.234` may have decimals or thousands"),
        ("a;y\n0,5;1\n2.500;2\n", "line 3, column 1 (a): `2.500` may have decimals or thousands"),
        ("a\ty\n1,234\t1\n", "`1,234` may have decimals or thousands"),
        ("a;y\n0,5;1,5\n2.5;2\n", "line 3, column 1 (a): `2.5` has another decimal mark"),
        ("0,1,2\n0.5,1,1\n1.5,2,2\n2.5,3,3\n", "line 1: these numbers may be column names"),
        ("a,b,y\n1,2,1\n2,2,1\n2,3,1\n5,7,3\n", "line 5: this row looks like a total"),
        ("a,b,y\n", "no rows"),
        ("", "no rows"),
        ("PK\u{3}\u{4}\0\0", "not a text file"),
    ];
    assert_refused(|file| read(file, Target::Numbers), &cases);
}

#[test]
fn options_settle_what_is_in_doubt() {
    let first_row = |file: &str, format| {
        let loaded = Reader { format, ..Reader::default() }.dataset(file.as_bytes(), Target::None).unwrap();
        entries(&loaded.data.features).swap_remove(0)
    };
    let (plain, counted) = (Format::default(), "0,1\n0.5,1\n1.5,2\n2.5,4\n");
    assert_eq!(first_row("1.234;1", Format { decimal: Some(Decimal::Comma), ..plain }), [1234.0, 1.0]);
    assert_eq!(first_row("1.234;1", Format { decimal: Some(Decimal::Point), ..plain }), [1.234, 1.0]);
    assert_eq!(first_row(counted, Format { header: Some(true), ..plain }), [0.5, 1.0]);
    assert_eq!(first_row(counted, Format { header: Some(false), ..plain }), [0.0, 1.0]);
    assert_eq!(first_row(counted, Format { skip: 2, ..plain }), [1.5, 2.0]);
}

#[test]
fn columns_are_chosen_by_name_or_number() {
    let file = "Name,y,a,b,note\nann,1,2,3,\nbob,4,5,6,late\n";
    let reader = |target: &str, drop: &str| Reader {
        target: Some(target.into()).filter(|_| !target.is_empty()),
        drop: vec![drop.into()],
        ..Reader::default()
    };
    let read = |target, drop| reader(target, drop).dataset(file.as_bytes(), Target::Numbers);
    let dataset = read("2", "name,5").unwrap().data;
    assert_eq!((dataset.names, dataset.targets), (["a", "b"].into_iter().collect(), vec![1.0, 4.0]));
    assert_eq!(read("", "1,note").unwrap().data.targets, [3.0, 6.0]);
    assert!(read("z", "1").unwrap_err().to_string().contains("the columns are Name, y, a, b, note"));
    assert!(read("y", "0").is_err() && read("y", "6").is_err() && read("y", "1,2,5").is_err());
}

#[test]
fn times_of_day_do_not_make_a_table_libsvm() {
    let reader = Reader { drop: vec!["1".into()], ..Reader::default() };
    for file in ["2024-01-02 10:30\t1\t2\n", "2024-01-02 10:30,1,2\n", "Saved 10:30\nMon,1,2\n"] {
        assert_eq!(reader.dataset(file.as_bytes(), Target::Numbers).expect(file).data.targets, [2.0]);
    }
}

#[test]
fn a_total_is_refused_even_if_its_label_is_dropped() {
    let reader = Reader { drop: vec!["who".into()], ..Reader::default() };
    let result = reader.dataset(&b"who,a,y\nann,1,2\nAverage,1,2\n"[..], Target::Numbers);
    assert!(result.unwrap_err().to_string().starts_with("line 3: this row looks like a total"));
}

#[test]
fn row_numbers_among_the_features_are_pointed_out() {
    let file = "id,a,y\n1,5,1\n2,3,0\n3,8,1\n4,1,0\n5,2,1\n";
    let loaded = Reader::default().dataset(file.as_bytes(), Target::Labels).unwrap();
    assert_eq!(loaded.data.features.columns(), 2);
    assert!(loaded.notes[0].contains("`id` looks like row numbers"));
}

#[test]
fn labels_of_any_spelling_become_signs() {
    for [high, low, high_again] in
        [["+1", "-1", "1.0"], ["1", "0", "1"], ["10", "2", "10"], ["yes", "No", "YES"], ["+", "-", "+"]]
    {
        for header in ["a,y\n", ""] {
            let file = format!("{header}0.5,{high}\n7,{low}\n2,{high_again}\n");
            let dataset = read(&file, Target::Labels).unwrap();
            assert_eq!(dataset.targets, [1.0, -1.0, 1.0], "{file:?}");
            assert_eq!(dataset.labels, [(low.to_owned(), -1.0), (high.to_owned(), 1.0)]);
        }
    }
    let cases = [
        (
            "a,y\n1,cat\n2,dog\n3,bird\n",
            "line 4, column 2 (y): `bird` is a third label, after `cat` and `dog`",
        ),
        ("a,y\n1,cat\n2,\n", "line 3, column 2 (y): the value is missing"),
        ("a,y\n1,1\n2,nan\n", "line 3, column 2 (y): `nan`"),
        ("a,y\n1,cat\n2,cat\n", "every row has the label `cat`"),
    ];
    assert_refused(|file| read(file, Target::Labels), &cases);
}

#[test]
fn labels_may_be_named() {
    let reader = Reader { labels: Some("Sick,healthy".parse().unwrap()), ..Reader::default() };
    let read = |file: &str| reader.dataset(file.as_bytes(), Target::Labels);
    assert_eq!(read("1,sick\n2,Healthy\n").unwrap().data.targets, [-1.0, 1.0]);
    assert_refused(read, &[("1,sick\n2,ill\n", "line 2, column 2: `ill` is not one of the labels")]);
}

#[test]
fn truth_values_are_numbers_even_without_a_number_beside_them() {
    for file in ["a,b,y\nTrue,FALSE,true\nfalse,TRUE,False\n", "True,False,True\nFalse,True,False\n"] {
        let dataset = read(file, Target::Labels).unwrap();
        assert_eq!(
            (dataset.features.values(), &dataset.targets[..]),
            (&[1.0, 0.0, 0.0, 1.0][..], &[1.0, -1.0][..])
        );
    }
}

#[test]
fn rows_with_a_missing_value_in_use_are_dropped_on_request() {
    let reader = Reader { missing: Missing::Drop, drop: vec!["note".into()], ..Reader::default() };
    let loaded = reader.dataset(&b"a,note,y\n1,,2\nNaN,x,3\n4,x,\n5,NA,6\n"[..], Target::Numbers).unwrap();
    assert_eq!(loaded.data.targets, [2.0, 6.0]);
    assert_eq!(loaded.notes, ["left out 2 rows with a missing value"]);
}

#[test]
fn rows_of_any_size_are_normalised() {
    let mut dataset = read("3e300,-4e300\n0,0\n0,5e-324\n", Target::None).unwrap();
    dataset.normalise();
    approx::assert_relative_eq!(dataset.features.values(), &[0.6, -0.8, 0.0, 0.0, 0.0, 1.0][..]);
}

#[test]
fn scaling_and_the_intercept_change_the_columns_as_reported() {
    let mut dataset = read("0.1,2\n0.1,-6\n", Target::None).unwrap();
    let mut by_max = dataset.clone();
    assert_eq!(by_max.scale(ScaleRule::Max).unwrap().divisor, [0.1, 6.0]);
    assert_eq!(entries(&by_max.features), [[1.0, 2.0 / 6.0], [1.0, -1.0]]);

    let scaling = dataset.scale(ScaleRule::Standard).unwrap();
    dataset.add_intercept().unwrap();
    approx::assert_relative_eq!(dataset.features.values(), &[0.0, 1.0, 1.0, 0.0, -1.0, 1.0][..]);
    approx::assert_relative_eq!(&[scaling.shift[1], scaling.divisor[1]][..], &[-2.0, 4.0][..]);
    assert_eq!(dataset.names.get(2), "intercept");
}

#[test]
fn rows_beyond_the_head_and_across_buffers_are_read_and_counted() {
    let rows: String = (0..30_000).map(|row| format!("{row}.5,{}\r\n", row % 7)).collect();
    let dataset = read(&rows, Target::Numbers).unwrap();
    assert!(dataset.features.values().iter().copied().eq((0..30_000).map(|row| f64::from(row) + 0.5)));
    assert_refused(|file| read(file, Target::Numbers), &[(&(rows + "1,x\r\n"), "line 30001, column 2")]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_floats_come_back_exactly(
        rows in prop::collection::vec(prop::array::uniform3(prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL), 1..8),
        (separator, mark) in prop::sample::select(&[(",", "."), (";", ","), (";", "."), ("\t", ","), ("\t", ".")]),
        quote in "\"?",
    ) {
        let line = |row: &[f64; 3]| row.map(|v| format!("{quote}{v:e}{quote}").replace('.', mark)).join(separator);
        let file = rows.iter().map(line).collect::<Vec<_>>().join("\n");
        prop_assert_eq!(entries(&read(&file, Target::None).unwrap().features), rows);
    }

    #[test]
    fn no_text_panics_a_reader(file in "([0-9]{1,2}|[,;\t\n\r\" .:#e%/-]|\n|,|a|é|Date|2024-01-0[1-9]){0,40}") {
        let (reader, file) = (Reader::default(), file.as_bytes());
        let errors = [
            reader.dataset(file, Target::Labels).err(),
            reader.prices(file, mirrorcheck::data::Rows::Prices).err(),
            reader.transitions(file).err(),
        ];
        prop_assert!(errors.iter().flatten().all(|error| !error.to_string().is_empty()));
    }
}
