//! Transition tables.

use mirrorcheck::data::{DataError, Reader, TransitionTable};

use crate::assert_refused;

fn read(file: &str) -> Result<TransitionTable, DataError> {
    Reader::default().transitions(file.as_bytes()).map(|loaded| loaded.data)
}

#[test]
fn every_way_to_save_a_table_gives_the_same_process() {
    let clean = read("state,action,next_state,probability,reward\n2,0,2,0.25,1\n2,0,10,0.75,-1\n").unwrap();
    assert_eq!(clean.states(), ["2", "10"]);
    for file in [
        "2,0,10,3/4,-1\n2,0,2,1/4,1\n",
        "s;a;s2;p;r\n2,0;0;2;25%;1\n2;0;10;0,75;-1\n",
        "Reward,Probability,Next State,Action,State\n1,0.25,2.0,0,2\n-1,0.75,10,0,2\n",
        ",state,action,next_state,probability,reward\n0,2,0,2,0.25,1\n1,2,0,10,0.75,-1\n",
    ] {
        assert_eq!(read(file).expect(file), clean, "{file:?}");
    }
}

#[test]
fn names_keep_the_order_of_the_file_and_terminal_states_are_listed() {
    let loaded = Reader::default().transitions(&b"home,walk,end,1,0\npark,run,home,1,2\n"[..]).unwrap();
    assert_eq!(loaded.data.states(), ["home", "park", "end"]);
    assert_eq!(loaded.data.actions(), ["walk", "run"]);
    assert_eq!(loaded.notes, ["states without rows are terminal: end"]);
}

#[test]
fn a_zero_decimal_is_part_of_a_name_only_beside_other_decimals() {
    for (file, states) in [
        ("1.0,go,2,1,0\n2.0,go,end,1,0\n", &["1", "2", "end"][..]),
        ("1,go,1.0,1,0\n1.0,go,1.1,1,0\n1.1,go,1.10,1,0\n", &["1", "1.0", "1.1", "1.10"]),
        ("0.5,go,1,1,0\n1.0,go,0.5,1,0\n", &["1", "0.5"]),
        ("\"0,0\",go,\"1,0\",0.5,0\n\"0,0\",go,\"0,0\",0.5,0\n", &["0,0", "1,0"]),
    ] {
        assert_eq!(read(file).expect(file).states(), states);
    }
}

#[test]
fn probabilities_may_be_rounded_but_no_more() {
    assert!(read("a,go,a,0.333333,0\na,go,b,0.333333,0\na,go,c,0.333333,0\n").is_ok());
    let cases = [
        ("a,go,a,0.5,0\na,go,b,0.499,0\n", "state `a` and action `go` sum to 0.999"),
        ("a,go,a,1,\nb,go,a,1,0\nc,go,a,1,0\n", "line 1, column 5: the value is missing"),
        ("home,go,Home,1,0\n", "`Home` has no rows, and differs from the state `home` only in letter case"),
        ("a,go,a,1/0,0\n", "sum to inf"),
        ("a,go,a,1.5,0\na,go,b,-0.5,0\n", "line 2, column 4: `-0.5` is out of range"),
        ("a,go,a,1,0\nb,,a,1,0\n", "line 2, column 2: the value is missing"),
        ("state,action,next_state,probability\na,go,a,1\n", "the columns must be"),
        ("state,action,next_state,probability,loss\na,go,a,1,0\n", "the columns must be"),
        ("state,action,reward,x,y\na,go,0,1,0\n", "the columns must be"),
    ];
    assert_refused(read, &cases);
}
