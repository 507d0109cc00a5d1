//! JSON with each float correctly rounded, which `serde_json` promises only with a feature that we leave off.

use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;

pub fn parse(text: &str) -> Value {
    match text.parse().unwrap() {
        Value::Number(number) if number.is_f64() => text.trim().parse::<f64>().unwrap().into(),
        Value::Array(_) => serde_json::from_str::<Vec<&RawValue>>(text)
            .unwrap()
            .iter()
            .map(|item| parse(item.get()))
            .collect(),
        Value::Object(_) => {
            let entries: BTreeMap<String, &RawValue> = serde_json::from_str(text).unwrap();
            entries.into_iter().map(|(key, value)| (key, parse(value.get()))).collect()
        }
        other => other,
    }
}
