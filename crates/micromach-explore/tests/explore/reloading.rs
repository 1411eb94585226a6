//! A search that starts from a world which has had another model.

use micromach_explore::{Limits, Wanted, verify};
use micromach_testkit::compile;

use crate::{search, undivided, world};

#[test]
fn a_request_that_has_outlived_its_trigger_is_served() {
    // Firings raise the gold while the request waits.
    let purse = "pool gold max 20  user any source work  work --> gold  pool bell";
    let mut search = search(Limits::default());
    search.rules.fire = true;
    for (buyer, failure) in [
        ("pool gems max 9  action buyer { gold -5-> drain  source --> gems }", "gems == 1"),
        ("pool buyer max 9  gold -2|2-> buyer", "buyer == 4 && now == 2"),
    ] {
        let model = format!("{purse}  {buyer}  assert never : !({failure}) \"\"");
        let [flat, undivided] = [model.clone(), undivided(&model)].map(|model| {
            let mut start = world(&format!("{model}  start source ring  ring --> bell  ring .*.> buyer"));
            start.step().unwrap();
            start.reload(&compile(&model)).unwrap();
            let verdict = verify(&start, &search, Wanted::All).unwrap();
            (verdict.violations.len(), verdict.states)
        });
        assert_eq!(flat, undivided, "{buyer}");
        assert_eq!(flat.0, 1, "{buyer}");
    }
}
