//! Tables of prices, relatives and returns.

use mirrorcheck::data::{DataError, Reader, Rows};

use crate::{assert_refused, entries};

const PRICES: [&str; 3] = ["100,8", "150,4", "75,5"];
const RELATIVES: [[f64; 2]; 2] = [[1.5, 0.5], [0.5, 1.25]];

fn read(file: &str, rows: Rows) -> Result<Vec<Vec<f64>>, DataError> {
    Reader::default().prices(file.as_bytes(), rows).map(|loaded| entries(&loaded.data.features))
}

#[test]
fn the_kinds_of_rows_agree() {
    assert_eq!(read("a,b\n50,-50\n-50%,25", Rows::Percent).unwrap(), RELATIVES);
    assert_eq!(read(&PRICES.join("\n"), Rows::Prices).unwrap(), RELATIVES);
    assert_eq!(read("a,b\n1.5,0.5\n0.5,1.25", Rows::Relatives).unwrap(), RELATIVES);
    assert_eq!(read("a,b\n0.5,-0.5\n-50%,25%", Rows::Returns).unwrap(), RELATIVES);
}

#[test]
fn dates_of_any_spelling_run_either_way() {
    for dates in [
        ["2023-12-29", "2024-01-02", "2024-02-01"],
        ["2023/12/29", "2024/1/2", "2024/2/1"],
        ["29/12/2023", "02/01/2024", "01/02/2024"],
        ["12/29/2023", "1/2/2024", "2/1/2024"],
        ["12/29/99", "1/2/00", "2/1/00"],
        ["01/02/2024", "01/03/2024", "01/04/2024"],
        ["29.12.2023", "02.01.2024", "01.02.2024"],
        ["29 Dec 2023", "2 Jan 2024", "1 Feb 2024"],
        ["29-DEC-23", "2-JAN-24", "1-FEB-24"],
        ["\"December 29, 2023\"", "\"January 2, 2024\"", "\"February 1, 2024\""],
        ["2023-12", "2024-01", "2024-02"],
        ["Dec 2023", "Jan 2024", "Feb 2024"],
        ["202312", "202401", "202402"],
        ["2023Q4", "2024-Q1", "2024 Q2"],
        ["2023M12", "2024m1", "2024M02"],
        ["2022", "2023", "2024"],
        ["20231229", "20240102", "20240201"],
        ["2024-01-02 09:30:00", "2024-01-02 09:30:00.5", "2024-01-02T10:00"],
        ["1/2/2024 11:00 AM", "1/2/2024 12:30 PM", "1/2/2024 1:00 PM"],
        ["2023-11-05 01:30:00-04:00", "2023-11-05 01:00:00-05:00", "2023-11-06T00:00:00Z"],
    ] {
        let mut lines = [0, 1, 2].map(|row| format!("{},{}", dates[row], PRICES[row]));
        for header in ["Date,a,b\n", ",a,b\n", "", "Date,7203,6758\n"] {
            for _ in 0..2 {
                let file = header.to_owned() + &lines.join("\n");
                assert_eq!(read(&file, Rows::Prices).expect(&file), RELATIVES, "{file}");
                lines.reverse();
            }
        }
    }
}

#[test]
fn a_column_named_as_dates_may_hold_numbers_and_stand_anywhere() {
    assert_eq!(
        read("a,b,Trade date\n75,5,45323\n150,4,45294\n100,8,45293", Rows::Prices).unwrap(),
        RELATIVES
    );
    assert_eq!(read(",a,b\n45323,75,5\n45294,150,4\n45293,100,8", Rows::Prices).unwrap(), RELATIVES);
    assert_eq!(read("Year,a,b\n2024,75,5\n2023,150,4\n2022,100,8", Rows::Prices).unwrap(), RELATIVES);
    assert_eq!(read("Target Date 2030,b\n1.5,0.5\n0.5,1.25", Rows::Relatives).unwrap(), RELATIVES);
    assert_eq!(read("DAY,b\n1.5,0.5\n0.5,1.25", Rows::Relatives).unwrap(), RELATIVES);
}

#[test]
fn an_empty_first_period_of_returns_is_passed_over() {
    for first in ["2024-01-01,,", "2024-01-01,NA,NA"] {
        let file = format!("Date,a,b\n{first}\n2024-01-02,0.5,-0.5\n2024-01-03,-0.5,0.25\n");
        assert_eq!(read(&file, Rows::Returns).unwrap(), RELATIVES);
    }
}

#[test]
fn one_field_of_several_tickers_is_kept_by_dropping_the_others() {
    let rows = "Date,,,,\n2024-01-01,100,8,100,8\n2024-01-02,150,4,150,4\n2024-01-03,75,5,75,5\n";
    for header in [
        "Price,Close,Close,Open,Open\nTicker,LOW,ASH,LOW,ASH\n",
        "Ticker,LOW,ASH,LOW,ASH\nPrice,Close,Close,Open,Open\n",
    ] {
        let file = header.to_owned() + rows;
        assert_refused(|file| read(file, Rows::Prices), &[(&file, "keep one price of each, with --drop")]);
        let reader = Reader { drop: vec!["open".into()], ..Reader::default() };
        let data = reader.prices(file.as_bytes(), Rows::Prices).unwrap().data;
        assert_eq!(
            (entries(&data.features), data.names),
            (RELATIVES.map(Vec::from).into(), ["LOW", "ASH"].into_iter().collect())
        );
    }
}

#[test]
fn dropped_dates_still_give_the_order_if_they_can() {
    let reader = Reader { drop: vec!["Date".into()], ..Reader::default() };
    for file in
        ["Date,a,b\n2024-03,75,5\n2024-02,150,4\n2024-01,100,8", "Date,a,b\nQ1,100,8\nQ2,150,4\nQ3,75,5"]
    {
        assert_eq!(entries(&reader.prices(file.as_bytes(), Rows::Prices).unwrap().data.features), RELATIVES);
    }
}

#[test]
fn faults_are_named_with_their_place() {
    let cases = [
        ("a,b\n1,2\n3,0\n", "line 3, column 2 (b): `0` is out of range: a price must be positive"),
        ("a,b\n1,2\n-3,1\n", "line 3, column 1 (a): `-3`"),
        ("Date,a,b\n2024-01-01,,\n2024-01-02,1,2\n", "line 2, column 2 (a): the value is missing"),
        ("2024-01-01,,\n2024-01-02,1,2\n2024-01-03,1,2\n", "line 1, column 2: the value is missing"),
        ("2024-01-01,1,\n2024-01-02,1,2\n2024-01-03,1,2\n", "line 1, column 3: the value is missing"),
        (",a\nKW 2 2024,1\nKW 1 2024,2\n", "`KW 2 2024` is not a date"),
        ("a,b\n1,2\n", "at least two rows"),
        ("Date,a\n01/02/2024,1\n02/01/2024,2\n", "may have the day or the month first"),
        (
            "Date,a\n2024-01-01,1\n2024-01-03,2\n2024-01-02,3\n",
            "line 4, column 1 (Date): the date `2024-01-02` is out",
        ),
        ("Date,a\n2024-01-01,1\n2024-01-01,2\n", "line 3, column 1 (Date): the date `2024-01-01` repeats"),
        ("Date,a\n2024-01-01,1\n2024-02-30,2\n", "`2024-02-30` is not a date"),
        ("Date,a\n2024-01-01,1\n2024-01-02,2\nTotal,3\n", "line 4: this row looks like a total"),
        ("1,9.5\n2,9.6\n3,9.4\n4,9.5\n5,9.7\n", "column 1: this column looks like row numbers or dates"),
        ("45293,9.5\n45294,9.6\n45295,9.4\n45299,9.5\n45300,9.7\n", "looks like row numbers or dates"),
    ];
    assert_refused(|file| read(file, Rows::Prices), &cases);
    assert_refused(
        |file| read(file, Rows::Returns),
        &[
            ("a,b\n0.5,-1.5\n", "for per cent, pass --rows percent"),
            ("a,b\n0.5,0\n-1,-1\n", "line 3: every asset loses all"),
            ("a,b\n100,101\n99,102\n", "for prices, pass --rows prices"),
        ],
    );
}
