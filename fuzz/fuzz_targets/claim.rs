//! Any text, read as a claim file, as a claim and as an expression, gives a result or a message.

#![no_main]

use std::path::Path;

use mirrorcheck::claim::{Case, Claim, ClaimError, Expression, Judge};
use mirrorcheck::geometry::{Reading, Setting};

const VALUES: [&str; 7] = [
    "x=[0.25,0.75]",
    "y=[0.5,0.5]",
    "g=[1,-2]",
    "rho=3",
    "eta=0.1",
    "s=2",
    "noise=[[0.5,[1,0]],[0.5,[-1,0]]]",
];

fn judge(claim: Result<Claim, ClaimError>, setting: &Setting, case: &Case) -> Result<(), ClaimError> {
    Judge::new(&claim?, setting).with_max_precision(256).judge(case).map(drop)
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let setting = Setting::parse("entropy", None, None).unwrap();
    let case = Case::from_assignments(&VALUES.map(str::to_owned), Reading::Exact).unwrap();
    let results = [
        judge(Claim::from_toml(Path::new("fuzz.toml"), text), &setting, &case),
        judge(Claim::parse(text), &setting, &case),
        Expression::parse(text).and_then(|expression| expression.exact(&setting, &case, 128)).map(drop),
    ];
    for error in results.into_iter().filter_map(Result::err) {
        assert!(!error.to_string().is_empty());
    }
});
