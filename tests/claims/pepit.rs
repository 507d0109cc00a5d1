//! The claims of `examples/pep`, which restate examples of PEPit. `pepit.json` holds the constants that it finds.

use std::collections::BTreeMap;
use std::path::Path;

use mirrorcheck::claim::Claim;
use mirrorcheck::search::Search;
use mirrorcheck::task::best::best;
use rayon::prelude::*;
use serde::Deserialize;

#[derive(Deserialize)]
struct Peer {
    value: f64,
}

#[test]
fn every_constant_is_enclosed_and_agrees_with_the_peer() {
    let peers: BTreeMap<String, Peer> = serde_json::from_str(include_str!("pepit.json")).unwrap();
    let claims = Claim::load_all(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/pep")).unwrap();
    assert!(claims.len() >= 40 && claims.len() == peers.len());
    let fault = |claim: &Claim| {
        let (spec, found) = (claim.spec(), best(claim, "C", &Search::default()).unwrap());
        let is_right = found.holds.as_ref().zip(found.fails.as_ref()).is_some_and(|(holds, fails)| {
            let [holds, fails, stated] =
                [&holds.value, &fails.value, spec.set.numbers("C").unwrap()[0]].map(|c| c.nearest());
            let is_near = |other: f64, tolerance: f64| (other - holds).abs() <= tolerance * holds.abs();
            fails < holds
                && is_near(fails, 1e-6)
                && is_near(stated, 1e-6)
                && is_near(peers[&spec.id].value, 3e-6)
        });
        (!is_right).then(|| format!("{}: {found}", spec.id))
    };
    let faults: Vec<String> = claims.par_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_file_is_proved_as_it_stands() {
    mirrorcheck::claim::assert_files(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/pep"));
}
