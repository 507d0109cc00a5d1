//! The errata at the witnesses that the docs give, and the docs' map of the poster against the ledger.

use mirrorcheck::claim::{Case, Judge, Outcome};
use mirrorcheck::geometry::{Reading, Setting};
use mirrorcheck::ledger::{self, ENTRIES, Entry, Sampling};
use serde_json::json;

#[test]
fn each_one_point_erratum_fails_at_its_witness() {
    let witnesses = [
        ("erratum-lemma-1b", ["euclidean", "free", "l1:1"], json!({ "x": [0.5], "rho": 2 })),
        ("erratum-remark", ["euclidean", "box:0:1", "none"], json!({ "x": [0.5], "rho": 1, "b": [1] })),
        ("erratum-entropy-divergence", ["entropy", "orthant", "none"], json!({ "x": [1], "y": [2] })),
        ("erratum-theorem-3", ["euclidean", "free", "none"], json!({ "x": [1], "c": "1/1048576", "N": 2 })),
        (
            "erratum-smpg-update",
            ["entropy", "simplex", "none"],
            json!({ "x": [0.5, 0.5], "g": [0, 0], "eta": 1 }),
        ),
    ];
    for (id, [geometry, domain, regulariser], witness) in witnesses {
        let setting = Setting::parse(geometry, Some(domain), Some(regulariser)).unwrap();
        let (claim, case) = (ledger::claim(id).unwrap(), Case::from_json(&witness, Reading::Exact).unwrap());
        assert_eq!(Judge::new(&claim, &setting).judge(&case).unwrap(), Outcome::Failed, "{id}");
    }
}

#[test]
fn the_other_errata_show_the_figures_of_the_docs() {
    let figures: [(&str, &[&str]); 2] = [
        ("erratum-fact-1", &["36 > 16"]),
        ("erratum-corollary-2", &["t = 635,", "t = 69805,", "t = 7043938,"]),
    ];
    for (id, expected) in figures {
        let Ok(Entry::Check(check)) = Entry::find(id) else { panic!("{id} is no check") };
        let details = (check.run)(Sampling::default()).details.join("\n");
        assert!(expected.iter().all(|figure| details.contains(figure)), "{details}");
    }
}

#[test]
fn the_map_of_the_poster_names_every_row() {
    let page = include_str!("../docs/poster.md");
    let missing: Vec<_> =
        ENTRIES.iter().map(Entry::id).filter(|id| !page.contains(&format!("`{id}`"))).collect();
    assert!(missing.is_empty(), "docs/poster.md lacks {missing:?}");
}
