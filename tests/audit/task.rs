//! `audit` as a library call.

use mirrorcheck::audit::{Case, Value};
use mirrorcheck::task::audit::{AuditError, AuditRequest, Kernel, audit};

#[derive(Debug, PartialEq)]
enum Stop {
    Own(usize),
    Audit(String),
}

impl From<AuditError> for Stop {
    fn from(error: AuditError) -> Self {
        Self::Audit(error.to_string())
    }
}

#[test]
fn the_error_of_a_callable_comes_through_unchanged() {
    let mut calls = 0;
    let mut kernel = |case: &Case| {
        calls += 1;
        if calls == 7 { Err(Stop::Own(calls)) } else { Ok(Some(Value::Scalar(case["t"][0]))) }
    };
    let outcome = audit(&AuditRequest::new("t"), Kernel::Callable(&mut kernel), |_| Ok(()));
    assert_eq!((outcome.unwrap_err(), calls), (Stop::Own(7), 7));
}

#[test]
fn the_hook_cancels_an_audit() {
    let mut kernel = |case: &Case| Ok(Some(Value::Scalar(case["t"][0])));
    let watch = |answered| if answered > 0 { Err(Stop::Own(answered)) } else { Ok(()) };
    let outcome = audit(&AuditRequest::new("t"), Kernel::Callable(&mut kernel), watch);
    assert_eq!(outcome.unwrap_err(), Stop::Own(900));
}

#[test]
fn a_bad_request_is_refused_before_the_kernel_is_called() {
    let mut request = AuditRequest::new("t");
    request.max_ulp = Some(f64::NAN);
    let outcome = audit(&request, Kernel::Callable(&mut |_| Err(Stop::Own(0))), |_| Ok(()));
    assert_eq!(outcome.unwrap_err(), Stop::Audit("--max-ulp is NaN, but must be at least 0".to_owned()));
}
