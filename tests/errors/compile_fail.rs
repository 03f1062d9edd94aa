//! Each message that adjoin gives at compile time.

#[test]
fn each_names_its_cause_and_cure() {
    trybuild::TestCases::new().compile_fail("cases/*.rs");
}
