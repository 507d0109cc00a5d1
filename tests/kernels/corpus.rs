//! The regression corpus: inputs of kinds that once broke a kernel, here or elsewhere.
//!
//! A line of `hard_inputs.jsonl` has a `kind`, a `setting`, an `expr`, a `case` and, where it was computed
//! independently, the `right` value to 30 digits.

use std::process::Command;

use libtest_mimic::Trial;
use mirrorcheck::audit::{Audit, Case};
use mirrorcheck::geometry::{Quantity, Reading, Setting};
use rug::Float;
use serde_json::Value as Json;

use crate::accuracy::audited;

pub fn trials() -> Vec<Trial> {
    let trial = |(line, number): (&str, usize)| {
        let entry = crate::json::parse(line);
        Trial::test(format!("hard_inputs::{number}::{}", entry["kind"].as_str().unwrap()), move || {
            meets_the_contract(&entry);
            Ok(())
        })
    };
    include_str!("hard_inputs.jsonl").lines().zip(1..).map(trial).collect()
}

fn meets_the_contract(entry: &Json) {
    let (expr, flags) = (entry["expr"].as_str().unwrap(), entry["setting"].as_str().unwrap());
    let flags: Vec<&str> = flags.split(' ').collect();
    let setting = Setting::parse(flags[1], Some(flags[3]), Some(flags[5])).unwrap();
    let quantity = Quantity::ALL.into_iter().find(|each| expr.starts_with(&format!("{each}("))).unwrap();

    let case = Case::from_json(&entry["case"], Reading::Nearest).unwrap();
    audited(&Audit::new(&setting).given([case]), &setting, quantity).assert_passed();

    let bindings =
        entry["case"].as_object().unwrap().iter().map(|(name, value)| format!("--set={name}={value}"));
    let mut eval = Command::new(env!("CARGO_BIN_EXE_mirrorcheck"));
    let output =
        eval.args(["eval", expr, "--json", "--digits=40"]).args(flags).args(bindings).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let result: Json = serde_json::from_slice(&output.stdout).unwrap();
    assert!(result["ulp"].as_f64().unwrap() <= setting.budget(quantity).ulps, "{result}");
    if let Some(right) = entry.get("right") {
        let (exact, right) = (numbers(&result["exact"]), numbers(right));
        let agree = |(a, b): (&Float, &Float)| a == b || (a.clone() / b - 1.0_f64).abs() < 1e-29;
        assert!(exact.len() == right.len() && exact.iter().zip(&right).all(agree), "{result}");
    }
}

fn numbers(json: &Json) -> Vec<Float> {
    match json {
        Json::Array(entries) => entries.iter().flat_map(numbers).collect(),
        text => vec![Float::with_val(200, Float::parse(text.as_str().unwrap()).unwrap())],
    }
}
