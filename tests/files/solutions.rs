//! The files of `--out` and `--start`.

use mirrorcheck::data::Coordinates;

use crate::assert_refused;

fn named(names: &[&str]) -> Coordinates {
    Coordinates::new("name", names.iter().collect(), "value")
}

#[test]
fn a_solution_comes_back_exactly_whatever_its_names() {
    let coordinates = named(&["=1+1", "@a", "a;b, \"c\"", "twin", "twin", "Date", "# x", "'q", "1.5", "NA"]);
    let x = [0.1, -1e-300, 1.234, 3.0, 4.0, 5e300, 0.0, 1.0 / 3.0, 2.0, 5e-324];
    let mut file = Vec::new();
    coordinates.write(&x, &mut file).unwrap();
    assert!(file.starts_with(b"name,value\n'=1+1,0.1\n'@a,-1e-300\n"));
    assert_eq!(coordinates.read(&file[..]).unwrap(), x);
}

#[test]
fn a_start_may_be_reordered_saved_again_or_bare() {
    for file in ["name,value\nb,2\n=a,0.5\n", "Value;Name\r\n0,5;'=a\r\n2;b\r\n", "b,2\n=a,0.5", "0.5\n2\n"] {
        assert_eq!(named(&["=a", "b"]).read(file.as_bytes()).expect(file), [0.5, 2.0]);
    }
}

#[test]
fn no_name_misleads_the_reader() {
    let names = [
        "# a",
        "# b",
        "1;2;3",
        "4;5;6",
        "7 8 9",
        "1,5",
        "2,5",
        "3,5",
        "1.0",
        "1",
        "True",
        "Total",
        "2024-01-02",
    ];
    for names in names.windows(2).chain(names.windows(3)) {
        let (coordinates, x) = (named(names), &[1.234, 2.0, 3.0][..names.len()]);
        let mut file = Vec::new();
        coordinates.write(x, &mut file).unwrap();
        let mut lines: Vec<&str> = str::from_utf8(&file).unwrap().lines().collect();
        for _ in 0..2 {
            assert_eq!(coordinates.read(lines.join("\n").as_bytes()).expect(lines[1]), x);
            lines[1..].reverse();
        }
    }
}

#[test]
fn a_start_for_other_data_is_refused() {
    let cases = [
        ("name,value\na,1\nc,2\n", "line 3: the model has no coordinate `c`"),
        ("name,value\na,1\na,2\n", "given twice"),
        ("name,value\na,1\n", "the model has 2 coordinates, but the file has 1"),
        ("1\n2\n3\n", "the file has 3"),
    ];
    assert_refused(|file| named(&["a", "b"]).read(file.as_bytes()), &cases);
}
