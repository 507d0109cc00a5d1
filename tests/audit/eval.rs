//! `mirrorcheck eval`.

use serde_json::{Value as Json, json};

use crate::{Run, file_with};

#[track_caller]
fn eval(arguments: &str) -> Json {
    Run::new(&format!("eval --json {arguments}")).json(0)
}

#[test]
fn every_digit_is_right() {
    assert_eq!(eval("'exp(1)' --digits 41")["exact"], "2.7182818284590452353602874713526624977572");
    assert_eq!(eval("'-2/3' --digits 1")["exact"], "-0.7");
    let third = eval("1/3 --digits 4000");
    assert_eq!(third["exact"], format!("0.{}", "3".repeat(4000)));
    // The terms cancel in their first 600 digits.
    assert_eq!(eval("'exp(t) - 1 - t' --set t=1e-300 --digits 5")["exact"], "5.0000e-601");
}

#[test]
fn a_number_is_the_nearest_float_and_a_string_or_a_literal_is_exact() {
    assert_eq!(eval("t --set t=0.1 --digits 20")["exact"], "0.10000000000000000555");
    let exact = eval(r#"t --set 't="0.1"' --digits 20"#);
    assert_eq!((&exact["exact"], exact["fast"].as_f64()), (&json!("0.10000000000000000000"), Some(0.1)));
    assert!((exact["ulp"].as_f64().unwrap() - 0.4).abs() < 1e-9);
    assert_eq!(eval("'0.1 + 0.2 - 0.3'")["exact"], "0");
}

#[test]
fn a_zero_that_cannot_be_proved_says_how_small_it_is() {
    let exact = eval("'exp(log(3)) - 3'")["exact"].to_string();
    assert!(exact.starts_with("\"0e-49"), "{exact}");
    assert_eq!(eval("'D(x,y)' --geometry pnorm:1.5 --set x=[1,2] --set y=[1,2]")["exact"], "0");
}

#[test]
fn an_exact_zero_stays_exact() {
    for geometry in ["pnorm:1.5", "pnorm:1.1", "polynomial:3", "polynomial:2.5", "entropy", "burg"] {
        let point = format!("--geometry {geometry} --set x=[0.25,0.75] --set y=[0.25,0.75]");
        for zero in ["D(x,y)", "omega(x) - omega(y)", "norm(x) - norm(y)", "bfbe(x,2)", "bgm(x,2)"] {
            assert_eq!(eval(&format!("'sqrt({zero})' {point}"))["exact"], "0", "{zero} in {geometry}");
        }
    }
    assert_eq!(eval("'sqrt(D(x,y))' --geometry pnorm:1.5 --set x=[1,2] --set y=[1,2]")["exact"], "0");
}

#[test]
fn an_intermediate_that_overflows_hides_no_result() {
    for (arguments, exact) in [
        ("'log(sum(exp(g)))' --set g=[3e9,1]", "3.0000e9"),
        ("'log(sum(exp(g)))' --set g=[-1e300,-2e300]", "-1.0000e300"),
        ("'(exp(g)/sum(exp(g)))[0]' --set g=[1.7e308,1.7e308,0]", "0.50000"),
        ("'log(1 + exp(t))/t' --set t=1e38", "1.0000"),
        ("'exp(t + 1)/exp(t)' --set t=1e200", "2.7183"),
        ("'log(log(exp(exp(t))))' --set t=2000", "2000.0"),
        ("'exp(t)' --set t=3e9", "5.1257e1302883445"),
    ] {
        assert_eq!(eval(&format!("{arguments} --digits 5"))["exact"], exact, "{arguments}");
    }
}

#[test]
fn a_step_starts_from_the_moved_point_and_a_divergence_from_the_numbers() {
    let point =
        "--geometry entropy --set x=[0.1,0.9] --set y=[0.1,0.9000000000000001] --set g=[0,0] --set eta=1";
    // The two floats sum to 1 + 2⁻⁵⁵.
    assert_eq!(eval(&format!("'step(x,g,eta)[0]' {point} --digits 20"))["exact"], "0.10000000000000000278");
    assert_eq!(eval(&format!("'D(x,y)' {point} --digits 4"))["exact"], "6.848e-33");
}

#[test]
fn a_step_from_outside_the_domain_is_the_same_on_both_paths() {
    let result = eval("'step(g,0*g,1)' --domain simplex --set g=[3,1,2.5] --digits 2");
    assert_eq!(
        [&result["fast"], &result["exact"]],
        [&json!([0.75, 0.0, 0.25]), &json!(["0.75", "0", "0.25"])]
    );
}

#[test]
fn a_step_of_size_zero_stays_where_it_is() {
    assert_eq!(eval("'step(x,g,0)' --set x=[3] --set g=[1]")["fast"], json!([3.0]));
}

#[test]
fn an_overflow_is_right_only_if_the_value_overflows() {
    let divergence = eval("'D(x,y)' --set x=[1e200] --set y=[0] --digits 2");
    assert_eq!(divergence, json!({"fast": "inf", "exact": "5.0e399", "ulp": 0.0}));
    assert_eq!(eval("'t*t/t' --set t=1e200")["ulp"], "inf");
}

#[test]
fn a_file_gives_one_result_a_line_and_set_fills_the_gaps() {
    let cases = file_with("\u{feff}{\"s\": 1}\r\n\r\n{\"s\": 2, \"t\": \"1/4\"}\r\n");
    let run = Run::new(&format!("eval s+t --set t=10 --digits 3 --cases {}", cases.display()));
    assert_eq!(
        run.stdout,
        "fast   11.0\nexact  11.0\nulp    0.00\n\nfast   2.25\nexact  2.25\nulp    0.00\n"
    );
}

#[test]
fn bad_input_is_an_error_that_names_the_cause() {
    Run::new("eval 'D(x,y)' --geometry entropy --set x=[0.5,0.6] --set y=[0.5,0.5]")
        .assert_error("sums to 1.1");
    Run::new("eval 'D(x,y)' --set x=[1]").assert_error("`y` has no value");
    Run::new("eval 'log(0)'").assert_error("undefined");
    Run::new("eval 1 --digits 0").assert_error("--digits");
    for (text, message) in
        [("{\"t\": 1}\n{\"t\": -1}", "line 2: `t` must be"), ("{\"t\": 1,\n}", "line 1"), ("\n", "no cases")]
    {
        let cases = file_with(text);
        Run::new(&format!("eval t --cases {}", cases.display())).assert_error(message);
    }
}

#[test]
fn a_value_that_no_precision_decides_is_inconclusive() {
    let result = Run::new("eval '1/(exp(log(3)) - 3)' --json").json(3);
    assert_eq!((&result["exact"], &result["ulp"]), (&Json::Null, &Json::Null));
}
