//! What `check` says of a formula.

use super::shop;

#[test]
fn a_fault_is_named_with_its_place_and_a_suggestion() {
    for (formula, words) in [
        ("qty * cnets", "did you mean `cents`"),
        ("roudn(qty)", "did you mean `round`"),
        ("qty * ref", "Text"),
        ("CASE WHEN ref > 5 THEN 1 END", "CAST(… AS integer), or change the field's type"),
        ("qty *", "expected a value"),
        ("orders.total", "total"),
        ("qty > 1", "make the field Boolean"),
        ("lookup('units', qty)", "no lookup `units`"),
    ] {
        let folder = shop();
        folder.replace("p.ron", "qty * cents / 100", formula);
        folder.run("check p.ron").exits(1).says(words).says("p.ron:");
    }
}

#[test]
fn too_deep_a_formula_is_refused() {
    let depth = 20_000;
    for formula in [
        format!("{}qty{}", "(".repeat(depth), ")".repeat(depth)),
        format!("{}qty", "- ".repeat(depth)),
        format!("qty{}", " + 1".repeat(depth)),
        format!("{}qty{}", "abs(".repeat(depth), ")".repeat(depth)),
    ] {
        let folder = shop();
        folder.replace("p.ron", "qty * cents / 100", &formula);
        folder.run("check p.ron").exits(1).says("limit");
    }
}
