//! Tables that could pass for others: each is told apart or refused, and its ordinary twin is read.

use mirrorcheck::data::{DataError, Dataset, Reader, Rows, Target};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::assert_refused;

fn samples(file: &str) -> Result<Dataset, DataError> {
    Reader::default().dataset(file.as_bytes(), Target::Numbers).map(|loaded| loaded.data)
}

fn prices(file: &str, rows: Rows) -> Result<Dataset, DataError> {
    Reader::default().prices(file.as_bytes(), rows).map(|loaded| loaded.data)
}

fn as_given() -> Reader {
    Reader { as_given: true, ..Reader::default() }
}

/// Sixty lines, each made from its number.
fn lines(line: impl FnMut(usize) -> String) -> String {
    (0..60).map(line).map(|line| line + "\n").collect()
}

/// Three assets that move by up to 3 % a period: their prices from `start`, or else `offset` + their returns.
fn market(seed: u64, start: Option<[f64; 3]>, offset: f64) -> String {
    let (mut random, mut levels) = (Xoshiro256PlusPlus::seed_from_u64(seed), start.unwrap_or([1.0; 3]));
    lines(|_| {
        let returns = [(); 3].map(|()| random.random_range(-0.03..0.03));
        levels = [0, 1, 2].map(|asset| levels[asset] * (1.0 + returns[asset]));
        let row = if start.is_some() { levels } else { returns.map(|change| offset + change) };
        row.map(|value| format!("{value:.5}")).join(",")
    })
}

#[test]
fn numbers_of_another_kind_than_rows_says_are_refused() {
    for seed in 0..50 {
        let (relatives, returns) = (market(seed, None, 1.0), market(seed, None, 0.0));
        let levels = [[1.0; 3], [101.0, 52.0, 21.0]].map(|start| market(seed, Some(start), 0.0));
        let files = levels.iter().map(|file| (file, Rows::Prices, "--rows prices"));
        for (file, right, advice) in files.chain([(&relatives, Rows::Relatives, "--rows relatives")]) {
            for rows in [Rows::Prices, Rows::Relatives, Rows::Returns, Rows::Percent] {
                match prices(file, rows) {
                    Ok(_) => assert_eq!(rows, right, "{seed}"),
                    Err(error) => assert!(rows != right && error.to_string().contains(advice), "{error}"),
                }
                assert!(as_given().prices(file.as_bytes(), rows).is_ok());
            }
        }
        assert!(prices(&returns, Rows::Returns).is_ok());
    }
}

#[test]
fn textbook_markets_and_likelihoods_are_not_taken_for_something_else() {
    let bell = |row: usize, centre: f64| (-(row as f64 - centre).powi(2) / 900.0).exp();
    for (file, rows) in [
        (lines(|row| format!("1,{}", 1 + row % 2)), Rows::Prices),
        (lines(|row| format!("1,{}", [1.0, 2.0, 1.0, 0.5][row % 4])), Rows::Prices),
        (lines(|row| format!("{},{}", bell(row, 20.0), bell(row, 40.0))), Rows::Relatives),
        (lines(|row| format!("1.00{},1.00{}", 200 + row + row % 3, 300 - row + row % 5)), Rows::Relatives),
        (lines(|row| format!("0,{}", [1.0, -0.4][row % 2])), Rows::Returns),
    ] {
        prices(&file, rows).expect(&file);
    }
}

#[test]
fn only_headings_of_one_asset_are_fields_of_a_quote() {
    let file = |names: &str| format!("{names}\n10,20,30\n11,19,31\n");
    for names in ["Low Vol,High Yield,Open End", "Close Brothers,High Yield,X", "A Adj Close,B Close,C"] {
        prices(&file(names), Rows::Prices).expect(names);
    }
    for names in ["A.Open,A.Close,B", "Price,Vol.,Change", "PX_LAST,PX_VOLUME,B"] {
        assert_refused(|file| prices(file, Rows::Prices), &[(&file(names), "--as-given")]);
        assert!(as_given().prices(file(names).as_bytes(), Rows::Prices).is_ok());
    }
}

#[test]
fn periods_that_run_across_are_refused() {
    let file = ",2024-01,2024-02,2024-03\nFir,10,11,12\nAsh,20,19,21\n";
    assert_refused(|file| prices(file, Rows::Prices), &[(file, "transpose the table")]);
}

#[test]
fn a_column_of_times_is_no_asset() {
    let price = |row: usize| 50 + row * 7 % 11;
    for header in ["time,a\n", "t,a\n", ",a\n"] {
        let file =
            header.to_owned() + &lines(|row| format!("{:.2},{}", 2020.1 - row as f64 / 4.0, price(row)));
        let relatives = prices(&file, Rows::Prices).unwrap().features;
        assert_eq!((relatives.columns(), relatives.values()[58]), (1, 50.0 / 57.0), "{header}");
    }
    let months = "a,Month\n".to_owned() + &lines(|row| format!("{},{}", price(row), 1 + row % 12));
    assert_refused(|file| prices(file, Rows::Prices), &[(&months, "column 2 (Month)")]);
}

#[test]
fn row_labels_are_left_out_however_often_they_were_saved() {
    let row = |row: usize| format!("{}.5,{},{}", row % 7, row % 3, row % 5);
    let clean = samples(&format!("a,b,y\n{}", lines(row))).unwrap();
    let saved = |headings: &str, labels: fn(usize) -> String| {
        format!("{headings},a,b,y\n{}", lines(|at| format!("{},{}", labels(at), row(at))))
    };
    let twice = |at| format!("{at},{}", at * 7 % 60);
    for file in [
        saved(",Unnamed: 0", twice),
        saved("Unnamed: 0.1,Unnamed: 0", twice),
        saved(",", |at| format!("{},{}", at / 10, at % 10)),
        saved("", |at| format!("{}", at as f64 / 2.0 - 5.0)),
        format!("     a  b  y\n{}", lines(|at| format!("{:<3} {}", at * 7 % 60, row(at).replace(',', "  ")))),
    ] {
        assert_eq!(samples(&file).expect(&file), clean);
    }
    for file in [saved("\"\",\"X\"", twice), saved("index", |at| (at * 7 % 60).to_string())] {
        assert_refused(samples, &[(&file, "leave it out with --drop, or pass --as-given")]);
        assert_eq!(as_given().dataset(file.as_bytes(), Target::Numbers).unwrap().data.features.columns(), 3);
    }
    let two_words =
        format!("    a a  b  y\n{}", lines(|at| format!("{at:<3} {}", row(at).replace(',', "  "))));
    let summary = saved("", |at| at.to_string()) + "mean,3,1,2\nstd,2,1,1\n";
    assert_refused(
        samples,
        &[(&two_words, "line 2, column 5"), (&summary, "line 62: this row looks like a total")],
    );
}

#[test]
fn a_target_that_is_not_last_is_no_feature() {
    let file = "Label,a,b\n1,2,3\n0,5,4\n";
    assert_refused(samples, &[(file, "needs --target")]);
    let reader = Reader { target: Some("b".into()), ..Reader::default() };
    assert_eq!(reader.dataset(file.as_bytes(), Target::Numbers).unwrap().data.targets, [3.0, 4.0]);
    assert_eq!(samples("label,a,target\n1,2,3\n").unwrap().targets, [3.0]);
}

#[test]
fn a_first_row_that_is_the_odd_one_out_needs_a_flag() {
    let counts =
        |width| lines(|row| Vec::from_iter((0..width).map(|at| ((row + at * at) % 2).to_string())).join(","));
    let levels = market(1, Some([101.0, 52.0, 21.0]), 0.0);
    for (first, below) in [
        ("0,1,2", &counts(3)),
        ("0,1,2,3", &counts(4)),
        ("4.5,5,5.5,6", &counts(4)),
        ("101,52,21", &levels),
        ("\"0.25\",\"1\"", &counts(2)),
    ] {
        assert_refused(samples, &[(&format!("{first}\n{below}"), "pass --header or --no-header")]);
    }
    assert!(samples(&format!("0,1,2\n2,3,4\n{}", counts(3))).is_err());
    let levels = market(1, Some([100.0, 50.0, 20.0]), 0.0);
    let products = lines(|row| [1, 2, 3, 4].map(|factor| (factor * (row + 2)).to_string()).join(","));
    for file in [format!("100,50,20\n{levels}"), format!("1,2,3,4\n{products}")] {
        assert_eq!(samples(&file).expect(&file).features.rows(), 61);
    }
    assert_eq!(samples(",1940,1945,1950\nfood,22,44,59\n").unwrap().names.get(1), "1945");
    assert!(samples(",1,2,3\n,4,5,7\n").is_err());
    let indexed = ",0.25,0.5\n".to_owned() + &lines(|row| format!("{row},{},1", row % 3));
    assert_eq!(samples(&indexed).unwrap().names.get(0), "0.25");
}

#[test]
fn ordinary_tables_without_a_header_are_hardly_ever_refused() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let refused = (0..2000).filter(|case| {
        let (width, rows) = (random.random_range(2..9), random.random_range(5..100));
        let mut cell = |_| match case % 4 {
            0 => random.random_range(0..10).to_string(),
            1 => random.random_range(1..6).to_string(),
            2 => (f64::from(random.random_range(0..1000)) / 10.0).to_string(),
            _ => (random.random::<f64>() * 8.0).exp().round().to_string(),
        };
        let file: String =
            (0..rows).map(|_| Vec::from_iter((0..width).map(&mut cell)).join(",") + "\n").collect();
        samples(&file).is_err()
    });
    let refused = refused.count();
    assert!(refused <= 10, "{refused} of 2000");
}
