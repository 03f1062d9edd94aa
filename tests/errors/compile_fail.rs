//! Each message that adjoin gives at compile time.

#[test]
fn each_names_its_cause_and_cure() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("cases/*.rs");
    // With a case that passes, trybuild builds each one, which the refusal of an operator takes.
    cases.pass("unused_operator.rs");
}
